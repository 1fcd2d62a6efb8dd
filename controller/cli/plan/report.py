"""Everything that a run has to say, with the exit status and the JSON that follow from it."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from controller.api.provenance import Given
from controller.api.references import POLICY, PROVIDER, Ref
from controller.cli.manifests.mistakes import Mistake
from controller.lifecycle.change import Danger, Difference, Risk, Verb
from controller.lifecycle.contrast import Items, contrasts
from controller.offline.planning.entries import Entry, Found, Made, Mode, Outcome, Step, Tally

NO_CHANGE, FAILED, CHANGES = 0, 1, 2


@dataclass(frozen=True, kw_only=True)
class Report:
    entries: Sequence[Entry] = ()
    # The file and line of each object.
    origins: Mapping[Ref, tuple[str, int]] = field(default_factory=dict)
    # What kept a plan from being made at all.
    failures: Sequence[Mistake] = ()
    warnings: Sequence[Mistake] = ()

    @property
    def errors(self) -> list[Mistake]:
        failed = (entry for entry in self.entries if entry.error)
        return [*self.failures, *(self._located(entry, entry.error) for entry in failed)]

    @property
    def all_warnings(self) -> list[Mistake]:
        """Those about the files, and then those about what would happen."""
        planned = (self._located(entry, text) for entry in self.entries for text in entry.warnings)
        return [*self.warnings, *planned]

    @property
    def tallies(self) -> list[Tally]:
        return [entry.tally for entry in self.entries if entry.tally]

    @property
    def undeclared(self) -> list[tuple[Ref, Found]] | None:
        """`None` unless some object watches a collection."""
        if all(entry.undeclared is None for entry in self.entries):
            return None
        return [(entry.ref, each) for entry in self.entries for each in entry.undeclared or ()]

    @property
    def reported(self) -> list[tuple[Ref, Found]]:
        """What is undeclared and stays. What is pruned is among the changes."""
        return [each for each in self.undeclared or () if each[1].outcome is Outcome.REPORT]

    def _located(self, entry: Entry, text: str) -> Mistake:
        file, line = self.origins[entry.made.maker if entry.made else entry.ref]
        return Mistake(file=file, line=line, message=f"{entry.ref}: {text}")

    @property
    def _steps(self) -> list[Step]:
        """Those that would be taken."""
        acting = (entry for entry in self.entries if entry.mode is not Mode.OBSERVED)
        return [step for entry in acting for step in entry.steps]

    @cached_property
    def dangers(self) -> Counter[tuple[Danger, bool]]:
        """How many changes hold each danger, by whether it is certain."""
        return Counter(each for step in self._steps for each in step.dangers.items())

    @property
    def summary(self) -> dict[str, int]:
        verbs = Counter(step.verb for step in self._steps)
        return {
            "objects": sum(entry.ref.kind != PROVIDER for entry in self.entries),
            **{verb.value: verbs[verb] for verb in Verb},
            "drifted": sum(it.mode is Mode.OBSERVED and bool(it.steps) for it in self.entries),
            "unknown": sum(bool(entry.unknowns) for entry in self.entries),
            "errors": len(self.errors),
            "dangerous": sum(bool(step.dangers) for step in self._steps),
            "policies": sum(bool(entry.policy_notes) for entry in self.entries),
        }

    @property
    def exit_status(self) -> int:
        summary = self.summary
        if summary["errors"]:
            return FAILED
        return CHANGES if any(summary[verb] for verb in Verb) else NO_CHANGE


def as_json(report: Report) -> str:
    notable = (
        it
        for it in report.entries
        if it.steps or it.unknowns or it.notes or it.policy_notes or it.error or it.selected
    )
    dangers, undeclared = report.dangers, report.undeclared
    whole = {
        "summary": report.summary,
        "dangers": {
            it: {"certain": dangers[it, True], "possible": dangers[it, False]} for it in Danger
        },
        "removals": [
            {
                "organization": it.organization,
                "count": it.asked.removals,
                "repositories": it.asked.repositories,
                "held": it.held,
                **({"offboardings": True} if it.offboards else {}),
            }
            | ({} if undeclared is None else {"prunings": it.prunings, "heldCount": it.held_count})
            for it in report.tallies
        ],
        **({} if undeclared is None else {"undeclared": [_found(*each) for each in undeclared]}),
        "objects": [_object(entry) for entry in notable],
        "errors": [asdict(each) for each in report.errors],
        "warnings": [asdict(each) for each in report.all_warnings],
    }
    return json.dumps(whole, indent=2)


def _found(ref: Ref, found: Found) -> dict[str, Any]:
    return {
        "object": _named(ref),
        "collection": found.collection,
        "name": found.name,
        "invited": found.invited,
        "outcome": found.outcome,
        "kept": found.kept or None,
    }


def _object(entry: Entry) -> dict[str, Any]:
    return {
        **_named(entry.ref),
        "mode": entry.mode,
        "changes": [*map(_change, entry.steps)],
        "unknowns": entry.unknowns,
        "notes": (*entry.policy_notes, *entry.notes),
        "error": entry.error or None,
        **({"generatedBy": _made(entry.made)} if entry.made else {}),
        **({"repository": entry.repository or None} if entry.made or entry.given else {}),
        **({"policies": [*map(_given, entry.given)]} if entry.given else {}),
        **({"overriddenBy": _named(entry.overridden)} if entry.overridden else {}),
        **({} if entry.selected is None else {"selected": entry.selected}),
    }


def _named(ref: Ref) -> dict[str, Any]:
    return {"kind": ref.kind, "namespace": ref.key.namespace, "name": ref.key.name}


def _made(made: Made) -> dict[str, Any]:
    return {
        **_named(made.maker),
        "entry" if made.maker.kind == POLICY else "list": made.part or None,
    }


def _given(given: Given) -> dict[str, Any]:
    names = ("name", "enforced", "defaults", "overruled", "conflicts")
    return {name: getattr(given, name) for name in names}


def _change(step: Step) -> dict[str, Any]:
    risks: list[tuple[str | None, Risk]] = [(None, risk) for risk in step.risks]
    risks += ((each.field, risk) for each in step.differences for risk in each.risks)
    return {
        "action": step.verb,
        "subject": step.subject,
        "fields": [*map(_field, step.differences)],
        "dangers": [
            {"danger": risk.danger, "certain": risk.certain, "field": name, "why": risk.why or None}
            for name, risk in risks
        ],
    }


def _field(difference: Difference) -> dict[str, Any]:
    if difference.unknown or difference.hidden:
        return {"field": difference.field, "unknown" if difference.unknown else "hidden": True}
    lists = [
        {"path": each.path, "removed": each.gone, "added": each.come}
        for each in contrasts(difference.old, difference.result, difference.field)
        if isinstance(each, Items)
    ]
    values = {"field": difference.field, "old": difference.old, "new": difference.new}
    return values | ({"lists": lists} if lists else {})
