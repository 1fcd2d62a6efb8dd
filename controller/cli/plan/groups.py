"""Sorts changes into dangerous and others, and shows identical ones once.

A change with both sorts of field is split, so that 700 repositories which go public are one group
even if each also gets a description of its own.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from controller.api.references import POLICY
from controller.cli.plan.fields import field_lines, said
from controller.cli.plan.lines import Line
from controller.cli.plan.reach import Cause, Exempt, Reach, by_cause
from controller.lifecycle.change import Danger, Risk, Verb
from controller.offline.planning.entries import Entry, Mode, Step

# Of a line that lists names.
WIDTH = 100
MAX_UNCHANGED = 20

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
    # Set if a policy asks for it.
    cause: Cause | None = None


@dataclass(frozen=True, slots=True)
class Group:
    pattern: Pattern
    targets: Sequence[Target]
    # Of a policy's change: the repositories that it selects, and in which nothing like it happens.
    exceptions: Sequence[tuple[Exempt, Sequence[str]]] = ()
    # Of such a change too: how many names each of its lists has room for.
    most_names: int | None = None

    def lines(self) -> list[Line]:
        """With a line for each resource, and the object that it comes from."""
        values = self.pattern.values
        if self.pattern.cause:
            return self.packed()
        if len(self.targets) == 1 or not values:
            return [*(self._head(*each) for each in self.targets), *values]
        listed = (Line(f"    for {it.subject}", aside=it.aside, whole=True) for it in self.targets)
        return [self._head(f"each of these {len(self.targets):,}", ""), *values, *listed]

    def packed(self) -> list[Line]:
        """With the words that the subjects share given once, and no objects."""
        subjects, values = [each.subject for each in self.targets], self.pattern.values
        if self.pattern.cause:
            subjects.sort(key=str.casefold)
        exceptions = [line for each in self.exceptions for line in self._exception(*each)]
        if len(subjects) == 1:
            return [self._head(subjects[0], self._extent(1)), *values, *exceptions]
        shared, names = _factored(subjects)
        head = self._head(shared, self._extent(len(names)))
        return [head, *values, *listing(_first(names, self.most_names)), *exceptions]

    def _exception(self, why: Exempt, names: Sequence[str]) -> Iterator[Line]:
        yield Line(f"    except {len(names):,} {why.value}:")
        # Where all is well, the names of a whole organisation would bury the change.
        bounds = (self.most_names, MAX_UNCHANGED if why is Exempt.HAS_IT else None)
        yield from listing(_first(names, min(filter(None, bounds), default=None)), lead="      ")

    def _extent(self, count: int) -> str:
        if cause := self.pattern.cause:
            noun = "repository" if count == 1 else "repositories"
            return f"(in {count:,} {noun}, by {POLICY} {cause.policy})"
        return f"({count:,} times)" if count > 1 else ""

    def _head(self, subject: str, aside: str) -> Line:
        pattern = self.pattern
        mark, color = _MARKS[pattern.verb]
        aside = f"{aside} {said(pattern.risks)}".strip()
        return Line(f"{mark} {pattern.verb} {subject}", color, aside, whole=bool(pattern.dangers))


def split(entries: Iterable[Entry], reach: Reach) -> tuple[list[Group], list[Group]]:
    """The dangerous changes, and the others."""
    halves = (half for each in _parts(entries) for half in _halves(*each))
    groups = _with_exceptions(_merged(halves), reach, observed=False)
    dangerous = sorted((each for each in groups if each.pattern.dangers), key=_urgency)
    return dangerous, [each for each in groups if not each.pattern.dangers]


def unsplit(entries: Iterable[Entry], reach: Reach) -> list[Group]:
    """For drift."""
    groups = _merged(_group(*each) for each in _parts(entries))
    return _with_exceptions(groups, reach, observed=True)


def without_values(groups: Iterable[Group]) -> list[Group]:
    """With only the names of the fields, which makes more changes identical."""
    return _merged(
        replace(it, pattern=it.pattern._replace(values=it.pattern.names)) for it in groups
    )


def listing(names: Iterable[str], lead: str = "    for ") -> Iterator[Line]:
    """The names, several to a line."""
    line: list[str] = []
    for name in names:
        if line and sum(map(len, line)) + 2 * len(line) + len(name) > WIDTH:
            yield Line(f"{lead}{', '.join(line)}", whole=True)
            line = []
        line.append(json.dumps(name, ensure_ascii=False) if "," in name else name)
    yield Line(f"{lead}{', '.join(line)}", whole=True)


def _parts(entries: Iterable[Entry]) -> Iterator[tuple[Entry, Cause | None, Step]]:
    return ((it, *part) for it in entries for step in it.steps for part in by_cause(it, step))


def _halves(entry: Entry, cause: Cause | None, step: Step) -> Iterator[Group]:
    risky = tuple(each for each in step.differences if each.risks)
    rest = tuple(each for each in step.differences if not each.risks)
    # What is dangerous as a whole is shown as a whole, and so is what a policy creates.
    if cause or step.risks or not (risky and rest):
        yield _group(entry, cause, step)
    else:
        yield _group(entry, None, replace(step, differences=risky))
        yield _group(entry, None, replace(step, differences=rest), ", its other fields")


def _group(entry: Entry, cause: Cause | None, step: Step, remark: str = "") -> Group:
    values = tuple(line for each in step.differences for line in field_lines(each))
    names = tuple(
        Line(f"    {each.field}: (left out)", aside=said(each.risks)) for each in step.differences
    )
    dangers = tuple(step.dangers.items())
    pattern = Pattern(entry.ref.kind, step.verb, dangers, step.risks, values, names, cause)
    return Group(pattern, [Target(step.subject, f"({_source(entry)}{remark})")])


def _source(entry: Entry) -> str:
    """Where in the manifests a change comes from."""
    removed = entry.mode is Mode.REMOVED
    if entry.made and entry.made.maker.kind != POLICY:
        return f"{entry.made.maker}, {'dropped from' if removed else 'in'} {entry.made.part}"
    return f"{entry.made.maker if entry.made else entry.ref}{', removed' if removed else ''}"


def _with_exceptions(groups: list[Group], reach: Reach, *, observed: bool) -> list[Group]:
    """Where one cause makes several changes, as from different old values, the largest has them."""
    largest: dict[Cause, int] = {}
    for index, group in sorted(enumerate(groups), key=lambda it: -len(it[1].targets)):
        if (cause := group.pattern.cause) and not cause.dropped:
            largest.setdefault(cause, index)
    for cause, index in largest.items():
        found = reach.exceptions(cause, observed=observed)
        groups[index] = replace(groups[index], exceptions=[*found.items()])
    return groups


def _first(names: Sequence[str], most: int | None) -> Sequence[str]:
    if most is None or len(names) <= most:
        return names
    return [*names[:most], f"and {len(names) - most} more"]


def _merged(groups: Iterable[Group]) -> list[Group]:
    alike: dict[Pattern, list[Group]] = defaultdict(list)
    for group in groups:
        alike[group.pattern].append(group)
    return [
        replace(
            same[0],
            targets=[target for each in same for target in each.targets],
            exceptions=[found for each in same for found in each.exceptions],
        )
        for same in alike.values()
    ]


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
