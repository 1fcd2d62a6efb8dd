"""Everything that a run has to say, with the exit status and the JSON that follow from it."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from controller.api.references import Ref
from controller.cli.manifests.mistakes import Mistake
from controller.lifecycle.change import Difference, Verb
from controller.offline.planning.entries import Entry, Mode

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

    def _located(self, entry: Entry, text: str) -> Mistake:
        file, line = self.origins[entry.ref]
        return Mistake(file=file, line=line, message=f"{entry.ref}: {text}")

    @property
    def summary(self) -> dict[str, int]:
        acting = (entry for entry in self.entries if entry.mode is not Mode.OBSERVED)
        verbs = Counter(step.verb for entry in acting for step in entry.steps)
        return {
            "objects": len(self.entries),
            **{verb.value: verbs[verb] for verb in Verb},
            "drifted": sum(it.mode is Mode.OBSERVED and bool(it.steps) for it in self.entries),
            "unknown": sum(bool(entry.unknowns) for entry in self.entries),
            "errors": len(self.errors),
        }

    @property
    def exit_status(self) -> int:
        summary = self.summary
        if summary["errors"]:
            return FAILED
        return CHANGES if any(summary[verb] for verb in Verb) else NO_CHANGE


def as_json(report: Report) -> str:
    notable = (it for it in report.entries if it.steps or it.unknowns or it.notes or it.error)
    whole = {
        "summary": report.summary,
        "objects": [_object(entry) for entry in notable],
        "errors": [asdict(each) for each in report.errors],
        "warnings": [asdict(each) for each in report.all_warnings],
    }
    return json.dumps(whole, indent=2)


def _object(entry: Entry) -> dict[str, Any]:
    return {
        "kind": entry.ref.kind,
        "namespace": entry.ref.key.namespace,
        "name": entry.ref.key.name,
        "mode": entry.mode,
        "changes": [
            {"action": it.verb, "subject": it.subject, "fields": [*map(_field, it.differences)]}
            for it in entry.steps
        ],
        "unknowns": entry.unknowns,
        "notes": entry.notes,
        "error": entry.error or None,
    }


def _field(difference: Difference) -> dict[str, Any]:
    if difference.unknown or difference.hidden:
        return {"field": difference.field, "unknown" if difference.unknown else "hidden": True}
    return {"field": difference.field, "old": difference.old, "new": difference.new}
