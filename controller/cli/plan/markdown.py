"""A report as one comment on a pull request.

When it is too long, dangerous changes take the room first. Changes are packed, then lose their
values, and only then their names. A policy's change loses names first. Each sort of change has a
fair share of the room, so thousands of one sort never push out the only one of another.

Every line is inside a fence that it cannot close, since it begins with a mark or an indent.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from controller.cli.plan.groups import Group, without_values
from controller.cli.plan.lines import Line, counted
from controller.cli.plan.report import Report
from controller.cli.plan.sections import Rank, Section, headline, sections

# GitHub refuses a comment of over 65,536 characters. The rest is for headings, and for what a
# workflow adds. Bytes are counted, which are never fewer.
MAX_MARKDOWN = 60_000
FEWEST_NAMES = 3

_CUT = Line("    ... and more, for which there is no room")


class _Part(NamedTuple):
    """What gets one share of the room: one sort of change, or the remarks of one section."""

    title: str
    changes: Sequence[Group]
    # All of it, packed.
    lines: list[Line]


class _Fitted(NamedTuple):
    lines: list[Line]
    left_out: int = 0


def as_markdown(report: Report) -> str:
    ranked = sorted(sections(report), key=lambda section: section.rank)
    fitted = _fitted(ranked)
    title = headline(report)
    if any(fitted[each.title].left_out for each in ranked if each.rank is Rank.DANGEROUS):
        title = f"INCOMPLETE: the dangerous changes do not all fit in this comment. {title}"
    blocks = [f"### {title}"]
    for name, (lines, _) in fitted.items():
        if body := "\n".join(map(_rendered, lines)):
            blocks.append(f"**{name}**\n\n```diff\n{body}\n```")
    if left_out := sum(each.left_out for each in fitted.values()):
        verb = "does" if left_out == 1 else "do"
        more = counted(left_out, "more line")
        blocks.append(f"**{more} {verb} not fit in a comment.** Use `-o text`.")
    return "\n\n".join(blocks)


def _fitted(ranked: Sequence[Section]) -> dict[str, _Fitted]:
    result = {each.title: _Fitted(each.lines()) for each in ranked}
    sizes = {title: _size(each.lines) for title, each in result.items()}
    if sum(sizes.values()) <= MAX_MARKDOWN:
        return result
    room = MAX_MARKDOWN
    for rank in Rank:
        peers = [each for each in ranked if each.rank is rank]
        # What takes little of the room need not be packed for the sake of the rest.
        if sum(sizes[each.title] for each in peers) > room // 4:
            result |= _shared_out(peers, room)
        room -= sum(_size(result[each.title].lines) for each in peers)
    return result


def _shared_out(peers: Sequence[Section], room: int) -> dict[str, _Fitted]:
    """Gives each part an equal share, and passes what a small one leaves on to the larger."""
    parts = [part for section in peers for part in _parts(section)]
    fitted: dict[int, _Fitted] = {}
    for index in sorted(range(len(parts)), key=lambda index: _size(parts[index].lines)):
        fitted[index] = _fit(parts[index], room // (len(parts) - len(fitted)))
        room -= _size(fitted[index].lines)
    result = {section.title: _Fitted([]) for section in peers}
    for index, part in enumerate(parts):
        (lines, left_out), own = result[part.title], fitted[index]
        result[part.title] = _Fitted(lines + own.lines, left_out + own.left_out)
    return result


def _parts(section: Section) -> Iterator[_Part]:
    sorts: dict[Hashable, list[Group]] = defaultdict(list)
    for group in section.changes:
        sorts[group.pattern.kind, group.pattern.verb, group.pattern.dangers].append(group)
    for changes in sorts.values():
        yield _Part(section.title, changes, _packed(changes))
    if section.remarks:
        shortest_first = sorted(section.remarks, key=len)
        yield _Part(section.title, (), [line for each in shortest_first for line in each])


def _fit(part: _Part, room: int) -> _Fitted:
    if _size(part.lines) <= room:
        return _Fitted(part.lines)
    if not part.changes:
        return _cut(part.lines, room)
    shortened = _with_fewer_names(part.changes, room)
    lines, left_out = _with_fewer_values(shortened, room)
    return _Fitted(lines, left_out + len(part.lines) - len(_packed(shortened)))


def _with_fewer_names(changes: Sequence[Group], room: int) -> list[Group]:
    """What a policy changes, and how far that reaches, says more than the last of the names."""

    def naming(most: int) -> list[Group]:
        return [replace(it, most_names=most) if it.pattern.cause else it for it in changes]

    longest = max((len(it.targets) for it in changes if it.pattern.cause), default=0)
    counts = range(FEWEST_NAMES, longest)
    too_many = bisect_left(counts, True, key=lambda most: _size(_packed(naming(most))) > room)
    return naming(FEWEST_NAMES + max(too_many - 1, 0))


def _with_fewer_values(given: Sequence[Group], room: int) -> _Fitted:
    if _size(whole := _packed(given)) <= room:
        return _Fitted(whole)
    # Values are kept for as many changes as leave room to name the rest, the cheapest first.
    changes = sorted(given, key=lambda it: _size(it.pattern.values) / len(it.targets))

    def keeping(number: int) -> list[Line]:
        rest = sorted(without_values(changes[number:]), key=lambda group: len(group.targets))
        return _packed([*changes[:number], *rest])

    too_many = bisect_left(range(len(changes)), True, key=lambda n: _size(keeping(n)) > room)
    kept = max(too_many - 1, 0)
    lines, left_out = _cut(keeping(kept), room)
    return _Fitted(lines, left_out + sum(len(each.pattern.values) for each in changes[kept:]))


def _cut(lines: list[Line], room: int) -> _Fitted:
    if _size(lines) <= room:
        return _Fitted(lines)
    ends = list(accumulate(_size([line]) for line in lines))
    kept = lines[: bisect_right(ends, room - _size([_CUT]))]
    return _Fitted([*kept, _CUT] if kept else [], len(lines) - len(kept))


def _packed(changes: Iterable[Group]) -> list[Line]:
    return [line for group in changes for line in group.packed()]


def _size(lines: Iterable[Line]) -> int:
    return sum(len(_rendered(line).encode()) + 1 for line in lines)


def _rendered(line: Line) -> str:
    # `!` is how the diff syntax marks a line that has changed.
    text = "".join(line.printed)
    return "!" + text[1:] if text.startswith("~") else text
