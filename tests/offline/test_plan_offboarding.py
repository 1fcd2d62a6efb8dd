"""`plan` lists what a leaver loses, and counts that as one removal."""

from controller.kinds.member.census import SLICE
from sandbox.github.effects import Respond
from tests.kinds.shared import roles
from tests.support.leavers import absence, invite, veteran
from tests.support.planning import edited, new


def test_it_lists_the_losses_and_the_objects_that_stop(github, plan):
    login = veteran(github)
    roles.assign(github, "all_repo_read", f"users/{login}")
    provider = new.provider(github, new.source("credential"))
    member, team = new.member(login, deletionPolicy="Revoke"), new.team("crew")
    kept = [provider, team, new.membership(team, login, meta="seat")]

    result = plan([*kept, edited(member, absent=True)], base=[*kept, member])

    assert list(result.changes()) == [
        f"delete membership of {login} in {github.login}",
        f"delete membership of {login} in the team crew",
        f"delete organisation role all_repo_read of {login}",
        f"delete access of {login} to the repository api",
        f"delete access of {login} to the repository old",
        f"delete invitation of {login} to the repository web",
    ]
    counted = {"organization": github.login, "count": 1, "repositories": 0, "held": False}
    assert result.json["removals"] == [counted | {"offboardings": True}]
    assert result.json["errors"] == []
    assert "absent" in str(result.objects["seat"]["notes"])
    assert "archived: old" in result.out


def test_roles_that_cannot_be_read_are_unknown(github, plan):
    with github.inject(Respond(403), path="/organization-roles", times=None):
        result = plan([absence(new, github.member())])

    assert (result.json["errors"], len(result.changes())) == ([], 1)
    assert "which organisation roles end too" in result.out


def test_offboardings_are_counted_apart(github, plan):
    provider = new.provider(github, new.source("credential"), removals={"limit": 1})
    revoked = new.member(github.member("revoked"), deletionPolicy="Revoke")
    leavers = [absence(new, github.member(stem)) for stem in "ab"]
    gone = absence(new, github.outsider("gone"))

    text = plan([provider, *leavers, gone], base=[provider, revoked], output="text").out

    assert f"1 removal in {github.login}: would not be held" in text
    assert f"2 offboardings in {github.login}: would be held for approval, as limit is 1" in text


def test_only_a_new_absence_has_every_repository_read(github, plan):
    names = [f"r{number}" for number in range(SLICE + 10)]
    github.simulator.seed({"repositories": names}, github.org)
    invite(github, login := github.outsider(), names[-1])
    leavers = [absence(new, login), absence(new, github.outsider("other"))]

    fresh, old = plan(leavers, base=leavers[1:]), plan(leavers, base=leavers)

    def searched(result):
        return sum(each.startswith("GET /repos/") for each in result.requests)

    assert list(fresh.changes()) == [f"delete invitation of {login} to the repository {names[-1]}"]
    assert (searched(fresh), searched(old)) == (len(names) + 1, SLICE)
    assert "only a new absence" in old.out


def test_dropping_an_absence_writes_nothing(github, plan):
    provider = new.provider(github, new.source("credential"))

    result = plan(
        [provider], base=[provider, absence(new, github.member(), deletionPolicy="Revoke")]
    )

    assert (result.changes(), result.json["removals"]) == ({}, [])
    assert "no longer kept out" in result.out


def test_only_an_absence_may_omit_the_role(github, plan):
    result = plan([edited(absence(new, github.member()), absent=False)])

    assert result.status == 1
    assert "role is required, unless absent is true" in result.out + result.err
