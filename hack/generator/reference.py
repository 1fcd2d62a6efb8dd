"""Fills in the tables that the docs take from the code.

A page asks for one with `<!-- generated: NAME -->`, and it runs to `<!-- end -->`.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from controller.api.base import ManagedStatus
from controller.api.schema import Schema, schema_of
from controller.cli.crds import definitions
from controller.cli.flags import OPTIONS
from generator import permissions

_BLOCK = re.compile(r"(<!-- generated: ([^>]+?) -->\n).*?(<!-- end -->)", re.DOTALL)
# A policy's settings are a repository's.
_DESCRIBED_ELSEWHERE = ("defaults", "enforced")
_LIMITS = {"maxItems": "at most {} entries", "maxLength": "at most {} characters"}


def generate(root: Path, generated: Mapping[str, str]) -> dict[str, str]:
    tables = _tables()

    def fill(block: re.Match[str]) -> str:
        if block[2] not in tables:
            raise SystemExit(f"no table is called {block[2]!r}; there are: {', '.join(tables)}")
        return block[1] + tables[block[2]] + block[3]

    pages = {path: path.read_text(encoding="utf-8") for path in root.glob("docs/**/*.md")}
    return {
        path.relative_to(root).as_posix(): _BLOCK.sub(fill, text)
        for path, text in pages.items()
        if _BLOCK.search(text)
    }


def _tables() -> dict[str, str]:
    common = schema_of(ManagedStatus)
    tables = {"flags": _flags(), "common status": _status_table(common, ())}
    for name, needs in (
        ("permissions", permissions.permissions()),
        ("collection permissions", permissions.collections()),
        ("plan features", permissions.features()),
        ("event permissions", permissions.events()),
    ):
        tables[name] = _table(next(needs), needs)
    for crd in definitions():
        kind = crd["spec"]["names"]["kind"]
        parts = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]
        rows = (
            (f"`{name}`", _type(field), _rules(field, required), field["description"])
            for name, field, required in _fields(parts["spec"])
        )
        tables[f"{kind} spec"] = _table(("Field", "Type", "Rules", "Meaning"), rows)
        tables[f"{kind} status"] = _status_table(parts["status"], tuple(common["properties"]))
    return tables


def _status_table(schema: Schema, without: tuple[str, ...]) -> str:
    rows = (
        (f"`{name}`", _type(field), field["description"])
        for name, field in schema["properties"].items()
        if name not in without
    )
    return _table(("Field", "Type", "Meaning"), rows)


def _flags() -> str:
    rows = (
        (f"`{option.opts[0]}`", _default(option.default), option.help or "")
        for option in OPTIONS
        if not option.hidden
    )
    return _table(("Flag", "Default", "Meaning"), rows)


def _default(value: Any) -> str:
    if value is None or value == "":
        return ""
    return f"`{str(value).lower() if isinstance(value, bool) else value}`"


def _fields(schema: Schema, prefix: str = "") -> Iterator[tuple[str, Schema, bool]]:
    required = schema.get("required", ())
    last = ("deletionPolicy", "managementPolicy", "suspended")
    names = sorted(schema.get("properties", {}), key=lambda n: (n not in required, n in last))
    for name in names:
        field = schema["properties"][name]
        yield prefix + name, field, name in required
        if prefix + name not in _DESCRIBED_ELSEWHERE:
            yield from _fields(field, f"{prefix}{name}.")
        yield from _fields(field.get("items", {}), f"{prefix}{name}[].")


def _type(field: Schema) -> str:
    if "enum" in field:
        return ", ".join(f"`{value}`" for value in field["enum"])
    if field.get("type") == "array":
        return f"list of {_type(field['items'])}"
    return str(field.get("type", "any"))


def _rules(field: Schema, required: bool) -> str:
    rules = ["required"] if required else []
    if "default" in field:
        rules.append(f"default {_default(field['default'])}")
    rules += [text.format(field[name]) for name, text in _LIMITS.items() if name in field]
    for validation in field.get("x-kubernetes-validations", ()):
        rules.append("fixed" if validation["rule"] == "self == oldSelf" else validation["message"])
    return "; ".join(rules)


def _table(header: tuple[str, ...], rows: Iterator[tuple[str, ...]]) -> str:
    lines = [header, tuple("---" for _ in header), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
