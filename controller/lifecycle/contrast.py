"""Finds the places where two values differ, so that shortening them never hides the difference.

Values are as JSON has them. The order of a list is taken to mean nothing.
"""

import json
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

import msgspec

# Characters kept on each side of a difference in a text.
CONTEXT = 20
# Matching takes quadratic time. Beyond this many words, all that differs counts as one place.
MAX_WORDS = 4000
GAP = "..."


class Replaced(NamedTuple):
    """One value gives way to another. `path` leads to it from the outermost, as `.name`."""

    path: str
    old: Any
    new: Any


class Items(NamedTuple):
    """What leaves one list, and what joins it."""

    path: str
    gone: list[Any]
    come: list[Any]


def encoded(value: Any) -> str:
    return msgspec.json.encode(value, order="sorted").decode()


def escaped(text: str) -> str:
    """The text with an escape for each character that cannot be printed."""
    if text.isprintable():
        return text
    escapes = (c if c.isprintable() else json.dumps(c).strip('"') for c in text)
    return "".join(escapes).replace("\x7f", "\\u007f")


def shown(value: Any, limit: int = 80) -> str:
    """A value as short, printable JSON."""
    return excerpt(escaped(encoded(value)), "", limit)


def without(items: Sequence[Any] | None, others: Sequence[Any] | None) -> list[Any]:
    """The items that are not among the others."""
    known = set(map(encoded, others or ()))
    return [each for each in items or () if encoded(each) not in known]


def contrasts(old: Any, new: Any, path: str = "") -> Iterator[Replaced | Items]:
    """Each innermost place where the two differ."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            if encoded(old.get(name)) != encoded(new.get(name)):
                yield from contrasts(old.get(name), new.get(name), f"{path}.{name}")
    elif is_list(old) and is_list(new) and (without(old, new) or without(new, old)):
        yield from _in_lists(without(old, new), without(new, old), path)
    else:
        yield Replaced(path, old, new)


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple)


def _in_lists(gone: list[Any], come: list[Any], path: str) -> Iterator[Replaced | Items]:
    """An item that differs only in a list of its own counts as edited, and is looked into."""
    newcomers = {key: index for index, item in enumerate(come) for key in _identities(item)}
    edited: dict[int, tuple[Any, str]] = {}
    left = []
    for item in gone:
        keys = (it for it in _identities(item) if it in newcomers and newcomers[it] not in edited)
        if key := next(keys, None):
            edited[newcomers[key]] = item, key[1]
        else:
            left.append(item)
    added = [item for index, item in enumerate(come) if index not in edited]
    if left or added:
        yield Items(path, left, added)
    for index, (item, rest) in edited.items():
        yield from contrasts(item, come[index], f"{path}[{rest}]")


def _identities(item: Any) -> Iterator[tuple[str, str]]:
    """For each list in a mapping: its name, and all of the mapping but that list."""
    for name, value in item.items() if isinstance(item, dict) else ():
        if is_list(value):
            yield name, encoded({key: each for key, each in item.items() if key != name})


def passages(old: str, new: str) -> list[tuple[slice, slice]]:
    """Where two texts differ: for each place, its extent in both, with some context."""
    start, end = _common_ends(old, new)
    words = [re.findall(r"\w+\W*|\W+", text[start : len(text) - end]) for text in (old, new)]
    if max(map(len, words)) > MAX_WORDS:
        words = [["".join(each)] for each in words]
    found: list[tuple[slice, slice]] = []
    at_old = at_new = start
    for tag, i, j, k, m in SequenceMatcher(None, words[0], words[1]).get_opcodes():
        gone, come = "".join(words[0][i:j]), "".join(words[1][k:m])
        if tag != "equal":
            head, tail = _common_ends(gone, come)
            here = _around(at_old + head, at_old + len(gone) - tail)
            there = _around(at_new + head, at_new + len(come) - tail)
            if found and here.start <= found[-1][0].stop:
                earlier = found.pop()
                here, there = (
                    slice(earlier[0].start, here.stop),
                    slice(earlier[1].start, there.stop),
                )
            found.append((here, there))
        at_old, at_new = at_old + len(gone), at_new + len(come)
    return found


def _around(start: int, stop: int) -> slice:
    return slice(max(start - CONTEXT, 0), stop + CONTEXT)


def _common_ends(one: str, other: str) -> tuple[int, int]:
    """How many characters the two share at their start, and how many more at their end."""
    start = common_start(one, other)
    return start, common_start(one[start:][::-1], other[start:][::-1])


def common_start(one: str, other: str) -> int:
    """How many characters the two share at their start."""
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def excerpt(text: str, other: str, limit: int) -> str:
    """At most `limit` characters of `text`, with the first place where `other` differs."""
    if len(text) <= limit:
        return text
    start = common_start(text, other)
    if start > limit - CONTEXT:
        text = GAP + text[start - CONTEXT :]
    return text if len(text) <= limit else text[: limit - len(GAP)] + GAP


def briefly(old: Any, new: Any, limit: int) -> tuple[str, str]:
    """Both as printable JSON. If one is too long, `...` stands for what they have in common."""
    one, other = escaped(encoded(old)), escaped(encoded(new))
    if max(len(one), len(other)) <= limit:
        return one, other
    if old is None:
        return one, excerpt(other, "", limit)
    one, other = escaped(_own_part(old, new)), escaped(_own_part(new, old))
    return excerpt(one, other, limit), excerpt(other, one, limit)


def _own_part(value: Any, other: Any) -> str:
    """`value` as JSON, without the entries and items that `other` has too."""
    if isinstance(value, dict) and isinstance(other, dict):
        names = (name for name in sorted(value) if encoded(value[name]) != encoded(other.get(name)))
        parts = [f"{encoded(name)}:{_own_part(value[name], other.get(name))}" for name in names]
        brackets = "{}"
    elif is_list(value) and is_list(other) and (without(value, other) or without(other, value)):
        parts, brackets = [*map(encoded, without(value, other))], "[]"
    else:
        return encoded(value)
    return brackets[0] + ",".join(parts + [GAP] * (len(parts) < len(value))) + brackets[1]
