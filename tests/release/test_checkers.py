"""The checkers let through what is compatible, and name each thing that is not."""

import json

import pytest

from tests.release.organisation import differences
from tests.release.releases import breaks
from tests.release.schemas import crd_breaks, field_breaks, flattened, summary

RULES = "x-kubernetes-validations"
LIST_TYPE = "x-kubernetes-list-type"
TEXT = {"type": "string"}
FIELDS = {
    "name": TEXT | {"minLength": 1, "maxLength": 9, "pattern": "^a", RULES: [{"rule": "a"}]},
    "note": TEXT | {"description": "Old words."},
    "policy": TEXT | {"enum": ["Orphan", "Delete"], "default": "Orphan"},
    "count": {"type": "integer", "minimum": 1, "maximum": 5, "nullable": True},
    "topics": {"type": "array", "items": TEXT, "maxItems": 3, LIST_TYPE: "set"},
    "rules": {"type": "array", "items": {"type": "object", "properties": {"type": TEXT}}},
    "labels": {"type": "object", "additionalProperties": TEXT},
    "free": {"type": "object", "x-kubernetes-preserve-unknown-fields": True, "properties": {}},
}
SCHEMA = {"type": "object", "required": ["name"], "properties": FIELDS}
COLUMN = {"name": "Name", "type": "string", "jsonPath": ".name"}
VERSION = {
    "name": "v1",
    "served": True,
    "subresources": {"status": {}},
    "additionalPrinterColumns": [COLUMN],
    "schema": {"openAPIV3Schema": SCHEMA},
}
NAMES = {"kind": "Thing", "plural": "things", "shortNames": ["th"], "categories": ["github"]}
CRD = {"group": "example.com", "scope": "Namespaced", "names": NAMES, "versions": [VERSION]}
COLUMNS = "versions/0/additionalPrinterColumns"
GONE = object()


def edited(document, path, value):
    """A copy with the value at `a/0/b` replaced."""
    # Through text, as a deep copy would keep the parts that several fields share.
    result = holder = json.loads(json.dumps(document))
    *parents, last = (int(key) if key.isdecimal() else key for key in path.split("/"))
    for key in parents:
        holder = holder[key]
    if value is GONE:
        del holder[last]
    else:
        holder[last] = value
    return result


def schema_breaks(path, value):
    """A path that begins with a slash is in the root, and any other in its properties."""
    where = path.removeprefix("/") if path.startswith("/") else f"properties/{path}"
    return field_breaks(flattened(SCHEMA), flattened(edited(SCHEMA, where, value)))


def definition_breaks(path, value):
    return crd_breaks(summary([{"spec": CRD}]), summary([{"spec": edited(CRD, path, value)}]))


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("note/description", "New words."),
        ("added", TEXT | {"pattern": "^b", RULES: [{"rule": "b"}]}),
        ("added", {"type": "object", "required": ["a"], "properties": {"a": {"default": 1}}}),
        ("policy/enum", ["Archive", "Delete", "Orphan"]),
        ("policy/enum", GONE),
        ("name/minLength", 0),
        ("name/maxLength", 10),
        ("name/pattern", GONE),
        (f"name/{RULES}", GONE),
        (f"name/{RULES}", [{"rule": "a", "message": "New words."}]),
        (f"name/{RULES}", [{"rule": "b || a"}]),
        (f"/{RULES}", [{"rule": "!has(self.added) || self.count > 1"}]),
        (f"/{RULES}", [{"rule": "has(self.name) || has(self.added)"}]),
        ("/required", GONE),
        ("note/type", ["string", "null"]),
        ("note/nullable", True),
    ],
)
def test_a_schema_may_grow_and_relax(path, value):
    assert schema_breaks(path, value) == []


@pytest.mark.parametrize(
    ("path", "value", "complaint"),
    [
        ("note", GONE, "$.note is gone"),
        ("rules/items/properties/type", GONE, "$.rules[].type is gone"),
        ("note/type", "integer", "$.note: type"),
        ("note/type", GONE, "$.note: type"),
        ("note/type", ["integer", "null"], "$.note: type"),
        ("topics/items/type", "integer", "$.topics[]: type"),
        ("labels/additionalProperties/maxLength", 3, "$.labels.*: maxLength"),
        ("policy/default", "Delete", "$.policy: default"),
        ("policy/default", GONE, "$.policy: default"),
        ("note/default", "", "$.note: default"),
        ("added", {"type": "boolean", "default": False}, "$.added: a new default"),
        ("rules/items/properties/added", {"default": 1}, "$.rules[].added: a new default"),
        ("policy/enum", ["Orphan"], "$.policy: enum"),
        ("note/enum", ["a"], "$.note: enum"),
        ("/required", ["name", "note"], "$: required"),
        ("rules/items/required", ["type"], "$.rules[]: required"),
        ("name/minLength", 2, "$.name: minLength"),
        ("name/maxLength", 8, "$.name: maxLength"),
        ("note/maxLength", 1000, "$.note: maxLength"),
        ("count/minimum", 2, "$.count: minimum"),
        ("count/maximum", 4, "$.count: maximum"),
        ("count/exclusiveMaximum", True, "$.count: exclusiveMaximum"),
        ("count/nullable", GONE, "$.count: nullable"),
        ("topics/maxItems", 2, "$.topics: maxItems"),
        ("name/pattern", "^ab", "$.name: pattern"),
        ("note/format", "date-time", "$.note: format"),
        (f"topics/{LIST_TYPE}", GONE, f"$.topics: {LIST_TYPE}"),
        (f"rules/{LIST_TYPE}", "map", f"$.rules: {LIST_TYPE}"),
        (f"note/{RULES}", [{"rule": "self == oldSelf"}], "$.note: has the new rule"),
        (f"name/{RULES}", [{"rule": "b && a"}], "$.name: has the new rule"),
        (f"name/{RULES}", [{"rule": "b || a && c"}], "$.name: has the new rule"),
        (f"name/{RULES}", [{"rule": "b ? c : d || a"}], "$.name: has the new rule"),
        (f"note/{RULES}", [{"rule": "b || a"}], "$.note: has the new rule"),
        (f"/{RULES}", [{"rule": "has(self.added)"}], "$: has the new rule"),
        (f"/{RULES}", [{"rule": "has(self.note) || has(self.added)"}], "$: has the new rule"),
        (f"/{RULES}", [{"rule": "!has(self.note) || self.count > 1"}], "$: has the new rule"),
        (f"/{RULES}", [{"rule": "!has(self.added) || a ? b : c"}], "$: has the new rule"),
        ("free/x-kubernetes-preserve-unknown-fields", GONE, "$.free: x-kubernetes-preserve"),
        ("free/properties/added", TEXT, "$.free.added: could hold anything"),
        ("/additionalProperties", False, "$: additionalProperties"),
    ],
)
def test_a_schema_may_not_lose_or_tighten_anything(path, value, complaint):
    [found] = schema_breaks(path, value)

    assert found.startswith(complaint)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("names/shortNames", ["t", "th"]),
        ("names/categories", ["all", "github"]),
        ("versions", [VERSION | {"name": "v2"}, VERSION]),
        (COLUMNS, [{"name": "A", "type": "date", "jsonPath": ".a"}, COLUMN]),
    ],
)
def test_a_definition_may_grow(path, value):
    assert definition_breaks(path, value) == []


@pytest.mark.parametrize(
    ("path", "value", "complaint"),
    [
        ("names/kind", "Other", "/Thing is gone"),
        ("names/plural", "thingies", "plural was"),
        ("names/shortNames", ["t"], "shortNames has lost th"),
        ("names/categories", GONE, "categories has lost github"),
        ("group", "example.org", "group was"),
        ("scope", "Cluster", "scope was"),
        ("versions/0/name", "v2", "v1 is gone"),
        ("versions/0/served", False, "served was"),
        ("versions/0/subresources", GONE, "has lost status"),
        (COLUMNS, [], "columns/Name is gone"),
        (f"{COLUMNS}/0/jsonPath", ".other", "columns/Name/1 was"),
        (f"{COLUMNS}/0/priority", 1, "columns/Name/2 was"),
        ("versions/0/schema/openAPIV3Schema/properties/note", GONE, "Thing $.note is gone"),
    ],
)
def test_a_definition_may_not_lose_anything(path, value, complaint):
    [found] = definition_breaks(path, value)

    assert complaint in found


@pytest.mark.parametrize(
    ("released", "current", "found"),
    [
        ({"a": [{"b": 1}]}, {"a": [{"b": 1, "c": 2}], "d": 3}, []),
        (["a"], {"a", "b"}, []),
        ({"a": None}, {}, ["/a is gone"]),
        ({"a": [{"b": 1}]}, {"a": [{"b": 2}]}, ["/a/0/b was 1 and is 2"]),
        ({"a": 0}, {"a": False}, ["/a was 0 and is False"]),
        ({"a": {}}, {"a": []}, ["/a was {} and is []"]),
        ({"a": [1]}, {"a": [1, 2]}, ["/a was [1] and is [1, 2]"]),
        ({"a": ["x", "y"]}, {"a": {"y"}}, ["/a has lost x"]),
    ],
)
def test_only_mappings_and_sets_may_grow(released, current, found):
    assert breaks(released, current) == found


def test_a_deletion_is_told_by_the_outermost_thing_that_went_and_by_what_changed():
    before = {"/a": {}, "/a/id": 1, "/b": {}, "/b/archived": False, "/b/id": 2}
    after = {"/b": {}, "/b/archived": True, "/b/id": 2}

    assert differences(before, after) == {"/a": "gone", "/b/archived": True}
