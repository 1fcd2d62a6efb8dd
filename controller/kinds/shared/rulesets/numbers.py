"""GitHub reads some numbers in a rule out as text, and takes them only as numbers."""

import re
from typing import Any

from controller.kinds.shared.rulesets.described import RULES
from controller.kinds.shared.rulesets.shape import Shape

_NUMBER = re.compile(r"-?[0-9]{1,19}(\.[0-9]{1,19})?")


def spells(text: Any, number: Any) -> bool:
    return isinstance(text, str) and type(number) in (int, float) and _read(text) == number


def restored(rule_type: str, parameters: dict[str, Any] | None) -> dict[str, Any]:
    """What GitHub has read out, with a number wherever its description has one."""
    result: dict[str, Any] = _restored(parameters or {}, RULES.get(rule_type))
    return result


def _restored(value: Any, shape: Shape | None) -> Any:
    if shape is None:
        return value
    if isinstance(value, dict):
        return {name: _restored(each, shape.properties.get(name)) for name, each in value.items()}
    if isinstance(value, list):
        return [_restored(each, shape.items) for each in value]
    return _read(value) if isinstance(value, str) and shape.type in ("integer", "number") else value


def _read(text: str) -> int | float | str:
    if not _NUMBER.fullmatch(text):
        return text
    return float(text) if "." in text else int(text)
