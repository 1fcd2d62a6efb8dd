"""The table of rule types and parameters, from GitHub's OpenAPI description.

The description has 13 MB, and the operator needs a few kilobytes of it.
"""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from generator.crds import HEADER
from sandbox.tools import OPENAPI, description

NAME = "controller/kinds/shared/rulesets/described.py"
_INDENT = "    "
_LIMITS = ("minimum", "maximum")
_KEPT = {"type", "enum", "items", "properties", "required", *_LIMITS}
_DROPPED = {"title", "description", "format"}
_PREAMBLE = f'''\
"""The rule types that GitHub describes, each with its parameters.

Derived from GitHub's OpenAPI description (github/rest-api-description), as published in
{OPENAPI.package}. Copyright GitHub and the Octokit contributors, under the MIT licence.
"""

# fmt: off
from controller.kinds.shared.rulesets.shape import Shape

'''

Json = dict[str, Any]


class _Components(msgspec.Struct):
    schemas: dict[str, msgspec.Raw]


class _Document(msgspec.Struct):
    components: _Components


def generate(root: Path, generated: Mapping[str, str]) -> dict[str, str]:
    document = msgspec.json.decode(description(OPENAPI).read_bytes(), type=_Document)
    schemas = document.components.schemas
    rules, for_organisations = _rules(schemas, "repository-rule"), _rules(schemas, "org-rules")
    lines = ["RULES = {", *_entries(rules, (), _INDENT), "}", ""]
    lines += ["# An organisation's ruleset cannot have these.", "REPOSITORY_ONLY = ("]
    lines += [f'{_INDENT}"{name}",' for name in sorted(rules.keys() - for_organisations.keys())]
    return {NAME: HEADER + _PREAMBLE + "\n".join([*lines, ")", ""])}


def _rules(schemas: Mapping[str, msgspec.Raw], union: str) -> Json:
    """The schema of each rule type's parameters."""
    rules = _resolved(schemas, {"$ref": union})["oneOf"]
    return {
        rule["type"]["enum"][0]: rule.get("parameters", {"type": "object"})
        for rule in (each["properties"] for each in rules)
    }


def _resolved(schemas: Mapping[str, msgspec.Raw], node: Any) -> Any:
    if isinstance(node, list):
        return [_resolved(schemas, each) for each in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        return _resolved(schemas, msgspec.json.decode(schemas[node["$ref"].rpartition("/")[2]]))
    return {key: _resolved(schemas, value) for key, value in node.items()}


def _entries(schemas: Json, required: Any, indent: str) -> Iterator[str]:
    for name, schema in sorted(schemas.items()):
        yield f'{indent}"{name}": {_shape(schema, name in required, indent)},'


def _shape(schema: Json, required: bool, indent: str) -> str:
    if unread := schema.keys() - _KEPT - _DROPPED:
        # Dropping `nullable` or `oneOf` would have the operator refuse what GitHub takes.
        raise NotImplementedError(f"a rule's schema has {sorted(unread)}, which Shape cannot hold")
    parts = [json.dumps(schema["type"]), *(["required=True"] if required else [])]
    parts += [f"{limit}={schema[limit]}" for limit in _LIMITS if limit in schema]
    if values := schema.get("enum"):
        parts.append(f"enum=({', '.join(map(json.dumps, values))}{',' * (len(values) == 1)})")
    if "items" in schema:
        parts.append(f"items={_shape(schema['items'], False, indent)}")
    if "properties" in schema:
        inner = _entries(schema["properties"], schema.get("required", ()), indent + _INDENT)
        parts.append("\n".join(["properties={", *inner, indent + "}"]))
    return f"Shape({', '.join(parts)})"
