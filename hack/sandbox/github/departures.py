"""Where GitHub's answers break its own description. These follow the check against that."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from sandbox.github.call import Answer
from sandbox.github.settings import Settings


def applied(answer: Answer, settings: Settings) -> Answer:
    body = answer.body
    if not isinstance(body, dict):
        return answer
    if settings.numbers_as_text and "rules" in body:
        body = body | {"rules": _as_text(body["rules"], settings.numbers_as_text)}
    if "protection_rules" in body or "environments" in body:
        body = _with_business_teams(body)
    return answer if body is answer.body else replace(answer, body=body)


def _as_text(value: Any, names: Collection[str], name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _as_text(each, names, key) for key, each in value.items()}
    if isinstance(value, list):
        return [_as_text(each, names, name) for each in value]
    return str(value) if name in names and type(value) in (int, float) else value


def _with_business_teams(value: Any) -> Any:
    if isinstance(value, list):
        return [_with_business_teams(each) for each in value]
    if not isinstance(value, dict):
        return value
    if value.get("reviewer", {}).get("type") == "enterprise":
        return value | {"type": "BusinessTeam"}
    return {key: _with_business_teams(each) for key, each in value.items()}
