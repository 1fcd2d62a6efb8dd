"""What policies make of one repository's spec, and which policies are valid."""

import msgspec
import pytest

from controller.kinds import KINDS, POLICY
from controller.lifecycle.expansion import coverage
from controller.lifecycle.expansion.selection import Candidate, matches
from controller.lifecycle.expansion.standards import Invalid, standard
from tests.lifecycle.objects import ref_of, repository

BY_NAME = {kind.model.kind: kind for kind in KINDS}
BUG, DOCS = {"name": "bug", "color": "ff0000"}, {"name": "docs", "color": "0000ff"}
GREEN_BUG = {"name": "Bug", "color": "00ff00"}


def policy(name="p", **spec):
    return standard(BY_NAME, name, msgspec.convert(spec, POLICY.spec))


def home(value):
    return {"homepage": value}


# The repository's own fields, the policies, and the fields that are then in effect.
PRECEDENCE = {
    "a default fills a gap": ({}, [{"defaults": home("d")}], home("d")),
    "the spec outranks a default": (home("own"), [{"defaults": home("d")}], home("own")),
    "so does an empty value": (home(""), [{"defaults": home("d")}], home("")),
    "enforced outranks the spec": (home("own"), [{"enforced": home("e")}], home("e")),
    "and a default of any priority": (
        {},
        [{"enforced": home("e")}, {"defaults": home("d"), "priority": 9}],
        home("e"),
    ),
    "the higher priority wins": (
        {},
        [{"enforced": home("low"), "priority": -1}, {"enforced": home("high")}],
        home("high"),
    ),
    "a tie that agrees": ({}, [{"enforced": home("e")}, {"enforced": home("e")}], home("e")),
    "a tie leaves only its field alone": (
        home("own"),
        [{"enforced": home("a") | {"isTemplate": True}}, {"enforced": home("b")}],
        {"isTemplate": True},
    ),
    "maps merge by key": (
        {"features": {"wiki": True, "issues": True}},
        [
            {
                "enforced": {"features": {"wiki": False}},
                "defaults": {"features": {"projects": False}},
            }
        ],
        {"features": {"wiki": False, "issues": True, "projects": False}},
    ),
    "an empty map takes nothing away": (
        {"features": {"wiki": True}},
        [{"enforced": {"features": {}}}],
        {"features": {"wiki": True}},
    ),
    "labels merge by name, in any letter case": (
        {"labels": [BUG | {"description": "own"}, DOCS]},
        [{"enforced": {"labels": [GREEN_BUG]}}],
        {"labels": [DOCS, GREEN_BUG]},
    ),
    "other lists replace whole": (
        {"topics": ["a", "b"]},
        [{"enforced": {"topics": ["c"]}}],
        {"topics": ["c"]},
    ),
    "a suspended policy lets no other value in": (
        home("own"),
        [{"enforced": home("e"), "suspended": True}],
        {},
    ),
    "an observer has no say": (
        home("own"),
        [{"enforced": home("e"), "managementPolicy": "Observe"}, {}],
        home("own"),
    ),
    "an enforced Remove has no own exception": (
        {"undeclared": {"except": {"collaborators": ["*"], "labels": ["*"]}}},
        [{"enforced": {"undeclared": {"collaborators": "Remove"}}}],
        {"undeclared": {"collaborators": "Remove", "except": {"labels": ["*"]}}},
    ),
}


@pytest.mark.parametrize(("own", "policies", "expected"), PRECEDENCE.values(), ids=PRECEDENCE)
def test_precedence_in_either_order(own, policies, expected):
    obj = repository("api", 1, **own)
    given = [policy(f"p{number}", **each) for number, each in enumerate(policies)]

    for ordered in (given, given[::-1]):
        found = coverage.declared(BY_NAME, ref_of(obj), obj, ordered).overlay
        assert found.spec == repository("api", 1, **expected).spec


def label_test(operator, *values):
    test = {"key": "tier", "operator": operator, "values": values}
    return {"labels": {"matchExpressions": [test]}}


API = Candidate(("Svc-API",), "shop", {"tier": "prod"}, {"tier": frozenset({"gold", "eu"})})
SELECTORS = {
    "empty": ({}, True),
    "a glob in another case": ({"repositories": ["web", "svc-*"]}, True),
    "no names at all": ({"repositories": []}, False),
    "an exception": ({"repositories": ["*"], "exceptRepositories": ["svc-api"]}, False),
    "every part must match": ({"repositories": ["*"], "namespaces": ["other"]}, False),
    "a label": ({"labels": {"matchLabels": {"tier": "prod"}}}, True),
    "another value of it": ({"labels": {"matchLabels": {"tier": "dev"}}}, False),
    "In": (label_test("In", "dev", "prod"), True),
    "NotIn": (label_test("NotIn", "prod"), False),
    "Exists": (label_test("Exists"), True),
    "DoesNotExist": (label_test("DoesNotExist"), False),
    "one of a property's values": ({"customProperties": {"Tier": ["GOLD", "silver"]}}, True),
    "a property that it lacks": ({"customProperties": {"team": ["a"]}}, False),
}


@pytest.mark.parametrize(("selector", "expected"), SELECTORS.values(), ids=SELECTORS)
def test_selectors(selector, expected):
    assert matches(policy(selector=selector).spec.selector, API) is expected


def entries(*specs, kind="GitHubActionsVariable"):
    listed = enumerate(specs)
    return {"resources": [{"kind": kind, "name": f"e{n}", "spec": it} for n, it in listed]}


REGION = {"name": "REGION", "value": "eu"}
FROM_THE_CLUSTER = {"name": "A", "valueFrom": {"configMapKeyRef": {"name": "a", "key": "a"}}}
MISTAKES = {
    "spec.enforced.topics: 'no topic' is not a topic": {"enforced": {"topics": ["no topic"]}},
    "spec.resources[1].spec.vaule: unknown field; did you mean value?": entries(
        REGION, {"name": "B", "vaule": "b"}
    ),
    "spec.resources[0].spec.suspended: is not for an entry": entries(REGION | {"suspended": True}),
    "spec.resources[0].spec.target: omit it": entries(REGION | {"target": {"organization": {}}}),
    "spec.resources[0].spec: no entry of the kind GitHubEnvironment is named prod": entries(
        REGION | {"target": {"environmentRef": {"name": "prod"}}}
    ),
    "spec.resources[0].spec: takes a value from the cluster": entries(FROM_THE_CLUSTER),
    "spec.resources: e0 and e1 mean the same": entries(REGION, REGION | {"name": "region"}),
}


@pytest.mark.parametrize("said", MISTAKES)
def test_a_mistake_is_named_by_its_path(said):
    with pytest.raises(Invalid) as mistake:
        policy(**MISTAKES[said])

    assert str(mistake.value).startswith(said)
