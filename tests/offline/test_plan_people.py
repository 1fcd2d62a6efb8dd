"""What `plan` says of people who go, and of outsiders."""

from tests.offline.organisation import create_repository, create_team
from tests.support.planning import edited, new

REVOKE = {"deletionPolicy": "Revoke"}
API, CREW, BAND = new.repository(), new.team("crew"), new.team("band")


def furnish(github, login, *slugs):
    create_repository(github, "api", private=True)
    for slug in ("crew", "band"):
        create_team(github, slug)
    for slug in slugs:
        github.rest("PUT", f"/orgs/{github.login}/teams/{slug}/memberships/{login}", {})


def test_revoking_a_member_names_the_objects_that_stay(github, plan):
    furnish(github, login := github.member(), "crew")
    kept = [API, CREW, BAND, new.membership(CREW, login.upper(), meta="seat")]
    kept.append(new.collaborator(API, login, meta="unapplied"))
    added = new.membership(BAND, login, meta="added")

    result = plan([*kept, added], base=[*kept, new.member(login, meta="leaver", **REVOKE)])

    notes = result.objects["leaver"]["notes"]
    absent = {note.split()[1] for note in notes if "UserAbsent" in note}
    assert absent == {"default/seat", "default/unapplied"}
    assert any("default/added is new or edited" in note for note in notes)
    assert "not invited back" in result.objects["unapplied"]["notes"][0]
    assert set(result.changes()) == {
        f"delete membership of {login} in {github.login}",
        f"create membership of {login} in the team band",
    }


def test_an_unchanged_object_may_be_one_whose_user_has_gone(github, plan):
    furnish(github, login := github.outsider())
    base = [CREW, BAND, new.membership(CREW, login, meta="old")]

    result = plan([*base, new.membership(BAND, login, meta="new")], base=base)

    assert "UserAbsent" in result.objects["old"]["notes"][0]
    assert result.objects["new"]["notes"] == []


def test_a_shared_invitation_goes_with_the_last_membership(github, plan):
    furnish(github, login := github.outsider(), "crew", "band")
    seats = [
        new.membership(it, login, meta=f"seat-{n}", **REVOKE) for n, it in enumerate((CREW, BAND))
    ]
    base, withdrawal = [CREW, BAND, *seats], f"delete invitation of {login} to {github.login}"

    assert withdrawal not in plan(base[:-1], base=base).changes()
    assert withdrawal not in plan([CREW, BAND, new.member(login)], base=base).changes()
    assert withdrawal in plan([CREW, BAND], base=base).changes()


def test_a_rule_against_outsiders_is_applied_and_its_loosening_is_noted(github, plan):
    outsider, member, joiner = github.outsider(), github.member(), github.outsider("joiner")
    furnish(github, outsider)
    rule = {"namespaces": ["default"], "kinds": ["GitHubTeam", "GitHubTeamMembership"]}
    rules = [{"namespaces": ["default"], "inviteOutsiders": False}]
    rules.append({"namespaces": ["default"], "kinds": ["GitHubOrganizationMember"]})
    strict = new.provider(github, new.source("credential"), access=rules)
    objects = [API, CREW, new.member(joiner), new.collaborator(API, outsider, meta="guest")]
    objects += (
        new.membership(CREW, it, meta=f"seat-{n}")
        for n, it in enumerate((outsider, member, joiner))
    )

    result = plan([strict, *objects])

    denied = {name for name, it in result.objects.items() if "AccessDenied" in str(it["error"])}
    assert denied == {"guest", "seat-0"}
    assert "AccessDenied" in result.objects["seat-2"]["unknowns"][0]

    loose = edited(strict, access=[*rules, rule])
    assert "lets outsiders be invited" in plan([loose, *objects], base=[strict, *objects]).out
    assert "spec.access " not in plan([strict, CREW], base=[loose, CREW]).out
