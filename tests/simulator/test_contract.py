import github
import pytest

from sandbox.github import rest  # noqa: F401  (registers the routes)
from sandbox.github.contract import Contract
from sandbox.github.router import ROUTES
from sandbox.tools import OPENAPI, description


@pytest.fixture(scope="module")
def contract():
    return Contract(description(OPENAPI))


@pytest.mark.parametrize(
    ("method", "path", "body", "complaint"),
    [
        ("PATCH", "R", {"has_wikis": True}, "has_wikis"),
        ("PATCH", "R", {"has_wiki": None}, "body/has_wiki"),
        ("POST", "O/repos", {"name": "b", "allow_forking": True}, "allow_forking"),
        ("POST", "O/teams", None, "body is missing"),
        ("POST", "R/rulesets", {"name": "a", "enforcement": "active", "rules": [{}]}, "rules/0"),
        ("GET", "O/repos?sort=size", None, "query sort"),
        ("GET", "O/repos?perpage=5", None, "perpage"),
        ("GET", "R/rulesets/first", None, "path ruleset_id"),
        ("POST", "R/topics", None, "no such operation"),
    ],
)
def test_a_request_outside_the_description_is_recorded(api, method, path, body, complaint):
    api.repo()
    api.send(method, path, body)
    [violation] = api.sim.violations(api.org, clear=True)
    assert (violation.side, violation.credential) == ("request", api.token.label)
    assert complaint in violation.message
    assert api.sim.violations(api.org) == []


def test_known_omissions_are_no_violation(sim, org, api):
    number = api.repo(visibility="internal", has_discussions=True)["id"]
    api.ok("PATCH", f"/repositories/{number}", has_discussions=False)
    api.ok("PUT", "R/environments/live", can_admins_bypass=False)
    assert sim.violations(org) == []


def test_a_real_route_that_is_not_simulated_is_recorded_against_the_simulator(api):
    api.send("GET", "O/blocks")
    assert [each.side for each in api.sim.violations(api.org, clear=True)] == ["response"]


def test_a_response_outside_the_description_is_caught(contract):
    topics = contract.operation("GET", "/repos/o/r/topics")
    assert topics.check_response(200, {"names": []}, b"valid") == []
    assert topics.check_response(200, {"names": [1]}, b"invalid")
    assert topics.check_response(201, {"names": []}, b"valid")


def test_every_simulated_route_is_in_the_description(contract):
    def routes(node):
        yield from (route for route, _ in node.methods.values())
        for child in node.children.values():
            yield from routes(child)

    simulated = {(route.method, route.template) for route in routes(ROUTES)}
    assert len(simulated) > 100
    assert [route for route in simulated if contract.operation(*route) is None] == []


@pytest.mark.parametrize("prefix", ["", "/api/v3"])
def test_pygithub_can_drive_the_simulator(sim, org, prefix):
    sim.configure(org, auto_accept=True)
    app = sim.create_app(org)
    auth = github.Auth.AppAuth(app.id, app.private_key).get_installation_auth(app.installation_id)
    unpaced = {"seconds_between_requests": 0, "seconds_between_writes": 0}
    with github.Github(base_url=sim.url + prefix, auth=auth, per_page=2, **unpaced) as client:
        organization = client.get_organization(org.login)
        repo = organization.create_repo("api", private=True)
        repo.edit(description="Driven")
        repo.replace_topics(["python"])
        repo.create_secret("TOKEN", "opened")
        repo.add_to_collaborators("outsider", "triage")
        repo.create_environment("live", wait_timer=3).create_variable("REGION", "eu")
        team = organization.create_team("Core Team", privacy="closed")
        team.update_team_repository(repo, "maintain")
        for number in range(5):
            team.add_membership(client.get_user(f"user-{number}"))
        assert len(list(team.get_members())) == 5
        assert repo.enable_vulnerability_alert()
        repo.edit(name="renamed")
        assert client.get_repo(f"{org.login}/api").name == "renamed"

    state = sim.state(org)["repositories"]["renamed"]
    assert (state["description"], state["topics"]) == ("Driven", ["python"])
    assert state["secrets"]["TOKEN"]["value"] == "opened"
    assert state["environments"]["live"]["variables"]["REGION"]["value"] == "eu"
    assert state["teams"] == {"core-team": "maintain"}
    assert state["collaborators"] == {"outsider": "triage"}
