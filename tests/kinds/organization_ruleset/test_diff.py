"""Which repositories it covers. `ruleset/test_diff.py` has rules and bypass actors."""

import msgspec

from controller.kinds.organization_ruleset.kind import KIND, Observed
from controller.kinds.shared.rulesets import compare
from controller.kinds.shared.rulesets.remote import Ruleset
from tests.kinds.tables import IN_ORGANIZATION, Table, rows

BODY = {"name": "all", "enforcement": "active", "rules": [{"type": "deletion"}]}
TABLE = Table(KIND, IN_ORGANIZATION, **BODY)
REFS = {"ref_name": {"include": ["~ALL"], "exclude": []}}
BY_REFS = {"repositoryRefs": [{"name": "a"}, {"name": "b"}]}
MISSING = ("b does not exist",)


def names(*include, exclude=(), protected=False):
    patterns = {"include": list(include), "exclude": list(exclude)}
    return {"repository_name": patterns | {"protected": protected}}


def ids(*numbers):
    return {"repository_id": {"repository_ids": list(numbers)}}


def tier(*values, source="custom"):
    listed = [{"name": "tier", "property_values": list(values), "source": source}]
    return {"repository_property": {"include": listed, "exclude": []}}


def by_tier(*values, **more):
    return {"repositoryProperty": {"include": [{"name": "tier", "propertyValues": values, **more}]}}


def selector_sent(declared, actual, *resolved):
    held = actual and msgspec.convert({"id": 7, **BODY, "conditions": REFS | actual}, Ruleset)
    spec = {"conditions": {"refName": {"include": ["~ALL"]}, **declared}}
    found = TABLE.diff(Observed(compare.Observed(held), *resolved), spec=spec)
    if not found or isinstance(found, str):
        return found or None
    [(request, body)] = found
    assert request == ("PUT /orgs/acme/rulesets/7" if held else "POST /orgs/acme/rulesets")
    assert body["conditions"].pop("ref_name") == REFS["ref_name"]
    return body["conditions"]


@rows(
    "declared, actual, sent",
    {
        "a new one is spelt out": ({"repositoryName": {"include": ["a"]}}, None, names("a")),
        "patterns are a set": ({"repositoryName": {"include": ["b", "a"]}}, names("a", "b"), None),
        "an omitted exclude is empty": (
            {"repositoryName": {"include": ["a"]}},
            names("a", exclude=["x"]),
            names("a"),
        ),
        "an omitted protected is no drift": (
            {"repositoryName": {"include": ["a"]}},
            names("a", protected=True),
            None,
        ),
        "and survives an edit": (
            {"repositoryName": {"include": ["b"]}},
            names("a", protected=True),
            names("b", protected=True),
        ),
        "unless it is turned off": (
            {"repositoryName": {"include": ["a"], "protected": False}},
            names("a", protected=True),
            names("a"),
        ),
        "values are a set": (by_tier("b", "a"), tier("a", "b"), None),
        "a source that GitHub leaves out is custom": (by_tier("a"), tier("a", source=None), None),
        "another source is drift": (
            by_tier("a", source="system"),
            tier("a"),
            tier("a", source="system"),
        ),
        "a new selector is the only one": (by_tier("a"), names("a"), tier("a")),
    },
)
def test_names_and_properties(declared, actual, sent):
    assert selector_sent(declared, actual) == sent


@rows(
    "actual, found, unresolved, sent",
    {
        "IDs are a set": (ids(2, 1), {1, 2}, (), None),
        "a stranger is dropped": (ids(1, 2, 3), {1, 2}, (), ids(1, 2)),
        "part of the list makes a new ruleset": (None, {1}, MISSING, ids(1)),
        "none of it does not": (None, set(), MISSING, "DependencyUnavailable"),
        "part of it replaces no other selector": (
            names("~ALL"),
            {1},
            MISSING,
            "DependencyUnavailable",
        ),
        "all of it does": (names("~ALL"), {1, 2}, (), ids(1, 2)),
    },
)
def test_references(actual, found, unresolved, sent):
    assert selector_sent(BY_REFS, actual, frozenset(found), unresolved) == sent


@rows(
    "spec, field",
    {
        "branches without refs": ({"conditions": BY_REFS}, "spec.conditions.refName"),
        "pushes with refs": (
            {"target": "push", "conditions": BY_REFS | {"refName": {"include": ["a"]}}},
            "spec.conditions.refName",
        ),
        "no property": (
            {"target": "push", "conditions": {"repositoryProperty": {}}},
            "spec.conditions.repositoryProperty",
        ),
        "a merge queue": (
            {"target": "push", "conditions": BY_REFS, "rules": [{"type": "merge_queue"}]},
            "spec.rules[0]",
        ),
    },
)
def test_a_spec_that_github_would_misread_is_refused(spec, field):
    assert TABLE.spec(spec).problem().startswith(f"{field}: ")
