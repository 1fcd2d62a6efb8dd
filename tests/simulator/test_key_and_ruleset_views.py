"""Deploy keys and organisation rulesets as GraphQL and webhooks show them."""

import json

import pytest

from sandbox.github.ssh import new_public_key
from tests.simulator.test_organization_rulesets import EVERYWHERE, by_id, bypass, create
from tests.simulator.test_webhooks import received  # noqa: F401  (a fixture)

KEYS = """{repository(owner: "~", name: "api"){
  deployKeys(first: 5){nodes{id key title readOnly enabled verified createdAt}}}}"""
RULESETS = """query($id: Int!){organization(login: "~"){
  own: rulesets(first: 5, includeParents: false){totalCount}
  rulesets(first: 5){nodes{source{__typename} conditions{
    repositoryName{include protected} repositoryId{repositoryIds}}}}
  ruleset(databaseId: $id){bypassActors(first: 5){nodes{actor{... on App{slug}}}}}}}"""


@pytest.fixture
def next_event(request):
    deliveries = request.getfixturevalue("received")

    def take():
        headers, content = deliveries.get(timeout=60)
        payload = json.loads(content)
        return f"{headers['X-GitHub-Event']}.{payload['action']}", payload

    return take


def test_keys_in_graphql_cost_a_weak_token_the_whole_repository(api):
    api.repo()
    made = api.ok("POST", "R/keys", key=new_public_key(), title="ci", read_only=True)
    [key] = api.graphql(KEYS)["data"]["repository"]["deployKeys"]["nodes"]
    assert (key["key"], key["title"], key["readOnly"]) == (made["key"], "ci", True)
    answer = api.with_token(kind="fine-grained", permissions={}).graphql(KEYS)
    assert (answer["data"]["repository"], answer["errors"][0]["type"]) == (None, "FORBIDDEN")


def test_a_key_has_no_database_id_in_graphql(api):
    api.repo()
    [error] = api.graphql(KEYS.replace("{id ", "{databaseId "))["errors"]
    assert "'databaseId'" in error["message"]
    assert "'DeployKey'" in error["message"]


def test_rulesets_in_graphql(sim, org, api):
    repo, app = api.repo(), sim.register_app(org)
    sim.add_enterprise_ruleset(org, name="above", conditions=EVERYWHERE)
    path = create(
        api, conditions=by_id(repo["id"]), bypass_actors=bypass("Integration", number=app.id)
    )
    number = api.get(path)["id"]
    found = api.graphql(RULESETS, id=number)["data"]["organization"]
    above, own = found["rulesets"]["nodes"]
    assert (found["own"]["totalCount"], above["source"]["__typename"]) == (1, "Enterprise")
    assert above["conditions"]["repositoryName"] == {"include": ["~ALL"], "protected": False}
    assert own["conditions"]["repositoryId"] == {"repositoryIds": [repo["node_id"]]}
    assert found["ruleset"]["bypassActors"]["nodes"] == [{"actor": {"slug": app.slug}}]
    answer = api.with_token(kind="fine-grained").graphql(RULESETS, id=number)
    assert answer["data"]["organization"]["ruleset"]["bypassActors"]["nodes"] == [{"actor": None}]
    assert [error["type"] for error in answer["errors"]] == ["FORBIDDEN"]


def test_a_keys_events_name_its_repository(api, next_event):
    number = api.repo()["id"]
    next_event()
    made = api.ok("POST", "R/keys", key=new_public_key())
    event, payload = next_event()
    assert (event, payload["key"], payload["repository"]["id"]) == (
        "deploy_key.created",
        made,
        number,
    )
    api.ok("DELETE", made["url"])
    event, payload = next_event()
    assert (event, payload["key"]) == ("deploy_key.deleted", made)


def test_an_organisation_rulesets_events_name_no_repository(org, api, next_event):
    path = create(api)
    events = [next_event()]
    api.ok("PUT", path, conditions=by_id())
    events.append(next_event())
    api.ok("DELETE", path)
    events.append(next_event())
    assert [event for event, _ in events] == [
        f"repository_ruleset.{action}" for action in ("created", "edited", "deleted")
    ]
    for _, payload in events:
        assert ("repository" in payload, payload["organization"]["id"]) == (False, org.id)
        assert payload["repository_ruleset"]["source_type"] == "Organization"
