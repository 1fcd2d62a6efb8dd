"""Sorts changes into dangerous and others, and shows identical ones once.

A change with both sorts of field is split, so that 700 repositories which go public are one group
even if each also gets a description of its own.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from controller.cli.plan.fields import field_lines, said
from controller.cli.plan.lines import Line
from controller.lifecycle.change import Danger, Risk, Verb
from controller.offline.planning.entries import Entry, Mode, Step

# Of a line that lists names.
WIDTH = 100

_MARKS = {Verb.CREATE: ("+", "green"), Verb.UPDATE: ("~", "yellow"), Verb.DELETE: ("-", "red")}


class Target(NamedTuple):
    subject: str
    # The object that it comes from.
    aside: str


class Pattern(NamedTuple):
    """What identical changes have in common."""

    kind: str
    verb: Verb
    # Each danger, and whether it is certain.
    dangers: tuple[tuple[Danger, bool], ...]
    risks: tuple[Risk, ...]
    values: tuple[Line, ...]
    # The same fields without their values.
    names: tuple[Line, ...]


@dataclass(frozen=True, slots=True)
class Group:
    pattern: Pattern
    targets: Sequence[Target]

    def lines(self) -> list[Line]:
        """With a line for each resource, and the object that it comes from."""
        values = self.pattern.values
        if len(self.targets) == 1 or not values:
            return [*(self._head(*each) for each in self.targets), *values]
        listed = (Line(f"    for {it.subject}", aside=it.aside, whole=True) for it in self.targets)
        return [self._head(f"each of these {len(self.targets):,}", ""), *values, *listed]

    def packed(self) -> list[Line]:
        """With the words that the subjects share given once, and no objects."""
        if len(self.targets) == 1:
            return [self._head(self.targets[0].subject, ""), *self.pattern.values]
        shared, names = _factored([each.subject for each in self.targets])
        head = self._head(shared, f"({len(names):,} times)")
        return [head, *self.pattern.values, *listing(names)]

    def _head(self, subject: str, aside: str) -> Line:
        pattern = self.pattern
        mark, color = _MARKS[pattern.verb]
        aside = f"{aside} {said(pattern.risks)}".strip()
        return Line(f"{mark} {pattern.verb} {subject}", color, aside, whole=bool(pattern.dangers))


def split(entries: Iterable[Entry]) -> tuple[list[Group], list[Group]]:
    """The dangerous changes, and the others."""
    groups = _merged(each for entry in entries for each in _halves(entry))
    dangerous = sorted((each for each in groups if each.pattern.dangers), key=_urgency)
    return dangerous, [each for each in groups if not each.pattern.dangers]


def unsplit(entries: Iterable[Entry]) -> list[Group]:
    return _merged(_group(entry, step) for entry in entries for step in entry.steps)


def without_values(groups: Iterable[Group]) -> list[Group]:
    """With only the names of the fields, which makes more changes identical."""
    return _merged(Group(it.pattern._replace(values=it.pattern.names), it.targets) for it in groups)


def listing(names: Iterable[str]) -> Iterator[Line]:
    """The names, several to a line."""
    line: list[str] = []
    for name in names:
        if line and sum(map(len, line)) + 2 * len(line) + len(name) > WIDTH:
            yield Line(f"    for {', '.join(line)}", whole=True)
            line = []
        line.append(json.dumps(name, ensure_ascii=False) if "," in name else name)
    yield Line(f"    for {', '.join(line)}", whole=True)


def _halves(entry: Entry) -> Iterator[Group]:
    for step in entry.steps:
        risky = tuple(each for each in step.differences if each.risks)
        rest = tuple(each for each in step.differences if not each.risks)
        # What is dangerous as a whole is shown as a whole.
        if step.risks or not (risky and rest):
            yield _group(entry, step)
        else:
            yield _group(entry, replace(step, differences=risky))
            yield _group(entry, replace(step, differences=rest), ", its other fields")


def _group(entry: Entry, step: Step, remark: str = "") -> Group:
    values = tuple(line for each in step.differences for line in field_lines(each))
    names = tuple(
        Line(f"    {each.field}: (left out)", aside=said(each.risks)) for each in step.differences
    )
    dangers = tuple(step.dangers.items())
    pattern = Pattern(entry.ref.kind, step.verb, dangers, step.risks, values, names)
    aside = f"({entry.ref}{', removed' if entry.mode is Mode.REMOVED else ''}{remark})"
    return Group(pattern, [Target(step.subject, aside)])


def _merged(groups: Iterable[Group]) -> list[Group]:
    targets: dict[Pattern, list[Target]] = defaultdict(list)
    for group in groups:
        targets[group.pattern] += group.targets
    return [Group(*each) for each in targets.items()]


def _urgency(group: Group) -> tuple[bool, int]:
    """What is certain comes before what is possible, and then in the order of `Danger`."""
    return min((not certain, [*Danger].index(danger)) for danger, certain in group.pattern.dangers)


def _factored(subjects: list[str]) -> tuple[str, list[str]]:
    """`ruleset main of <name>`, and what stands for `<name>` in each subject."""
    words = [subject.split(" ") for subject in subjects]
    spare = min(map(len, words)) - 1
    start = _shared(words, spare)
    end = _shared([each[::-1] for each in words], spare - start)
    first = words[0]
    shared = " ".join([*first[:start], "<name>", *first[len(first) - end :]])
    return shared, [" ".join(each[start : len(each) - end]) for each in words]


def _shared(words: list[list[str]], at_most: int) -> int:
    """How many words all begin with."""
    differing = (n for n in range(at_most) if any(each[n] != words[0][n] for each in words))
    return next(differing, at_most)
