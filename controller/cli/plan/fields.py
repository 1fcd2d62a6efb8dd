"""Shows how one field changes: what goes from a list and what comes, and where a text differs."""

import json
from collections.abc import Iterator
from typing import Any

from controller.cli.plan.lines import Line, counted
from controller.lifecycle.change import Danger, Difference, Risk
from controller.lifecycle.contrast import (
    GAP,
    Items,
    Replaced,
    common_start,
    contrasts,
    excerpt,
    is_list,
    passages,
)

# A variable can hold 48 KB. Neither a dangerous value nor the JSON output is ever shortened.
MAX_VALUE = 500
# Up to this length, two values are easy to compare by eye.
SHORT = 100
MAX_PASSAGES = 10

_VERBS = {
    Danger.REMOVAL: ("removes", "may remove"),
    Danger.EXPOSURE: ("exposes", "may expose"),
    Danger.ADMIN: ("grants admin", "may grant admin"),
    Danger.WEAKENING: ("weakens", "may weaken"),
}


def said(risks: tuple[Risk, ...]) -> str:
    """The risks in words: `[exposes: anyone can read it]`."""
    each = (f"[{_VERBS[it.danger][not it.certain]}: {it.why}]" for it in risks if it.why)
    return " ".join(each)


def field_lines(difference: Difference) -> list[Line]:
    whole = bool(difference.risks)
    first, *rest = (Line(f"    {text}", whole=whole) for text in _texts(difference, whole=whole))
    return [first._replace(aside=said(difference.risks)), *rest]


def _texts(difference: Difference, *, whole: bool) -> Iterator[str]:
    field = difference.field
    if difference.unknown or difference.hidden:
        yield f"{field}: {'(unknown)' if difference.unknown else '(hidden)'}"
        return
    found = [*contrasts(difference.old, difference.result, field)]
    for each in found or [Replaced(field, difference.old, difference.new)]:
        if isinstance(each, Items):
            yield from _items(each, whole=whole, was_empty=not difference.old)
        else:
            yield from _replaced(each, whole=whole)


def _items(items: Items, *, whole: bool, was_empty: bool = False) -> Iterator[str]:
    if was_empty and len(_json(items.come)) <= SHORT:
        yield f"{items.path}: [] -> {_json(items.come)}"
        return
    yield f"{items.path}:"
    gone, come = [*map(_json, items.gone)], [*map(_json, items.come)]
    for mark, texts, others in (("-", gone, come), ("+", come, gone)):
        for text in texts:
            yield f"  {mark} {text if whole or len(text) <= MAX_VALUE else _beside(text, others)}"


def _beside(text: str, others: list[str]) -> str:
    """The part of a long item that tells it from the most similar one on the other side."""
    closest = max(others, key=lambda other: common_start(text, other), default="")
    return excerpt(text, closest, MAX_VALUE)


def _replaced(replaced: Replaced, *, whole: bool) -> Iterator[str]:
    path, old, new = replaced
    long = max(len(_json(old)), len(_json(new))) > SHORT
    if long and old is None and is_list(new):
        yield from _items(Items(path, [], new), whole=whole)
    elif long and old is None and isinstance(new, dict):
        for name, value in new.items():
            yield from _replaced(Replaced(f"{path}.{name}", None, value), whole=whole)
    elif long and not whole and isinstance(old, str) and isinstance(new, str):
        yield from _passages(path, old, new)
    else:
        sides = (new,) if old is None else (old, new)
        yield f"{path}: " + " -> ".join(it if whole else _cut(it) for it in map(_json, sides))


def _passages(path: str, old: str, new: str) -> Iterator[str]:
    found = passages(old, new)
    for here, there in found[:MAX_PASSAGES]:
        where = f", from character {here.start + 1:,}" if here.start else ""
        yield f"{path}{where}: {_passage(old, here)} -> {_passage(new, there)}"
    if len(found) > MAX_PASSAGES:
        yield f"{path} differs in {counted(len(found) - MAX_PASSAGES, 'more place')}"


def _passage(text: str, part: slice) -> str:
    before, after = GAP if part.start else "", GAP if part.stop < len(text) else ""
    return before + _cut(_json(text[part])) + after


def _cut(text: str) -> str:
    """Keeps both ends, which in a passage are where the differences begin and end."""
    extra, half = len(text) - MAX_VALUE, MAX_VALUE // 2
    if extra <= 0:
        return text
    return f"{text[:half]}{GAP} ({counted(extra, 'more character')}) {GAP}{text[-half:]}"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
