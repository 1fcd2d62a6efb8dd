"""Keeps back a change that says it is a removal, until the removal limits let it go.

Only a comparison with GitHub can tell that an edit removes something, so unlike a deletion it
counts from the reconcile that finds it. From then on `status.removingEdits` stands for it: the
queue counts and lists it from there, through any restart, until no comparison asks for the change.

All changes of an offboarding are one removal, however many comparisons it takes to find them.
"""

import dataclasses
from collections.abc import Callable

from msgspec.structs import replace

from controller.api.base import RemovingEdit
from controller.api.reasons import Reason
from controller.lifecycle.change import Change, Removes, fingerprint
from controller.lifecycle.comparison import Comparison
from controller.lifecycle.decide.limits import Fate
from controller.lifecycle.decide.location import Location
from controller.lifecycle.decide.removals import MAX_SUBJECT, Removal, offboarding, removal_by_edit
from controller.lifecycle.problems import (
    Deferred,
    Problem,
    Stalled,
    Superseded,
    Unfinished,
    Waiting,
)
from controller.lifecycle.reconcile.reconciliation import ManagedReconciliation
from controller.lifecycle.reconcile.removal_queue import RemovalQueue
from controller.lifecycle.reconcile.removal_waits import TOO_MANY, wait_for_turn, yield_to_grants

COUNT_POLL = 0.5


class RemovingEdits:
    def __init__(self, run: ManagedReconciliation, location: Location) -> None:
        self._run = run
        self._location = location
        self._home = location.provider.spec.home
        token = run.metadata.annotations.requested_at
        requested = token not in ("", run.status.last_handled_reconcile_at)
        # A person's request takes up again what had been cancelled before it.
        self._asked_again = {
            it.change for it in run.status.removing_edits if requested and it.cancelled
        }

    async def keep_back(self, found: Comparison) -> Comparison:
        """The comparison without the removals that have to wait, and with that as its problem."""
        run, before = self._run, self._run.status.removing_edits
        asked = {self._key(it): it.removes for it in found.changes if it.removes}
        if found.obstacle or not (asked or before):
            return found  # An obstacle hides the changes, and must not end a hold.
        stored = {each.change: each for each in before}
        waits: dict[str, Problem] = {}
        kept = []
        for key in stored | asked:
            edit, wait = stored.get(key), None
            if key in asked:
                edit, wait = self._judge(key, asked[key], edit)
            elif not isinstance(found.problem, Unfinished):
                edit, wait = self._end(stored[key])
            kept += [edit] if edit else []
            waits |= {key: wait} if wait else {}
        run.set_status(removing_edits=tuple(kept))
        if any(each not in before for each in kept):
            await run.save()
        return _without(found, waits, self._key)

    def are_still_due(self) -> bool:
        """Waiting for a turn to write takes time, in which a hold may come."""
        released = (it for it in self._run.status.removing_edits if it.released)
        turns = (self._queue(each).ticket(self._removal(each)) for each in released)
        return not any(it and it.fate in (Fate.HELD, Fate.CANCELLED) for it in turns)

    def _judge(
        self, key: str, removes: Removes, edit: RemovingEdit | None
    ) -> tuple[RemovingEdit | None, Problem | None]:
        """What to store of a removal that is asked for, and why it may not go yet."""
        if edit and edit.cancelled and key not in self._asked_again:
            return edit, _cancelled(edit)
        if edit is None or edit.cancelled:
            self._asked_again.discard(key)
            subject = removes.subject[:MAX_SUBJECT]
            edit = RemovingEdit(
                change=key,
                subject=subject,
                needs_approval=edit is not None or removes.by_policy,
                by_policy=removes.by_policy,
            )
        queue = self._queue(edit)
        if not (edit.by_policy or queue.governs(self._home)):
            return None, None
        turn = queue.turn(self._removal(edit), self._home)
        edit = replace(edit, ticket=turn.ticket, released=False)
        if turn.fate is Fate.CANCELLED:
            return replace(edit, cancelled=True), _cancelled(edit)
        try:
            wait_for_turn(turn, self._location, edit.subject, _why_held(edit))
            yield_to_grants(self._run, removes.access, self._location)
        except Waiting as wait:
            if isinstance(wait, Deferred):
                # The reconcile may end in another problem, which would be rechecked much later.
                queue.wake(self._run.ref, wait.seconds)
            return edit, wait
        return replace(edit, released=True), None

    def _end(self, edit: RemovingEdit) -> tuple[RemovingEdit | None, Problem | None]:
        """For one that is no longer asked for. If it was let go, it stays until it is counted."""
        if edit.released and (queue := self._queue(edit)).governs(self._home):
            queue.note_done(self._removal(edit), self._home)
            if not queue.is_counted(self._removal(edit), self._home):
                queue.wake(self._run.ref, COUNT_POLL)
                message = "the provider has yet to store the count of removals"
                return edit, Superseded(message, COUNT_POLL)
        return None, None

    def _key(self, change: Change) -> str:
        """What `status.removingEdits` knows the change's removal by."""
        spec = self._run.spec
        return fingerprint([change]) if spec.declares else offboarding(spec).change

    def _queue(self, edit: RemovingEdit) -> RemovalQueue:
        context = self._run.context
        return context.offboardings if self._removal(edit).offboards else context.removals

    def _removal(self, edit: RemovingEdit) -> Removal:
        return removal_by_edit(self._run.model.kind, self._run.obj, edit)


def _why_held(edit: RemovingEdit) -> str:
    if edit.by_policy:
        return "a policy causes it"
    return "it was cancelled before" if edit.needs_approval else TOO_MANY


def _cancelled(edit: RemovingEdit) -> Stalled:
    return Stalled(
        Reason.CHANGE_REFUSED,
        f"the removal of {edit.subject} was cancelled; change the spec back, or request a "
        "reconcile to have it held for approval again",
    )


def _without(
    found: Comparison, waits: dict[str, Problem], key: Callable[[Change], str]
) -> Comparison:
    if not waits:
        return found

    def goes(change: Change) -> bool:
        return not (change.freezes or (change.removes and key(change) in waits))

    # What a person has to mend comes first, and a wait that shows nowhere last.
    own = [found.problem] if found.problem and not isinstance(found.problem, Unfinished) else []
    problems = [*own, *waits.values()]
    problems.sort(key=lambda each: (not isinstance(each, Stalled), each.quiet))
    message = "; ".join(dict.fromkeys(each.message for each in problems if not each.quiet))
    problem = problems[0].saying(message) if message else problems[0]
    seen = replace(found.observation, problem=problem)
    return dataclasses.replace(found, observation=seen, changes=tuple(filter(goes, found.changes)))
