"""Custom properties: what a definition may say, and which values a repository has."""

import re
from typing import Literal

import msgspec

from sandbox.github.errors import ApiError
from sandbox.github.model import Json, Org, Repo

Value = str | list[str]

NAME = re.compile(r"[A-Za-z0-9_$#-]{1,75}")
TEXT = re.compile(r"[ !#-~]{1,75}")
MOST_ALLOWED_VALUES = 200
SELECTS = ("single_select", "multi_select")


class Definition(msgspec.Struct):
    """As it is sent. Whatever a write leaves out falls back to these defaults."""

    value_type: Literal["string", "single_select", "multi_select", "true_false", "url"]
    required: bool = False
    default_value: Value | None = None
    description: str | None = None
    allowed_values: list[str] | None = None
    values_editable_by: Literal["org_actors", "org_and_repo_actors"] | None = None
    require_explicit_values: bool = False


def refused(message: str) -> ApiError:
    return ApiError(422, message)


def stored(name: str, sent: Json, source: str = "organization") -> Json:
    """A definition as it reads back, which is without the fields that are unset."""
    try:
        fields = msgspec.to_builtins(msgspec.convert(sent, Definition))
    except msgspec.ValidationError as error:
        raise refused(f"Invalid request.\n\n{error}") from None
    fields["values_editable_by"] = fields["values_editable_by"] or "org_actors"
    given = {key: value for key, value in fields.items() if value not in (None, "", [])}
    return {"property_name": name, "source_type": source, **given}


def definitions(org: Org) -> dict[str, Json]:
    """The organisation's and its enterprise's, by their exact names."""
    above = org.settings.enterprise_properties.items()
    return org.properties | {name: stored(name, sent, "enterprise") for name, sent in above}


def check_definition(org: Org, new: Json) -> None:
    name, allowed = new["property_name"], new.get("allowed_values", [])
    if not NAME.fullmatch(name):
        raise refused("Property name is invalid")
    if bool(allowed) != (new["value_type"] in SELECTS):
        raise refused("Allowed values are needed for a select property, and for no other")
    distinct = len(set(allowed)) == len(allowed) <= MOST_ALLOWED_VALUES
    if not (distinct and all(map(TEXT.fullmatch, allowed))):
        raise refused("Allowed values are invalid")
    if "default_value" not in new:
        if new["required"]:
            raise refused("Default value must be present")
    elif not new["required"] and org.settings.default_without_required == "refuse":
        raise refused("Default value must be empty")
    elif not fits(new, new["default_value"]):
        raise refused("Default value must be part of the allowed values")


def listed(value: Value | None) -> list[str]:
    return [value] if isinstance(value, str) else value or []


def fits(definition: Json, value: Value) -> bool:
    kind, items = definition["value_type"], listed(value)
    if isinstance(value, list) != (kind == "multi_select") or not all(map(TEXT.fullmatch, items)):
        return False
    if kind == "url":
        return items[0].startswith(("http://", "https://"))
    allowed = ["true", "false"] if kind == "true_false" else definition.get("allowed_values", items)
    return set(items) <= set(allowed)


def values_of(repo: Repo) -> dict[str, Value | None]:
    """A value for every definition. An inherited default looks like the repository's own."""
    return {
        name: repo.custom_properties.get(name, it["default_value"] if it["required"] else None)
        for name, it in definitions(repo.org).items()
    }
