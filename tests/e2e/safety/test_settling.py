"""What is not drift causes no write, and what the spec does not mention survives every write."""

import hashlib

import pytest

from tests.e2e.safety.estate import Estate, change_token, is_secret, is_value, reconcile, reports
from tests.support.world import message

RESENDS = 3


def test_whitespace_letter_case_and_empty_values_are_not_drift(world):
    github, new = world.github, world.new
    body = {"name": "API", "description": "Text"}
    github.rest("POST", f"/orgs/{github.login}/repos", body)
    github.rest("POST", f"/orgs/{github.login}/teams", {"name": "CREW"})
    github.rest("PUT", f"/repos/{github.login}/API/environments/PRODUCTION", {})
    repository = new.repository("api", description=" Text ", homepage="", topics=[])

    world.establish(
        repository, new.team(" crew ", description=""), new.environment(repository, "production")
    )

    assert world.all_traffic.writes() == []


def test_a_ruleset_parameter_that_github_added_is_no_drift_and_survives_an_edit(world):
    github, repository = world.github, world.new.repository()

    def rules(count):
        return [{"type": "pull_request", "parameters": {"required_approving_review_count": count}}]

    def held():
        return github.state()["repositories"]["api"]["rulesets"]["main"]["rules"][0]["parameters"]

    ruleset = world.new.ruleset(repository, rules=rules(1))
    number = world.establish(repository, ruleset)["status"]["rulesetID"]
    chosen = held() | {"allowed_merge_methods": ["squash"], "require_code_owner_review": True}
    body = {"rules": [{"type": "pull_request", "parameters": chosen}]}
    github.rest("PUT", f"/repos/{github.login}/api/rulesets/{number}", body)
    github.configure(ruleset_defaults={"pull_request": {"added_next_year": True}})
    world.settled_quietly(ruleset)

    world.edit(ruleset, rules=rules(2))

    world.ready(ruleset, "RulesetUpdated")
    assert held().items() >= (chosen | {"required_approving_review_count": 2}).items()


def test_an_environment_keeps_its_protection_through_writes_to_its_values(world):
    estate = Estate(world, lambda case: case.parent_kind == "GitHubEnvironment").prepare()
    path = f"/repos/{world.github.login}/parent/environments/production"
    world.github.rest("PUT", path, {"wait_timer": 30})

    world.apply(*estate.manifests)
    reconcile(world, *estate.ready().everything)

    held = world.github.state()["repositories"]["parent"]["environments"]["production"]
    assert held["wait_timer"] == 30


def test_an_owner_declared_as_a_team_member_settles_and_says_why(world):
    team = world.new.team()
    membership = world.new.membership(team, world.github.org.owner)
    world.establish(team, membership)

    assert "owner" in message(world.settled_quietly(membership))


@pytest.mark.parametrize("source", ["team", "owner"])
def test_a_collaborator_with_a_higher_role_from_elsewhere_settles_and_says_why(world, source):
    github, new = world.github, world.new
    login, repository, team = github.member(), new.repository(), new.team("crew")
    higher = {
        "team": (team, new.membership(team, login), new.team_access(repository, "crew")),
        "owner": (new.member(login, role="admin"),),
    }[source]
    collaborator = new.collaborator(repository, login, permission="triage")
    world.establish(repository, *higher, collaborator)

    assert source in message(world.settled_quietly(collaborator))
    assert github.state()["repositories"]["api"]["collaborators"] == {login: "triage"}


def nested_teams(world):
    github, parent = world.github, world.new.team("crew")
    number = world.establish(parent)["status"]["teamId"]
    github.rest(
        "POST", f"/orgs/{github.login}/teams", {"name": "juniors", "parent_team_id": number}
    )
    return parent


def test_a_team_with_a_higher_role_from_its_parent_settles_and_says_why(world):
    new, repository = world.new, world.new.repository()
    nested_teams(world)
    lower = new.team_access(repository, "juniors", permission="pull")
    world.establish(repository, new.team_access(repository, "crew", permission="admin"), lower)

    assert "crew" in message(world.settled_quietly(lower))
    assert world.github.state()["repositories"]["api"]["teams"]["juniors"] == "read"


@pytest.mark.parametrize("graphql", ["on", "missing"])
def test_a_member_of_a_child_team_is_added_to_the_parent_directly(world, graphql):
    github, parent = world.github, nested_teams(world)
    github.configure(graphql=graphql)
    login = github.member()
    github.rest("PUT", f"/orgs/{github.login}/teams/juniors/memberships/{login}", {})
    membership = world.new.membership(parent, login)

    world.establish(membership)

    assert github.state()["teams"]["crew"]["members"] == {login: "member"}
    world.settled_quietly(membership)


class Invitation:
    def __init__(self, world, way):
        new, self.world, self.login = world.new, world, world.github.outsider()
        self.repository = "api" if way == "repository" else None
        parent = new.repository() if self.repository else new.team()
        world.establish(parent)
        self.manifest = {
            "organization": new.member(self.login),
            "team": new.membership(parent, self.login),
            "repository": new.collaborator(parent, self.login),
        }[way]
        self._traffic = world.github_traffic()
        world.apply(self.manifest)
        world.not_ready(self.manifest, "InvitationPending")

    def sent(self):
        return sum(write.startswith("PUT") for write in self._traffic.writes())

    def end(self, how):
        github = self.world.github
        getattr(github.simulator, f"{how}_invitation")(github.org, self.login, self.repository)

    def unasked_pass(self):
        """A pass that nobody asked this object for, as a drift check is."""
        self.world.suspend(self.world.provider)
        self.world.not_ready(self.manifest, "ReconciliationSuspended")
        self.world.resume(self.world.provider)
        self.world.ready(self.world.provider)


@pytest.fixture(params=["organization", "team", "repository"])
def invitation(world, request):
    return Invitation(world, request.param)


def test_an_expired_invitation_is_sent_again_three_times(world, invitation):
    for resend in range(1, RESENDS + 1):
        invitation.end("expire")
        invitation.unasked_pass()
        world.not_ready(invitation.manifest, "InvitationPending")
        assert invitation.sent() == 1 + resend

    invitation.end("expire")
    invitation.unasked_pass()

    world.not_ready(invitation.manifest, "InvitationExpired")
    assert invitation.sent() == 1 + RESENDS


def test_a_declined_invitation_waits_for_an_edit_or_a_request(world, invitation):
    asks = (world.request_pass, lambda obj: world.edit(obj, deletionPolicy="Revoke"))
    for sent, ask in enumerate(asks, start=1):
        invitation.end("decline")
        for _ in range(2):
            invitation.unasked_pass()
            world.not_ready(invitation.manifest, "InvitationDeclined")
        assert invitation.sent() == sent

        ask(invitation.manifest)

        world.not_ready(invitation.manifest, "InvitationPending")
        assert invitation.sent() == sent + 1


def test_a_label_another_key_or_a_new_credential_uploads_nothing(world):
    estate = Estate(world, is_value).create()
    traffic = world.github_traffic()

    for source in estate.sources:
        world.kube.patch(source, {"metadata": {"labels": {"tier": "1"}}})
        world.set_data(source, unrelated="x")
    estate.reconcile()
    change_token(world)
    estate.reconcile()

    estate.ready()
    assert traffic.writes() == []


def test_the_digest_in_status_depends_on_the_object_and_on_the_credential(world):
    estate, value = Estate(world, is_secret), world.secret_value()
    for case in estate.create():
        case.edit(value)

    def digests():
        estate.reconcile()
        return {world.ready(obj)["status"]["valueDigest"] for obj in estate.manifests}

    before = digests()
    change_token(world)

    plain = hashlib.sha256(value.encode()).hexdigest()
    assert len(before | digests() | {plain}) == 2 * len(estate.cases) + 1


@pytest.mark.parametrize("missing", ["object", "repository"])
def test_a_value_rotates_while_one_selected_repository_is_missing(world, missing):
    github, new, rotated = world.github, world.new, world.secret_value()
    kept, lost, source = new.repository("kept"), new.repository("lost"), new.source("s", value="1")
    values = [make(new.organization(kept, lost), source) for make in (new.secret, new.variable)]
    world.establish(kept, lost, source, *values)
    if missing == "object":
        world.delete(lost)
    else:
        github.rest("DELETE", f"/repos/{github.login}/lost")

    world.set_data(source, value=rotated)
    reconcile(world, *values)

    for value in values:
        reports(world, value, "DependencyUnavailable", saying="lost")
    state = github.state()
    for held in (state["secrets"]["TOKEN"], state["variables"]["REGION"]):
        assert held["value"] == rotated
        assert sorted(held["repositories"]) == sorted(state["repositories"])
