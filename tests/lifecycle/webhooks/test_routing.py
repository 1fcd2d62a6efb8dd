"""Which objects a webhook event is about."""

import json

import msgspec
import pytest

from controller.github.webhooks import parse
from controller.kinds import KINDS
from controller.lifecycle.webhooks.routing import Router
from tests.lifecycle.objects import (
    HOME,
    build,
    cache_of,
    environment,
    grant,
    in_repository,
    member,
    membership,
    provider,
    repository,
    team,
    with_metadata,
    with_status,
)

RULES = {"name": "main", "enforcement": "active", "rules": [{"type": "deletion"}]}
EVERYWHERE = {"refName": {"include": ["~ALL"]}, "repositoryName": {"include": ["~ALL"]}}
CLUSTER = (
    repository("api", 1),
    repository("web", 2),
    with_status(repository("unmade"), provider_config_ref="default"),
    team("crew", 3),
    member("ann", 4),
    with_metadata(membership(team("crew", 3), "ann", 4), name="seat"),
    grant("crew", 3, meta="crew-grant"),
    grant("guests", 5, meta="guest-grant"),
    environment("production", 6, reviewers=[{"teamSlug": "guests"}]),
    in_repository(
        "GitHubRepositoryCollaborator",
        "collaborator",
        {"username": "ann", "permission": "push"},
        {"userId": 4, "permission": "push"},
    ),
    in_repository("GitHubRepositoryRuleset", "ruleset", RULES, {"rulesetID": 7}),
    build(
        "GitHubOrganizationRuleset",
        "shared-ruleset",
        {**RULES, "providerConfigRef": "default", "conditions": EVERYWHERE},
        {"rulesetID": 8},
    ),
    in_repository(
        "GitHubDeployKey",
        "key",
        {"title": "ci", "keyFrom": {"secretKeyRef": {"name": "ci", "key": "public"}}},
        {"keyID": 9, "fingerprint": "SHA256:a"},
    ),
    provider("twin"),
    with_status(repository("docs", 10, providerConfigRef="twin"), provider_config_ref="twin"),
)

IN_API = {"repository": {"id": 1, "name": "api"}}
IN_WEB = {"repository": {"id": 2, "name": "web"}}
CREW, GUESTS = {"team": {"id": 3, "slug": "crew"}}, {"team": {"id": 5, "slug": "guests"}}
ANN = {"id": 4, "login": "ann"}
MAIN = {"repository_ruleset": {"id": 99, "name": "main"}}

# The event, its payload, and the names of the objects that it concerns.
EVENTS = {
    "a repository, and not its children": ("repository", IN_API, {"api"}),
    "its security settings": ("security_and_analysis", IN_API, {"api"}),
    "by ID after a rename": ("repository", {"repository": {"id": 1, "name": "new"}}, {"api"}),
    "by name before an ID": (
        "repository",
        {"repository": {"id": 99, "name": "UNMADE"}},
        {"unmade"},
    ),
    "a name that changed hands": (
        "repository",
        {"repository": {"id": 1, "name": "web"}},
        {"api", "web"},
    ),
    "an undeclared repository": ("repository", {"repository": {"id": 99, "name": "new"}}, set()),
    "another provider's": ("repository", {"repository": {"id": 10, "name": "docs"}}, set()),
    "another organisation's": ("repository", IN_API | {"organization": {"login": "b"}}, set()),
    "an event that no kind wants": ("push", IN_API, set()),
    "a payload that names nothing": ("repository", {}, set()),
    "a team": ("team", CREW, {"crew"}),
    "a team with no object": ("team", GUESTS, {"guest-grant", "production"}),
    "a team's grant": ("team", CREW | IN_API, {"crew-grant"}),
    "a new grant": ("team_add", GUESTS | IN_API, {"guest-grant"}),
    "a grant elsewhere": ("team", CREW | IN_WEB, set()),
    "a team's member": ("membership", CREW | {"member": ANN}, {"seat"}),
    "another team's": ("membership", GUESTS | {"member": ANN}, set()),
    "a member": ("organization", {"membership": {"user": ANN}}, {"ann"}),
    "an invitation": ("organization", {"user": ANN}, {"ann"}),
    "a collaborator": ("member", IN_API | {"member": ANN}, {"collaborator"}),
    "a repository's ruleset": ("repository_ruleset", MAIN | IN_API, {"ruleset"}),
    "the organisation's ruleset": ("repository_ruleset", MAIN, {"shared-ruleset"}),
    "a deploy key": ("deploy_key", IN_API | {"key": {"id": 9, "key": "ssh-rsa A"}}, {"key"}),
}


WATCHING = (
    repository("shop", 11, undeclared={"collaborators": "Remove", "labels": "Report"}),
    team("night", 12, undeclared={"members": "Report"}),
    build(
        "GitHubOrganization",
        "acme",
        {
            "providerConfigRef": "default",
            "undeclared": dict.fromkeys(("outsideCollaborators", "members", "teams"), "Report"),
        },
        HOME,
    ),
)
IN_SHOP, BOB = {"repository": {"id": 11, "name": "shop"}}, {"id": 13, "login": "bob"}
UNDECLARED = {
    "a grant": ("member", IN_SHOP | {"member": BOB}, {"shop", "acme"}),
    "a grant in a repository that ignores it": ("member", IN_WEB | {"member": BOB}, {"acme"}),
    "a declared grant": ("member", IN_API | {"member": ANN}, {"collaborator"}),
    "a key, which is ignored": ("deploy_key", IN_SHOP | {"key": {"id": 14}}, set()),
    "a label": ("label", IN_SHOP, {"shop"}),
    "a team's member": ("membership", {"team": {"id": 12}, "member": BOB}, {"night"}),
    "an invitation": ("organization", {"user": BOB}, {"acme"}),
    "a declared member": ("organization", {"user": ANN}, {"ann"}),
    "a team": ("team", {"team": {"id": 15, "slug": "new"}}, {"acme"}),
    "a team's grant is no team": ("team", GUESTS | IN_WEB, set()),
}


@pytest.mark.parametrize(("event", "body", "expected"), EVENTS.values(), ids=EVENTS)
def test_routing_of_a_delivery_whether_direct_or_relayed(event, body, expected):
    assert routed(CLUSTER, event, body) == [expected, expected]


@pytest.mark.parametrize(("event", "body", "expected"), UNDECLARED.values(), ids=UNDECLARED)
def test_what_has_no_object_prompts_those_that_watch_for_it(event, body, expected):
    assert routed(CLUSTER + WATCHING, event, body) == [expected, expected]


def routed(cluster, event, body):
    router = Router({kind.model.kind: kind for kind in KINDS}, cache_of(*cluster))
    sent = json.dumps({"organization": {"login": "ACME"}} | body).encode()
    direct = parse(sent, "application/json", router.payload_type)
    relayed = parse(msgspec.json.encode(direct), "application/json", router.payload_type)
    found = (router.concerned(provider(), event, payload) for payload in (direct, relayed))
    return [{ref.key.name for ref in each} for each in found]
