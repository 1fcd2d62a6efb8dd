"""Sorts what a comparison has found into what is known, what is unknown and what is wrong.

A plan knows less than the operator: it has no stored status, no Secret that is not among the files,
and perhaps a weaker credential. A problem that may come only from that is unknown, and no error.
"""

from dataclasses import replace

from controller.api.model import AnyModel
from controller.api.reasons import Reason
from controller.github.state import is_planned
from controller.lifecycle.change import Verb
from controller.lifecycle.comparison import Comparison
from controller.lifecycle.problems import Awaited, Barred, KeptOut, Problem
from controller.offline.planning.entries import Entry, described

RENAME = "new, unless spec.{} was edited: that would be a rename, which only --base shows"


def judged(entry: Entry, model: AnyModel, seen: Comparison, *, has_base: bool) -> Entry:
    """The entry with its unknowns, its notes and its error."""
    unknowns = [each.unknown for change in seen.changes for each in change.differences]
    notes, error, problem = [*entry.notes, seen.observation.note], "", seen.problem
    creates = any(change.verb is Verb.CREATE for change in seen.changes)
    if creates and model.renameable and not has_base and not is_planned(seen.obj.scope):
        unknowns.append(RENAME.format(model.spec.name_field))
    unknowns.append(seen.observation.doubt)
    if isinstance(problem, Awaited | Barred | KeptOut):
        notes.append(problem.message)
    elif problem and (doubt := _doubt(problem, seen, has_base=has_base)):
        unknowns.append(doubt)
    elif problem:
        error = described(problem)
    warnings = _distinct([*entry.warnings, seen.observation.warning])
    entry = replace(entry, unknowns=_distinct(unknowns), notes=_distinct(notes))
    return replace(entry, warnings=warnings, error=error)


def _doubt(problem: Problem, seen: Comparison, *, has_base: bool) -> str:
    """Why the operator might not meet this problem. Empty if it would."""
    masked = seen.observation.masked
    if masked and not seen.obj.status.has_identity:
        return masked.why
    # The operator's credential may see more than the plan's.
    if problem.reason == Reason.PERMISSION_MISSING or (problem.needs_history and not has_base):
        return problem.message
    return problem.unknown


def _distinct(texts: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, texts)))
