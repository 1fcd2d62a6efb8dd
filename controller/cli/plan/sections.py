"""What a report says to people, section by section, and in one headline."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from controller.api.references import Ref
from controller.cli.plan import groups
from controller.cli.plan.groups import Group
from controller.cli.plan.lines import Line, counted
from controller.cli.plan.reach import Reach
from controller.cli.plan.report import Report
from controller.lifecycle.change import Danger, Verb
from controller.lifecycle.decide.conditions import spell
from controller.lifecycle.decide.limits import DEFAULT_LIMITS
from controller.offline.planning.entries import Entry, Found, Mode, Tally

MAX_LISTED = 10

_NOUNS = {
    Danger.REMOVAL: "removal",
    Danger.EXPOSURE: "exposure",
    Danger.ADMIN: "admin grant",
    Danger.WEAKENING: "weakened protection",
}


class Rank(IntEnum):
    """The order in which sections get room in a comment."""

    DANGEROUS = auto()
    URGENT = auto()
    OTHER = auto()


class Section(NamedTuple):
    """It has either changes, or remarks."""

    title: str
    rank: Rank
    changes: Sequence[Group] = ()
    # Each is a line, with the lines that belong to it.
    remarks: Sequence[list[Line]] = ()

    def lines(self) -> list[Line]:
        """All of it. A long list of harmless changes is packed."""
        limit = float("inf") if self.rank is Rank.DANGEROUS else MAX_LISTED
        changes = (it.packed() if len(it.targets) > limit else it.lines() for it in self.changes)
        return [line for block in (*changes, *self.remarks) for line in block]


def sections(report: Report) -> list[Section]:
    entries, reach = report.entries, Reach(report.entries)
    dangerous, others = groups.split((it for it in entries if it.mode is not Mode.OBSERVED), reach)
    drift = groups.unsplit((it for it in entries if it.mode is Mode.OBSERVED), reach)
    policies = _remarks("#", "yellow", entries, lambda entry: entry.policy_notes, _all_of)
    unknowns = _remarks("?", "cyan", entries, lambda entry: entry.unknowns, _some_of)
    reported = [[_reported(*each)] for each in report.reported]
    warnings = [[Line(f"warning: {each}", "yellow")] for each in report.all_warnings]
    errors = [[Line(f"error: {each}", "red")] for each in report.errors]
    every = (
        Section("Dangerous changes", Rank.DANGEROUS, dangerous),
        Section("Removal limits", Rank.URGENT, remarks=[[_tallied(it)] for it in report.tallies]),
        Section("Notes on policies", Rank.URGENT, remarks=policies),
        Section("Other changes" if dangerous else "Changes", Rank.OTHER, others),
        Section(
            "Drift of observed objects, which managing them would put right", Rank.OTHER, drift
        ),
        Section("Undeclared, and only reported", Rank.OTHER, remarks=reported),
        Section("Unknown", Rank.OTHER, remarks=unknowns),
        Section("Notes", Rank.OTHER, remarks=_remarks("#", None, entries, _notes, _some_of)),
        Section("Warnings", Rank.OTHER, remarks=warnings),
        Section("Errors", Rank.URGENT, remarks=errors),
    )
    return [each for each in every if each.changes or each.remarks]


def headline(report: Report) -> str:
    counts = report.summary
    if report.failures:
        return f"No plan: {counted(counts['errors'], 'error')}."
    parts = [f"{counts[verb]:,} to {verb}" for verb in Verb if counts[verb]]
    known = "known " if counts["unknown"] or counts["errors"] else ""
    extras = {
        "drifted": "drifted",
        "policies": "with notes on policies",
        "unknown": "with unknowns",
        "errors": "with errors",
    }
    besides = [f"{counts[name]:,} {words}" for name, words in extras.items() if counts[name]]
    objects = ", ".join([counted(counts["objects"], "object"), *besides])
    plan = f"Plan: {', '.join(parts) or f'no {known}changes'} ({objects})."
    dangers = [
        counted(number, f"{'' if certain else 'possible '}{_NOUNS[danger]}")
        for certain in (True, False)
        for danger in Danger
        if (number := report.dangers[danger, certain])
    ]
    plan += f" Dangerous: {', '.join(dangers)}." if dangers else ""
    plan += f" Undeclared, and only reported: {len(report.reported):,}." if report.reported else ""
    held = sum(each.held_count for each in report.tallies)
    return f"{plan} {counted(held, 'removal')} would be held for approval." if held else plan


def _tallied(tally: Tally) -> Line:
    removals, repositories = tally.asked
    noun = "offboarding" if tally.offboards else "removal"
    what = f"{counted(removals, noun)} in {tally.organization}"
    what += f", {repositories:,} of them of a repository" if repositories else ""
    what += f", {tally.prunings:,} of them by pruning" if tally.prunings else ""
    return Line(f"# {what}: {'; '.join(_fates(tally))}", "yellow")


def _fates(tally: Tally) -> Iterator[str]:
    """What becomes of all of the removals, or else of each part of them."""
    total = tally.asked.removals
    at_once = 0 if tally.limits or tally.unseen else total - tally.always_limited
    edits = tally.edits_needing_approval
    approving = 0 if tally.excess and tally.needing_approval < total else tally.needing_approval
    parts = (
        (approving, "would be held for approval, as switching Remove on removes nothing"),
        (edits, "would be held for approval, as a policy changes visibility"),
        (total - at_once - approving - edits, _under_limits(tally)),
        (at_once, "would go at once, as the provider sets no spec.removals"),
    )
    return (fate if count == total else f"{count:,} {fate}" for count, fate in parts if count)


def _under_limits(tally: Tally) -> str:
    if tally.excess:
        return f"would be held for approval, as {tally.excess}"
    if tally.unseen:
        return "may be held; the provider, and so its spec.removals, is not among the files"
    window = (tally.limits or DEFAULT_LIMITS).window
    return f"would not be held, unless others went in the last {spell(window)}"


def _reported(ref: Ref, found: Found) -> Line:
    kept = f"; Remove leaves it, as {found.kept}" if found.kept else ""
    return Line(f"# {found.subject}{kept}", aside=f"({ref})")


def _notes(entry: Entry) -> Iterable[str]:
    return (f"removed, and {note}" if entry.mode is Mode.REMOVED else note for note in entry.notes)


def _remarks(
    mark: str,
    color: str | None,
    entries: Iterable[Entry],
    texts: Callable[[Entry], Iterable[str]],
    listed: Callable[[list[Ref]], Iterable[Line]],
) -> list[list[Line]]:
    """Each text once, with the objects that it is about."""
    about: dict[str, list[Ref]] = defaultdict(list)
    for entry in entries:
        for text in texts(entry):
            about[text].append(entry.ref)
    return [[Line(f"{mark} {text}", color), *listed(refs)] for text, refs in about.items()]


def _some_of(refs: list[Ref]) -> Iterator[Line]:
    yield from (Line(f"    {ref}") for ref in refs[:MAX_LISTED])
    if len(refs) > MAX_LISTED:
        yield Line(f"    and {len(refs) - MAX_LISTED:,} more, which -o json lists")


def _all_of(refs: list[Ref]) -> Iterator[Line]:
    if len(refs) <= MAX_LISTED:
        yield from _some_of(refs)
        return
    for kind in dict.fromkeys(ref.kind for ref in refs):
        yield Line(f"    {kind}")
        yield from groups.listing(str(ref.key) for ref in refs if ref.kind == kind)
