"""What GitHub lists and does not let go, and what a removal takes with it."""

import pytest

from sandbox.github.handle import SimulatorError
from tests.simulator.client import Client


def lost(api):
    return {each.login: each.lost_to for each in api.sim.forks(api.org) if each.lost_to}


@pytest.fixture
def forked(sim, org, api):
    """`inner` reads the private `api` through a child team, and `guest` by a direct grant."""
    sim.configure(org, default_repository_permission="none", auto_accept=True)
    api.repo()
    api.team("child", parent_team_id=api.team("parent")["id"])
    api.ok("PUT", "O/teams/parent/repos/~/api")
    api.ok("PUT", "O/teams/child/memberships/inner")
    api.ok("PUT", "R/collaborators/guest")
    for login in ("inner", "guest"):
        sim.fork(org, "api", login)
    return api


@pytest.mark.parametrize(
    ("path", "losers"),
    [
        ("R/collaborators/guest", {"guest"}),
        ("O/outside_collaborators/guest", {"guest"}),
        ("O/memberships/inner", {"inner"}),
        ("O/teams/child/memberships/inner", {"inner"}),
        ("O/teams/parent/repos/~/api", {"inner"}),
        ("O/teams/parent", {"inner"}),
        ("R", {"guest", "inner"}),
    ],
)
def test_a_private_fork_is_lost_with_the_last_access(forked, path, losers):
    forked.ok("DELETE", path)
    cause = forked.sim.requests(forked.org, write=True)[-1]
    assert lost(forked) == dict.fromkeys(losers, f"DELETE {cause.path}")


def test_a_fork_outlasts_a_move_only_if_the_grant_comes_first(forked):
    forked.ok("PUT", "R/collaborators/inner")
    forked.ok("DELETE", "O/teams/parent")
    assert lost(forked) == {}
    forked.ok("DELETE", "R/collaborators/guest")
    forked.ok("PUT", "R/collaborators/guest")
    assert lost(forked).keys() == {"guest"}


def test_the_base_permission_keeps_a_fork_and_a_public_repository_needs_none(sim, org, forked):
    forked.repo("site", private=False)
    sim.fork(org, "site", "inner")
    forked.ok("PATCH", "O", default_repository_permission="read")
    forked.ok("DELETE", "O/teams/parent")
    assert lost(forked) == {}
    forked.ok("PATCH", "O", default_repository_permission="none")
    assert [each.repository for each in sim.forks(org) if each.lost_to] == ["api"]
    with pytest.raises(SimulatorError, match="cannot read"):
        sim.fork(org, "api", "inner")


def test_an_outside_collaborator_goes_from_every_repository_and_a_member_is_refused(forked):
    forked.repo("web")
    forked.ok("PUT", "/repos/~/web/collaborators/guest")
    forked.ok("PUT", "/repos/~/web/collaborators/inner")
    assert forked.logins("O/outside_collaborators") == ["guest"]
    forked.refused(422, "organization member", "DELETE", "O/outside_collaborators/inner")
    forked.ok("DELETE", "O/outside_collaborators/guest")
    held = [list(forked.state(name)["collaborators"]) for name in ("api", "web")]
    assert held == [[], ["inner"]]


def test_a_converted_member_keeps_what_their_teams_gave(org, forked):
    forked.refused(403, "last owner", "PUT", f"O/outside_collaborators/{org.owner}")
    forked.refused(403, "not a member", "PUT", "O/outside_collaborators/guest")
    forked.ok("PUT", "O/outside_collaborators/inner")
    assert forked.state("api")["collaborators"] == {"guest": "write", "inner": "read"}
    assert (forked.logins("O/members"), lost(forked)) == ([org.owner], {})


def test_a_former_members_direct_grants_may_survive(sim, org, forked):
    sim.configure(org, grants_of_former_members="kept")
    forked.ok("PUT", "R/collaborators/inner")
    forked.ok("DELETE", "O/memberships/inner")
    assert set(forked.logins("O/outside_collaborators")) == {"guest", "inner"}


def test_invitations_go_with_whoever_sent_them(api):
    api.repo()
    api.ok("PUT", "O/memberships/stays")
    leaver = api.with_token(user="leaver")
    api.ok("PUT", "R/collaborators/leaver")
    leaver.ok("PUT", "O/memberships/friend")
    leaver.ok("PUT", "R/collaborators/friend")
    api.ok("DELETE", "R/collaborators/leaver")
    api.ok("DELETE", "O/memberships/leaver")
    assert (api.logins("O/invitations"), api.get("R/invitations")) == (["stays"], [])


def test_a_caller_from_outside_is_shown_the_public_members_and_no_error(sim, org):
    sim.seed({"members": ["shy"], "public_members": ["proud"]}, org)
    assert Client(sim, org, sim.create_org().token).logins("O/members") == ["proud"]


def test_a_secret_team_is_left_out_for_a_member_who_is_not_in_it(sim, org, api):
    teams = [
        {"name": "hidden", "privacy": "secret", "repos": {"api": "read"}},
        {"name": "mine", "privacy": "secret", "members": ["plain"], "repos": {"api": "admin"}},
    ]
    sim.seed({"teams": teams}, org)
    plain = api.with_token(user="plain")
    for path in ("O/teams", "R/teams"):
        assert [len(each.get(path)) for each in (api, plain)] == [2, 1]
    assert plain.status("GET", "O/teams/hidden") == 404
    answer = plain.graphql('{organization(login: "~") {teams(first: 9) {nodes {slug}}}}')
    assert answer["data"]["organization"]["teams"]["nodes"] == [{"slug": "mine"}]


def test_an_invitation_may_be_to_an_address_from_scim_or_for_billing(sim, org, api):
    sim.seed({"scim_invitations": ["synced"]}, org)
    team = api.team("core")["id"]
    by_mail = api.ok("POST", "O/invitations", email="new@example.com", team_ids=[team])
    api.ok("POST", "O/invitations", invitee_id=sim.create_user("payer"), role="billing_manager")
    fields = ("login", "email", "role", "invitation_source")
    assert [tuple(map(each.get, fields)) for each in api.get("O/invitations")] == [
        ("synced", None, "direct_member", "scim"),
        (None, "new@example.com", "direct_member", "member"),
        ("payer", None, "billing_manager", "member"),
    ]
    assert api.logins("O/invitations?invitation_source=scim") == ["synced"]
    assert api.logins("O/teams/core/invitations") == [None]
    api.ok("DELETE", f"O/invitations/{by_mail['id']}")
    sim.accept_invitation(org, "payer")
    assert (api.logins("O/invitations"), api.logins("O/members")) == (["synced"], [org.owner])
    assert api.get("O/memberships/payer")["role"] == "billing_manager"


def test_an_enterprise_team_and_its_members_cannot_be_removed(sim, org, api):
    theirs = {"name": "security", "members": ["both", "lent"], "role": "triage"}
    sim.seed({"members": ["both"], "repositories": ["api"], "enterprise_teams": [theirs]}, org)
    api.team("core")
    assert [each["type"] for each in api.get("O/teams")] == ["organization", "enterprise"]
    assert [each["slug"] for each in api.get("O/teams?team_type=organization")] == ["core"]
    assert [each["access_source"] for each in api.get("R/teams")] == ["enterprise"]
    assert api.get("R/collaborators/lent/permission")["role_name"] == "triage"
    assert api.status("DELETE", "O/teams/ent:security") == 422

    def direct():
        return [api.get(f"O/memberships/{it}")["direct_membership"] for it in ("both", "lent")]

    assert direct() == [True, False]
    for login in ("both", "lent"):
        api.ok("DELETE", f"O/memberships/{login}")
    assert direct() == [False, False]


def test_a_synced_team_and_a_security_manager_team_refuse(sim, org, forked):
    sim.configure(org, idp_synced_teams=["child"])
    forked.refused(403, "identity provider", "DELETE", "O/teams/child/memberships/inner")
    forked.team("audit")
    forked.ok("PUT", "O/organization-roles/teams/audit/138")
    sources = {each["slug"]: each["access_source"] for each in forked.get("R/teams")}
    assert sources == {"parent": "direct", "audit": "organization"}
    forked.refused(403, "security manager", "DELETE", "O/teams/audit/repos/~/api")


def test_a_child_team_lists_its_parents_repository_and_is_not_listed_there(forked):
    assert [each["name"] for each in forked.get("O/teams/child/repos")] == ["api"]
    assert [each["slug"] for each in forked.get("R/teams")] == ["parent"]


def test_a_teams_members_may_say_that_they_are_inherited(sim, org, forked):
    def inherited():
        return {it["login"]: it.get("inherited") for it in forked.get("O/teams/parent/members")}

    assert inherited() == {org.owner: None, "inner": None}
    sim.configure(org, team_member_fields=True)
    assert inherited() == {org.owner: False, "inner": True}


def test_pages_and_copilot_leave_ordinary_things_behind(sim, org, api):
    sim.seed({"parts": {"api": {"pages": True, "copilot": True}}}, org)
    names = [each["name"] for each in api.get("R/environments")["environments"]]
    assert names == ["github-pages", "copilot"]
    [held] = api.get("R/rulesets?includes_parents=false")
    assert held["name"] == "Copilot review for default branch"
    assert api.get(f"R/rulesets/{held['id']}")["rules"][0]["type"] == "copilot_code_review"
