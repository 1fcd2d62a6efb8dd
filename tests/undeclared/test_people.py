"""Who looks undeclared and has to stay: in the organisation, a team or a repository."""

from contextlib import suppress

import pytest

from controller.github.auth import App
from controller.github.errors import Refused
from controller.lifecycle.problems import Invited, Stalled
from tests.kinds.shared.roles import assign, assignment
from tests.support.planning import new
from tests.undeclared.samples import Collaborators, Members, Outsiders, TeamMembers

ORGANIZATION, API, CREW = new.organization_settings(), new.repository(), new.team("crew")
OWN_USER = "it is the credential's own user"


@pytest.fixture(autouse=True)
def established(surveyor):
    surveyor.establish(ORGANIZATION, API, CREW)


def seed(github, **state):
    github.simulator.seed(state, github.org)


def members(surveyor):
    """The findings, without the owner whose token this is."""
    found = surveyor.found(ORGANIZATION, "members")
    assert found.pop(surveyor.github.org.owner) == OWN_USER
    return found


def test_the_credentials_own_user_is_reported_and_stays_everywhere(surveyor, github):
    own = github.org.owner
    github.rest("PUT", f"/orgs/{github.login}/teams/crew/memberships/{own}", {})
    assign(github, "ci_cd_admin", f"users/{own}")
    robot = Collaborators(github).add("robot")

    assert surveyor.found(ORGANIZATION, "members") == {own: OWN_USER, robot: ""}
    assert surveyor.found(ORGANIZATION, "roleAssignments") == {f"ci_cd_admin/{own}": OWN_USER}
    assert surveyor.found(CREW, "members") == {own: OWN_USER}

    github.rest("PUT", f"/repos/{github.login}/api/collaborators/{robot}", {"permission": "admin"})
    seed(github, teams=[{"name": "way-in", "members": [robot], "repos": {"api": "write"}}])
    surveyor.use_token(github.simulator.create_token(github.org, user=robot).value)
    assert surveyor.found(API, "collaborators") == {robot: OWN_USER}
    assert surveyor.found(API, "teams") == {
        "way-in": "the credential's own user has access through it"
    }
    assert "secret team" in surveyor.survey(ORGANIZATION, "teams").gap

    without_members = {"metadata": "read", "administration": "write"}
    limited = {"kind": "fine-grained", "user": robot, "permissions": without_members}
    surveyor.use_token(github.simulator.create_token(github.org, **limited).value)
    assert surveyor.found(API, "collaborators") == {robot: OWN_USER}


def test_under_an_app_the_owners_stay_until_one_is_declared(surveyor, github):
    first, second = github.org.owner, github.outsider("second")
    seed(github, admins=[second])
    app = github.simulator.create_app(github.org)
    surveyor.use(App(str(app.id), app.installation_id, app.private_key.encode()))

    last = "no other owner is declared"
    assert surveyor.found(ORGANIZATION, "members") == {first: last, second: last}

    surveyor.apply(new.member(first, role="admin"))
    [(going, spared)] = surveyor.survey(ORGANIZATION, "members").findings
    assert (going.name, spared) == (second, None)

    github.rest("PUT", f"/orgs/{github.login}/memberships/{first}", {"role": "member"})
    with pytest.raises(Stalled, match="last owner"):
        surveyor.cut(going, surveyor.reader())


def test_a_caller_from_outside_does_not_take_the_public_members_for_all(surveyor, github):
    seed(github, members=[github.outsider("shy")], public_members=[github.outsider("proud")])
    surveyor.use_token(github.simulator.create_org().token.value)

    found = surveyor.survey(ORGANIZATION, "members")

    assert (found.findings, "not a member" in found.gap) == ((), True)


def test_a_team_or_a_role_declares_a_member_and_a_grant_only_keeps_one(surveyor, github):
    in_team, with_role, with_grant, reviewer = (github.member(each) for each in "abcd")
    invited = github.outsider("invited")
    with suppress(Invited):
        surveyor.establish(new.membership(CREW, invited))
    surveyor.apply(
        new.membership(new.team("unwritten"), in_team.upper()),
        assignment(new, "ci_cd_admin", username=with_role),
        new.collaborator(API, with_grant),
        new.environment(API, reviewers=[{"username": reviewer}]),
    )

    found = members(surveyor)

    assert (found.keys(), found[reviewer]) == ({with_grant, reviewer}, "")
    assert f"GitHubRepositoryCollaborator default/{with_grant}" in found[with_grant]


@pytest.mark.parametrize("sort", [Members, TeamMembers, Collaborators, Outsiders])
def test_a_login_that_has_passed_to_a_stranger_declares_only_its_first_owner(
    surveyor, github, sort
):
    sample = sort(github, "crew" if sort is TeamMembers else "api")
    login = sample.add("ann")
    [declaration] = sample.declare(new, login)
    number = github.simulator.create_user(login)
    github.simulator.rename_user(login, f"{login}-2", stranger=True)
    assert sample.add("ann") == login
    pinned = declaration | {"spec": declaration["spec"] | {"userID": number}}
    surveyor.apply(pinned)

    assert surveyor.prune(sample.owners(new)[-1], sort.collection) == [login]
    assert sample.held() == {f"{login}-2"}


def test_a_member_declared_in_a_team_is_followed_by_a_pin_that_has_no_status(surveyor, github):
    login = TeamMembers(github, "crew").add("ann")
    surveyor.apply(new.membership(CREW, login, userID=github.simulator.create_user(login)))
    github.simulator.rename_user(login, f"{login}-2")

    assert members(surveyor) == {}


def test_invitations_that_are_not_a_members_are_left(surveyor, github):
    path, payer = f"/orgs/{github.login}/invitations", github.outsider("payer")
    seed(
        github,
        scim_invitations=[github.outsider("synced"), "synced@example.com"],
        billing_managers=[github.outsider("paying")],
    )
    number = github.simulator.create_user(payer)
    github.rest("POST", path, {"invitee_id": number, "role": "billing_manager"})
    team = github.find(f"/orgs/{github.login}/teams/crew")["id"]
    github.rest("POST", path, {"email": "new@example.com", "team_ids": [team]})

    assert members(surveyor) == {
        "new@example.com": "it went to an address, which may be a declared member's"
    }
    assert surveyor.prune(ORGANIZATION, "members") == surveyor.prune(CREW, "members") == []


def test_an_expired_invitation_gives_nothing_and_is_no_finding(surveyor, github):
    login = Collaborators(github).grant(github.outsider())
    github.rest("PUT", f"/orgs/{github.login}/memberships/{login}", {})
    for repository in (None, "api"):
        github.simulator.expire_invitation(github.org, login, repository)

    assert members(surveyor) == surveyor.found(API, "collaborators") == {}


def test_whom_only_an_enterprise_team_holds_is_no_finding(surveyor, github):
    both, lent = github.member("both"), github.outsider("lent")
    seed(github, enterprise_teams=[{"name": "security", "members": [both, lent]}])

    assert members(surveyor) == {both: ""}
    assert surveyor.prune(ORGANIZATION, "members") == [both]
    assert (members(surveyor), Members(github).held()) == ({}, {both, lent})


def test_an_outsider_with_one_declared_grant_keeps_all_and_one_who_is_joining_stays(
    surveyor, github
):
    web = new.repository("web")
    surveyor.establish(web)
    guest, joining = Outsiders(github).add("guest"), Outsiders(github).add("joining")
    Outsiders(github, "web").add("guest")
    surveyor.apply(new.collaborator(web, guest), new.membership(CREW, joining))

    found = surveyor.found(ORGANIZATION, "outsideCollaborators")

    assert (list(found), "would make them a member" in found[joining]) == ([joining], True)
    assert surveyor.found(API, "collaborators") == {guest: "", joining: ""}


def test_access_from_another_level_is_no_collaborator_and_a_hidden_grant_is_left(surveyor, github):
    in_team, with_role, masked, owner = (github.member(each) for each in "abcd")
    team = {"name": "writers", "members": [in_team, masked], "repos": {"api": "write"}}
    seed(github, admins=[owner], teams=[team])
    assign(github, "all_repo_write", f"users/{with_role}")
    for login in (masked, owner):
        Collaborators(github).grant(login)

    assert surveyor.found(API, "collaborators") == {masked: ""}
    github.configure(graphql="missing")  # REST gives only the highest role, from any source.
    assert surveyor.found(API, "collaborators") == {}
    assert surveyor.prune(API, "collaborators") == []


@pytest.mark.parametrize(
    ("settings", "whole"),
    [
        ({}, True),
        ({"graphql": "missing", "team_member_fields": True}, True),
        ({"graphql": "missing"}, False),
    ],
    ids=["by GraphQL", "by the inherited field", "by neither"],
)
def test_a_child_teams_members_are_not_the_teams_own(surveyor, github, settings, whole):
    own = TeamMembers(github, "crew").add("own")
    seed(github, teams=[{"name": "child", "parent": "crew", "members": [github.member("below")]}])
    github.configure(**settings)

    found = surveyor.survey(CREW, "members")

    assert ([each.thing.name for each in found.findings], not found.gap) == ([own], whole)


def test_a_synced_team_refuses_and_one_refusal_stands_for_all(surveyor, github):
    TeamMembers(github, "crew").add("ann")
    github.configure(idp_synced_teams=["crew"])

    with pytest.raises(Refused, match="identity provider"):
        surveyor.prune(CREW, "members")
    assert surveyor.survey(CREW, "members").listing.inventory.refused_whole


def test_only_a_role_that_is_known_to_be_direct_is_a_finding(surveyor, github):
    mixed, inheriting = github.member("mixed"), github.member("inheriting")
    child = {"name": "child", "parent": "crew", "members": [mixed, inheriting]}
    seed(github, teams=[child], enterprise_teams=[{"name": "theirs"}])
    for holder in ("teams/crew", "teams/ent:theirs", f"users/{mixed}"):
        assign(github, "all_repo_read", holder)
    surveyor.apply(
        assignment(new, "all_repo_read", teamSlug="crew"),
        assignment(new, "all_repo_write", username=mixed),
    )

    assert surveyor.found(ORGANIZATION, "roleAssignments") == {f"all_repo_read/{mixed}": ""}
    github.configure(role_assignment_field=False)
    assert surveyor.prune(ORGANIZATION, "roleAssignments") == []
