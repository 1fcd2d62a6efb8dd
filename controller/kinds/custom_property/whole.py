"""Works out the whole definition that a spec asks for: what it declares, over what GitHub has."""

from typing import Any, TypeVar

from msgspec.structs import replace

from controller.kinds.custom_property.model import PropertySpec
from controller.kinds.shared.properties.definitions import SELECTS, Definition
from controller.kinds.shared.properties.matching import objection
from controller.lifecycle.change import Difference

T = TypeVar("T")


def wanted(spec: PropertySpec, held: Definition | None) -> Definition:
    old = held or Definition(spec.name, spec.value_type)
    # GitHub may refuse a default that is not required, so one that nobody declares goes with that.
    lapses = old.required and spec.required is False
    default = _either(spec.default_value, None if lapses else old.default_value)
    return replace(
        old,
        required=_either(spec.required, old.required),
        default_value=old.as_written(default),
        description=_either(spec.description, old.description) or None,
        allowed_values=_either(spec.allowed_values, old.allowed_values) or None,
        values_editable_by=_either(spec.values_editable_by, old.editors),
        require_explicit_values=_either(spec.require_explicit_values, old.require_explicit_values),
    )


def _either(declared: T | None, held: T) -> T:
    return held if declared is None else declared


def mistake_in(whole: Definition) -> str | None:
    """What GitHub would refuse, and the spec alone does not show."""
    if whole.value_type in SELECTS and not whole.allowed_values:
        return f"spec.allowedValues: a new {whole.value_type} needs them"
    if whole.required and not whole.default_value:
        return "spec.defaultValue: a required property needs one"
    why = objection(whole, whole.default_value)
    return why and f"spec.defaultValue: {why}"


def warning_about(held: Definition | None, new: Definition) -> str:
    """GitHub does not say whether it takes such a default. One that it holds already is fine."""
    doubtful = new.default_value and not new.required
    if not doubtful or (held and held.default_value and not held.required):
        return ""
    return "spec.defaultValue: is for a property with `required: true`, and GitHub may refuse it"


def differences(old: Definition | None, new: Definition) -> tuple[Difference, ...]:
    """Of a new property, the fields that say anything."""
    before = _fields(old) if old else {}
    return tuple(
        Difference(name, before.get(name), value)
        for name, value in _fields(new).items()
        if (value != before[name] if old else value)
    )


def _fields(whole: Definition) -> dict[str, Any]:
    return {
        "valueType": whole.value_type,
        "required": whole.required,
        "defaultValue": whole.as_written(whole.default_value) or "",
        "description": whole.description or "",
        "allowedValues": whole.allowed_values or (),
        "valuesEditableBy": whole.editors,
        "requireExplicitValues": bool(whole.require_explicit_values),
    }
