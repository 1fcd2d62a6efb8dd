"""`spec.absent` ends all of a person's access, and keeps other objects from giving it back."""

from contextlib import suppress

import pytest

from controller.github.cache.view import Consistency
from controller.github.errors import Archived, Refused
from controller.kinds.member.census import SLICE
from controller.kinds.member.kind import KIND
from controller.lifecycle.permissions import Level
from controller.lifecycle.problems import Invited, KeptOut, NoSuchUser, Stalled, Unfinished
from sandbox.github.effects import Respond
from tests.kinds.test_permissions import SORTS, credential
from tests.support.leavers import absence, archive, grant, invite, traces, veteran
from tests.support.manifests import name_of
from tests.support.planning import new

EVERYTHING = {"member", "in crew", "api", "old", "invited to web"}


def offboard(engine, manifest):
    """As the operator does, which comes back at once to a search that is unfinished."""
    engine.apply(manifest)
    for _ in range(20):
        with suppress(Unfinished):
            return engine.converge(manifest)
    raise AssertionError("the search never ends")


def check(engine, manifest):
    return engine.compare(manifest, Consistency.CACHED)


def repositories(github, count):
    names = [f"r{number:03}" for number in range(count)]
    github.simulator.seed({"repositories": names}, github.org)
    return names


@pytest.mark.parametrize(("grants", "writes"), [("dropped", 2), ("kept", 3)])
def test_a_member_loses_everything(engine, github, grants, writes):
    github.configure(grants_of_former_members=grants)
    login, bystander = veteran(github), github.outsider("bob")
    grant(github, bystander, "api")
    invite(github, bystander, "web")
    assert traces(github, login) == EVERYTHING
    traffic = github.traffic()

    offboard(engine, leaver := absence(new, login))

    assert traces(github, login) == set()
    assert traces(github, bystander) == {"api", "invited to web"}
    assert len(traffic.writes()) == writes
    assert engine.status(leaver)["state"] == "absent"


def test_an_outsider_loses_grants_and_invitations_each_time(engine, github):
    first, second, last = repositories(github, 3)
    login = github.outsider()
    offboard(engine, leaver := absence(new, login))

    grant(github, login, first, second)
    invite(github, login, last)
    github.rest("PUT", f"/orgs/{github.login}/memberships/{login}", {"role": "admin"})

    assert check(engine, leaver).changes
    engine.converge(leaver)
    assert check(engine, leaver).changes
    engine.converge(leaver)
    assert traces(github, login) == set()


def test_access_goes_before_the_search_and_later_checks_read_one_slice(engine, github):
    names = repositories(github, 2 * SLICE + 10)
    login = github.outsider()
    grant(github, login, names[0])
    invite(github, login, names[-1])
    traffic = github.traffic()

    offboard(engine, leaver := absence(new, login))

    requests = traffic.requests()
    searches = [it for it in requests if it.startswith("GET /repos/")]
    assert traces(github, login) == set()
    assert requests.index(traffic.writes()[0]) < requests.index(searches[0])
    assert len(searches) <= len(names) + 2

    invite(github, login, names[-2])
    costs, found = [], []
    for _ in range(3):
        traffic = github.traffic()
        found += check(engine, leaver).changes
        costs.append(len(traffic.requests()))
    assert {it.subject for it in found} == {f"invitation of {login} to the repository {names[-2]}"}
    assert max(costs) <= SLICE + 12


def test_the_search_follows_a_rename_and_survives_a_deletion(engine, github):
    *_, deleted, renamed = repositories(github, SLICE + 2)
    login = github.outsider()
    invite(github, login, deleted, renamed)
    engine.apply(leaver := absence(new, login))
    assert isinstance(engine.compare(leaver).problem, Unfinished)

    github.rest("DELETE", f"/repos/{github.login}/{deleted}")
    github.rest("PATCH", f"/repos/{github.login}/{renamed}", {"name": "other"})
    offboard(engine, leaver)

    assert traces(github, login) == set()
    assert engine.compare(leaver).observation.warning == ""


def test_what_an_archive_keeps_is_named_and_stops_nothing_else(engine, github):
    names = repositories(github, 3)
    login = github.outsider()
    invite(github, login, *names)
    for name in names[:2]:
        archive(github, name)

    with pytest.raises(Archived, match=f"{names[0]}.*{names[1]}"):
        offboard(engine, absence(new, login))

    assert traces(github, login) == {f"invited to {name}" for name in names[:2]}


def test_a_repository_that_cannot_be_read_is_named(engine, github):
    locked, _ = repositories(github, 2)
    refusal = Respond(403, {"message": "Repository access blocked"})
    github.inject(refusal, path=f".*/{locked}/invitations", times=None)

    offboard(engine, leaver := absence(new, github.outsider()))

    assert engine.compare(leaver).observation.warning == f"invitations cannot be read in {locked}"


def test_it_follows_the_user_and_spares_whoever_takes_the_login(engine, github):
    repositories(github, 1)
    login, renamed = github.member(), f"{github.login}-renamed"
    offboard(engine, leaver := absence(new, login))
    stranger = github.simulator.rename_user(login, renamed, stranger=True)
    for each in (login, renamed):
        grant(github, each, "r000")

    engine.converge(leaver)

    assert (traces(github, login), traces(github, renamed)) == ({"r000"}, set())
    engine.establish(repository := new.repository("r000"))
    engine.establish(new.collaborator(repository, login, userID=stranger))
    with pytest.raises(KeptOut):
        engine.establish(new.collaborator(repository, renamed))


def test_a_new_login_is_kept_out_before_the_absence_has_heard_of_it(engine, github):
    login, renamed = github.outsider(), f"{github.login}-renamed"
    engine.establish(repository := new.repository(), absence(new, login))
    github.simulator.rename_user(login, renamed)

    with pytest.raises(KeptOut):
        engine.establish(new.collaborator(repository, renamed))


def test_a_misspelt_login_is_a_fault_and_a_deleted_account_is_none(engine, github):
    with pytest.raises(NoSuchUser):
        offboard(engine, absence(new, "nobody-has-this"))

    offboard(engine, leaver := absence(new, github.member()))
    github.inject(Respond(404, {"message": "Not Found"}), path=r"/user/\d+", times=None)
    found = engine.compare(leaver)
    assert (found.problem, found.observation.note) == (None, "the account no longer exists")


@pytest.mark.parametrize(("sort", "why"), [("classic", "whose credential"), ("app", "last owner")])
def test_the_indispensable_stay(engine, github, sort, why):
    needs = [(each, Level.WRITE) for each in KIND.permissions.needs]
    engine.use(credential(github, sort, needs))
    traffic = github.traffic()

    with pytest.raises(Stalled, match=why):
        offboard(engine, absence(new, github.org.owner))

    assert traffic.writes() == []


def givers(engine, login):
    """An object of each kind that would give the user access."""
    team, repository = new.team(), new.repository()
    engine.establish(team, repository)
    role = {"providerConfigRef": new.provider_name, "role": "all_repo_read", "username": login}
    return (
        new.member(login, meta="rival"),
        new.membership(team, login),
        new.collaborator(repository, login),
        new.object("GitHubOrganizationRoleAssignment", "reader", role),
    )


@pytest.mark.parametrize("joined", [True, False], ids=["a member", "only invited"])
def test_no_other_object_gives_access_until_the_absence_ends(engine, github, joined):
    login = github.member() if joined else github.outsider()
    objects = givers(engine, login)
    for each in objects:
        with suppress(Invited):
            engine.establish(each)
    before = traces(github, login)

    offboard(engine, leaver := absence(new, login))

    for each in objects:
        with pytest.raises(KeptOut, match=name_of(leaver)):
            engine.converge(each)
    assert traces(github, login) == set() != before

    engine.remove(leaver)
    github.configure(auto_accept=True)
    for each in objects:
        engine.converge(each)
    assert traces(github, login) == {"member", "in platform", "api"}


def test_deleting_the_member_objects_lets_no_former_member_back(engine, github):
    login = github.member()
    rival, *others = givers(engine, login)
    engine.establish(rival, *others)
    offboard(engine, leaver := absence(new, login))
    for each in others:
        with pytest.raises(KeptOut):
            engine.converge(each)

    engine.remove(rival)
    engine.remove(leaver)

    for each in others:
        with pytest.raises(Stalled, match="has left the organisation"):
            engine.converge(each)
    assert traces(github, login) == set()


@pytest.mark.parametrize("how", ["suspended", "observing", "not admitted"])
def test_an_absence_that_does_not_manage_keeps_nobody_out(engine, github, how):
    login = github.member()
    github.configure(auto_accept=True)
    offboard(engine, leaver := absence(new, login))
    if how == "not admitted":
        engine.edit(engine.provider, access=[{"namespaces": ["owners"]}])
    else:
        engine.edit(
            leaver, **{"suspended": True} if how == "suspended" else {"managementPolicy": "Observe"}
        )
    member = new.member(login, meta="rival")
    member["metadata"]["namespace"] = "owners"

    engine.establish(member)

    assert traces(github, login) == {"member"}


def test_deleting_it_changes_nothing_whatever_its_policy(engine, github):
    login = github.member()
    engine.establish(member := new.member(login, deletionPolicy="Revoke"))
    engine.edit(member, absent=True)

    assert engine.delete(member) == []
    assert traces(github, login) == {"member"}


def test_observing_lists_what_would_be_lost(engine, github):
    login = veteran(github)
    engine.apply(leaver := absence(new, login, managementPolicy="Observe"))

    assert [each.subject for each in check(engine, leaver).changes] == [
        f"membership of {login} in {github.login}",
        f"membership of {login} in the team crew",
        f"access of {login} to the repository api",
        f"access of {login} to the repository old",
        f"invitation of {login} to the repository web",
    ]


@pytest.mark.parametrize("sort", SORTS)
def test_it_takes_the_permissions_that_it_declares(engine, github, sort):
    github.configure(grants_of_former_members="kept")
    leaver = absence(new, login := veteran(github))
    engine.use(credential(github, sort, [(it, it.manage) for it in KIND.permissions.needs]))

    offboard(engine, leaver)

    assert traces(github, login) == set()


@pytest.mark.parametrize("level", [Level.NONE, Level.READ])
def test_with_less_it_removes_the_member_and_is_not_ready(engine, github, level):
    members, administration = KIND.permissions.needs
    needs = [(members, Level.WRITE), *([(administration, level)] if level else [])]
    leaver = absence(new, login := veteran(github))
    engine.use(credential(github, "app", needs))

    with pytest.raises((Refused, Stalled), match="invitations"):
        offboard(engine, leaver)

    assert traces(github, login) == {"invited to web"}


@pytest.mark.parametrize("path", ["/orgs/{}/memberships/{}", "/repos/{}/r000/collaborators/{}"])
@pytest.mark.parametrize("invitations", [True, False], ids=["invited", "added"])
def test_a_webhook_that_adds_the_user_prompts_it(engine, github, deliveries_of, path, invitations):
    repositories(github, 1)
    github.configure(auto_accept=True, invitations=invitations)
    offboard(engine, leaver := absence(new, login := github.outsider()))

    sent = deliveries_of(lambda: github.rest("PUT", path.format(github.login, login), {}))

    assert engine.woken_by(sent) == {(leaver["kind"], name_of(leaver))}
