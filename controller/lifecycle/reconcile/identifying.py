"""The steps of a reconcile that settle whom an object means, before it claims or removes anything.

The decisions are in `decide/inheritance.py` and `retargeting.py`; this carries them out.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from controller.api.base import ManagedSpec
from controller.api.references import Ref
from controller.clock import now
from controller.github.cache.view import Consistency
from controller.lifecycle import retargeting
from controller.lifecycle.decide.inheritance import Inheritance
from controller.lifecycle.decide.location import ParentChain
from controller.lifecycle.identity import recorded_name, stale_logins
from controller.lifecycle.kind import AnyKind
from controller.lifecycle.problems import Superseded
from controller.lifecycle.reconcile import credentials
from controller.lifecycle.reconcile.context import Context
from controller.lifecycle.reconcile.reconciliation import ManagedReconciliation

# An heir needs one reconcile and no request to GitHub, so only a long queue takes this long.
LONGEST_WAIT_FOR_HEIRS = 30.0
HEIR_POLL = 0.2
STALE_LOGIN = "StaleLogin"


class Identifier:
    def __init__(self, context: Context, kind: AnyKind) -> None:
        self._context = context
        self._kind = kind

    def inherit(self, run: ManagedReconciliation) -> None:
        run.status = self._inheritance().inherited(run.obj)

    def ask_witnesses(self, run: ManagedReconciliation, chain: ParentChain) -> None:
        run.status = self._inheritance().informed(run.obj, chain)

    async def check_edit(self, run: ManagedReconciliation, chain: ParentChain) -> None:
        if not retargeting.needs_check(run.obj):
            return
        run.note_pending_work()
        client = await credentials.connect_in_turn(run, chain.provider)
        reader = client.reader(run.request_priority(urgent=True), Consistency.FRESH, run.started)
        with credentials.checking_provider_on_failure(self._context, chain.provider):
            run.status = await retargeting.checked(self._kind, run.obj, reader)

    def wait_for_heirs(self, run: ManagedReconciliation) -> None:
        """Raises until each heir has stored what a deleted object knows, so no restart loses it."""
        if not (isinstance(run.spec, ManagedSpec) and run.status.has_identity):
            return
        context, inheritance, old, waiting = self._context, self._inheritance(), run.obj, False
        for heir in context.cache.unplaced(run.ref.kind, recorded_name(old)):
            state = context.states.peek(heir)
            # Under a CRD that drops status fields, memory is as far as they can get.
            latest = replace(heir, status=state.unstored) if state and state.unstored else heir
            if not heir.metadata.deleting and inheritance.lacks(latest, old):
                context.enqueue_refresh(Ref(run.ref.kind, heir.metadata.key))
                waiting = True
        if waiting and run.state.note_bequeathing(now()) < LONGEST_WAIT_FOR_HEIRS:
            raise Superseded("another object has yet to take over the recorded IDs", HEIR_POLL)

    def _inheritance(self) -> Inheritance:
        kind, context = self._kind, self._context
        return Inheritance(kind.model, kind.logins, context.cache, context.departures.recent())


def warn_of_stale_logins(run: ManagedReconciliation, known: Mapping[str, str]) -> None:
    """Gives an Event for each stale login that is not among those `known` before the reconcile."""
    for login, present in stale_logins(run.status).items():
        if known.get(login) != present:
            note = f"{login} is now {present} in GitHub, and anyone can register the old login"
            run.event(STALE_LOGIN, f"{note}; correct it in the manifest", warning=True)
