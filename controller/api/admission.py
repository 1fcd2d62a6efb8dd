"""Does to a value what the API server does: drops nulls, sets defaults and validates."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from controller.api.fields import UNCHANGED
from controller.api.references import FieldPath as Path
from controller.api.schema import CHOICES, VALIDATIONS, Schema
from controller.api.suggestions import MAX_COMPARED, did_you_mean, suggestion

# In a schema of our own: what a pattern means, in words.
HINT = "hint"

INT64 = range(-(2**63), 2**63)
# How many of one object's faults are named.
MAX_FAULTS = 100

_TYPES = {"object": dict, "array": list, "string": str, "integer": int, "boolean": bool}
_NOUNS = {
    "object": "a mapping",
    "array": "a list",
    "string": "text",
    "integer": "a whole number",
    "boolean": "true or false",
}


class Fault(NamedTuple):
    path: Path
    message: str

    @property
    def field(self) -> str:
        steps = (
            f"[{step}]" if isinstance(step, int) else f".{step[:MAX_COMPARED]}"
            for step in self.path
        )
        return "".join(steps).removeprefix(".")


def admit(value: Any, schema: Schema, path: Path, faults: list[Fault]) -> Any:
    """The value as it would be stored. It means nothing once a fault has been added."""
    if choices := schema.get(CHOICES):
        schema = next((each for each in choices if each["type"] == _type_of(value)), choices[0])
    expected = schema.get("type")
    if expected is None:
        faults += _repeats_within(value, path)
        return value
    if _type_of(value) != expected:
        faults.append(Fault(path, _wrong_type(value, expected)))
        return value
    if expected == "object":
        return _object(value, schema, path, faults)
    faults += (Fault(path, message) for message in _breaches(value, schema))
    if expected != "array":
        return value
    items = [admit(each, schema["items"], (*path, n), faults) for n, each in enumerate(value)]
    faults += _duplicates(items, schema, path)
    return items


def first_of(faults: list[Fault]) -> list[Fault]:
    more = len(faults) - MAX_FAULTS
    return faults if more <= 1 else [*faults[:MAX_FAULTS], Fault((), f"has {more:,} more mistakes")]


def fixed_edits(old: Any, new: Any, schema: Schema, path: Path) -> Iterator[Fault]:
    """The edits of fixed fields. As in the API server, both versions must have the field."""
    if UNCHANGED.schema in schema.get("x-kubernetes-validations", ()) and old != new:
        was = json.dumps(old, ensure_ascii=False)
        yield Fault(path, f"{UNCHANGED.message}, and is {was} in the base; rename the object too")
    for rule in schema.get(VALIDATIONS, ()):
        if rule.allows_edit and not rule.allows_edit(old, new):
            yield Fault(path, f"{rule.message}; rename the object too")
    for name, inner in schema.get("properties", {}).items():
        if name in old and name in new:
            yield from fixed_edits(old[name], new[name], inner, (*path, name))


def _object(value: Any, schema: Schema, path: Path, faults: list[Fault]) -> dict[str, Any]:
    properties, result = schema.get("properties", {}), {}
    faults += _repeats(value, path)
    meant = set()
    for name, given in value.items():
        inner = properties.get(name, schema.get("additionalProperties"))
        if inner is None:
            hint = _hint(name, properties) if len(faults) < MAX_FAULTS else ""
            meant |= {each for each in properties if hint and hint == did_you_mean(each)}
            faults.append(Fault((*path, name), f"unknown field{hint}"))
        elif given is not None:
            result[name] = admit(given, inner, (*path, name), faults)
    defaults = {name: each["default"] for name, each in properties.items() if "default" in each}
    result = defaults | result
    missing = [name for name in schema.get("required", ()) if name not in result]
    # A misspelt field is one mistake, and not a missing field and a broken rule as well.
    faults += (Fault((*path, name), "is required") for name in missing if name not in meant)
    if not (missing or meant):
        rules = schema.get(VALIDATIONS, ())
        faults += (Fault(path, it.message) for it in rules if it.holds and not it.holds(result))
    return result


def _hint(name: str, properties: Schema) -> str:
    return suggestion(name, properties) or _misplaced(name, properties)


def _misplaced(name: str, properties: Schema) -> str:
    homes = (outer for outer, each in properties.items() if name in each.get("properties", ()))
    return next((f"; it belongs under {outer}" for outer in homes), "")


def _type_of(value: Any) -> str | None:
    if isinstance(value, bool):
        return "boolean"
    if isinstance(value, int) and value not in INT64:
        return None
    return next((name for name, kind in _TYPES.items() if isinstance(value, kind)), None)


def _wrong_type(value: Any, expected: str) -> str:
    if expected == "string" and isinstance(value, int | float):
        noun = "true or false" if isinstance(value, bool) else "a number"
        return f"must be text, and YAML reads this as {noun}; put it in quotes"
    actual = "empty" if value is None else _NOUNS.get(_type_of(value) or "", "this number")
    return f"must be {_NOUNS[expected]}, not {actual}"


def _breaches(value: Any, schema: Schema) -> Iterator[str]:
    if "enum" in schema and value not in schema["enum"]:
        yield f"must be one of {', '.join(schema['enum'])}{suggestion(value, schema['enum'])}"
    if isinstance(value, int):
        if value < schema.get("minimum", value):
            yield f"must be at least {schema['minimum']}"
        if value > schema.get("maximum", value):
            yield f"must be at most {schema['maximum']}"
        return
    size, unit = ("Length", "characters") if isinstance(value, str) else ("Items", "entries")
    least, most = schema.get(f"min{size}", 0), schema.get(f"max{size}", len(value))
    if len(value) < least:
        yield "must not be empty" if least == 1 else f"must have at least {least} {unit}"
    elif len(value) > most:
        yield f"must have at most {most} {unit}"
    # In Go, `$` does not match before a last line break.
    elif "pattern" in schema and not re.search(re.sub(r"\$$", r"\\Z", schema["pattern"]), value):
        yield schema.get(HINT) or f"must match {schema['pattern']}"


def _duplicates(items: list[Any], schema: Schema, path: Path) -> Iterator[Fault]:
    if schema.get("x-kubernetes-list-type") not in ("set", "map"):
        return
    keys, seen = schema.get("x-kubernetes-list-map-keys"), set()
    for index, item in enumerate(items):
        identity = repr([item.get(k) for k in keys] if keys and isinstance(item, dict) else item)
        if identity in seen:
            yield Fault((*path, index), "is listed twice")
        seen.add(identity)


def _repeats(value: Any, path: Path) -> Iterator[Fault]:
    """Reports repeated keys. kubectl would silently take the last, and Kustomize refuses."""
    for name, line in getattr(value, "repeats", {}).items():
        yield Fault((*path, name), f"is given twice, first on line {line}")


def _repeats_within(value: Any, path: Path) -> Iterator[Fault]:
    yield from _repeats(value, path)
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _repeats_within(inner, (*path, step))
