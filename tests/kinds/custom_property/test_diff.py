import pytest
from msgspec.structs import replace

from controller.kinds.custom_property.in_use import InUse
from controller.kinds.custom_property.kind import KIND, Observed
from controller.kinds.shared.properties.definitions import Definition
from tests.kinds.tables import IN_ORGANIZATION, Table, rows

TABLE = Table(KIND, IN_ORGANIZATION, name="tier", valueType="single_select")
PATH = "/orgs/acme/properties/schema/Tier"
BODY = {
    "value_type": "single_select",
    "required": True,
    "default_value": "b",
    "description": "Kept",
    "allowed_values": ["a", "b"],
    "values_editable_by": "org_and_repo_actors",
    "require_explicit_values": True,
}
HELD = Definition("Tier", **BODY | {"allowed_values": ("a", "b")})
ENTERPRISE = replace(HELD, source_type="enterprise")


def put(**changed):
    return [(f"PUT {PATH}", {k: it for k, it in (BODY | changed).items() if it is not None})]


@rows(
    "held, spec, expected",
    {
        "nothing else is declared": (HELD, {}, []),
        "the rest is carried over": (HELD, {"description": "New"}, put(description="New")),
        "an empty description clears it": (HELD, {"description": ""}, put(description=None)),
        "order counts": (HELD, {"allowedValues": ["b", "a"]}, put(allowed_values=["b", "a"])),
        "an undeclared default goes with required": (
            HELD,
            {"required": False},
            put(required=False, default_value=None),
        ),
        "a field that the host lacks is not sent": (
            replace(HELD, require_explicit_values=None),
            {"defaultValue": "a"},
            put(default_value="a", require_explicit_values=None),
        ),
        "another type": (HELD, {"valueType": "string"}, "ChangeRefused"),
        "the default would not be allowed": (HELD, {"allowedValues": ["a"]}, "InvalidDesiredState"),
        "required loses its default": (HELD, {"defaultValue": ""}, "InvalidDesiredState"),
        "a new choice of nothing": (None, {}, "InvalidDesiredState"),
        "the enterprise's matches": (ENTERPRISE, {"required": True}, []),
        "the enterprise's differs": (ENTERPRISE, {"description": "New"}, "ChangeRefused"),
        "a default of many is a set": (
            replace(HELD, value_type="multi_select", default_value=("b", "a")),
            {"valueType": "multi_select", "defaultValue": ["a", "b"]},
            [],
        ),
    },
)
def test_diff(held, spec, expected):
    assert TABLE.diff(Observed(held), spec=spec) == expected


@rows(
    "allowed, expected",
    {
        "nothing else to do": (["b"], []),
        "a new value comes first": (["b", "c"], put(allowed_values=["b", "c", "a"])),
    },
)
def test_a_value_in_use_stays_allowed(allowed, expected):
    observed = Observed(HELD, InUse(("a",), ("api",), passing=False))

    assert TABLE.diff(observed, spec={"allowedValues": allowed}) == expected


@rows(
    "held, expected",
    {
        "its own": (HELD, [(f"DELETE {PATH}", None)]),
        "the enterprise's": (ENTERPRISE, []),
        "gone already": (None, []),
    },
)
def test_deletion(held, expected):
    assert TABLE.delete(Observed(held)) == expected


@pytest.mark.parametrize(
    ("spec", "field"),
    [
        ({"name": "a/b"}, "name"),
        ({"name": ".."}, "name"),
        ({"allowedValues": ['say "hi"']}, "allowedValues"),
        ({"allowedValues": ["é"]}, "allowedValues"),
        ({"valueType": "string", "allowedValues": ["a"]}, "allowedValues"),
        ({"allowedValues": ["a"], "defaultValue": "b"}, "defaultValue"),
        ({"defaultValue": ["a"]}, "defaultValue"),
        ({"valueType": "true_false", "defaultValue": "yes"}, "defaultValue"),
    ],
)
def test_a_mistake_names_its_field(spec, field):
    assert TABLE.spec(spec).problem().startswith(f"spec.{field}: ")


@pytest.mark.parametrize(("value", "advised"), [("true", True), ("5", True), ("{}", False)])
def test_a_value_that_the_api_server_lets_through_unquoted_gets_advice(value, advised):
    spec = f'{{"name": "pci", "valueType": "true_false", "defaultValue": {value}}}'

    error = KIND.model.decode(
        f'{{"metadata": {{"name": "pci"}}, "spec": {spec}}}'.encode()
    ).spec.error

    assert error.startswith("spec.defaultValue: ")
    assert error.endswith("put the value in quotes") is advised
