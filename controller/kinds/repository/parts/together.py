"""Asks all the parts that a spec declares, and puts their answers together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import msgspec

from controller.github import state
from controller.github.errors import Refused
from controller.github.reader import Reader
from controller.kinds.repository.model import RepositorySpec
from controller.kinds.repository.parts import PARTS
from controller.kinds.repository.parts.part import AnyPart, Creation, Outcome, Repository
from controller.lifecycle.discovery import Search
from controller.lifecycle.kind import Observation, Read
from controller.lifecycle.problems import Problem, problem_of


def _declared(spec: RepositorySpec) -> Iterator[tuple[AnyPart, Any]]:
    return ((part, value) for part in PARTS if (value := part.declared(spec)) is not None)


async def compare(
    obj: Repository, repository: state.Repository, github: Reader
) -> tuple[Outcome, ...]:
    """Reads and compares each declared part. One that cannot be read has that as its problem."""
    outcomes = []
    for part, declared in _declared(obj.spec):
        try:
            held = await part.observe(declared, repository, github)
        except Refused as refusal:
            named = type(refusal)(f"cannot read its {part.noun}: {refusal}")
            outcomes.append(Outcome(problem=problem_of(named)))
        else:
            outcomes.append(part.compare(obj, declared, repository, held))
    return tuple(outcomes)


def with_status(seen: Observation, outcomes: Sequence[Outcome]) -> Observation:
    fields = {name: value for each in outcomes for name, value in each.fields.items()}
    warnings = (seen.warning, *(each.warning for each in outcomes))
    return msgspec.structs.replace(
        seen,
        fields={**seen.fields, **fields},
        problem=_first([seen.problem, *(each.problem for each in outcomes)]),
        warning="; ".join(filter(None, warnings)),
    )


def creation(obj: Repository) -> Creation:
    each = [part.create(obj, declared) for part, declared in _declared(obj.spec)]
    return Creation(
        [difference for one in each for difference in one.differences],
        {name: value for one in each for name, value in one.body.items()},
        _first([one.problem for one in each]),
    )


def _first(problems: Sequence[Problem | None]) -> Problem | None:
    """The first problem decides the reason, and its message names the others too."""
    found = [each for each in problems if each]
    if len(found) < 2:
        return next(iter(found), None)
    return found[0].saying("; ".join(each.message for each in found))


async def described(repository: state.Repository, search: Search) -> dict[str, Any]:
    """Every part as an import writes it, by its attribute of the spec."""
    values = {}
    for part in PARTS:
        with search.reading(f"{part.noun} of {repository.name}"):
            values[part.attribute] = await part.describe(repository, search)
    return values


def _of_part(part: AnyPart, read: Read) -> Read:
    def when(obj: Any) -> bool:
        return part.declared(obj.spec) is not None and read.when(obj)

    return replace(read, when=when, core=False)


READS = tuple(_of_part(part, read) for part in PARTS for read in part.reads)
