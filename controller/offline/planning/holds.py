"""Finds the removals that would not go through, because of other objects in the same change.

`removals.py` plans one deletion policy on its own. In a cluster, a parent waits for an object in
it that cannot go, and the order of applying and pruning decides what is still possible.
"""

from dataclasses import replace
from typing import cast

from msgspec import structs

from controller.api.base import Managed
from controller.api.references import Ref
from controller.github.errors import Refused
from controller.lifecycle.comparison import Comparison
from controller.lifecycle.decide.deletion import Delete, Wait, deletion
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.parent import Child, Children
from controller.lifecycle.problems import Problem, problem_of
from controller.offline.planning.entries import Entry
from controller.offline.planning.removals import plan_removal
from controller.offline.planning.session import Session

WAITS = (
    "; the removal will wait until that changes. To leave GitHub as it is, set "
    "spec.deletionPolicy to Orphan in an earlier change"
)
# A plan says how things end, so every short wait after a deletion is taken to be over.
_LONG_AGO = "2000-01-01T00:00:00Z"


class Holds:
    def __init__(self, session: Session, before: ObjectCache, after: ObjectCache) -> None:
        self._session = session
        self._before = before
        self._after = after
        # The removed objects that their finalizers would keep.
        self._stuck: set[Ref] = set()
        # The parents that the change makes read-only, by kind and ID.
        self._frozen: dict[tuple[str, int], Ref] = {}

    def note_changes(self, ref: Ref, seen: Comparison) -> None:
        if any(change.freezes for change in seen.changes):
            self._frozen[ref.kind, seen.external_id] = ref

    def is_frozen(self, kind: str, external_id: int) -> bool:
        return (kind, external_id) in self._frozen

    async def plan_removal(self, ref: Ref, obj: Managed) -> Entry:
        """Plans an object's removal, after those of its children. Raises why it would wait."""
        self._stuck.add(ref)
        try:
            decision = deletion(self._after, ref.kind, obj)
            if isinstance(decision, Delete):
                await self._wait_for_children(ref, obj)
            entry = await plan_removal(self._session, self._after, ref, obj)
        except (Problem, Refused) as error:
            raise _waiting(error) from None
        if not isinstance(decision, Wait):
            self._stuck.discard(ref)
        return entry

    async def plan_move(self, ref: Ref, obj: Managed) -> Entry:
        """Plans the removal from its old scope of an object that now points elsewhere."""
        try:
            return self.warned(await plan_removal(self._session, self._after, ref, obj))
        except (Problem, Refused) as error:
            raise _waiting(error) from None

    def warned(self, entry: Entry) -> Entry:
        """A removal, with a warning if it has to get ahead of an archiving in the same change."""
        if not entry.steps:
            return entry
        status = cast(Managed, self._before.get(entry.ref)).status
        parents = ((kind, part.id) for kind, part in status.scope_ref.parts if part)
        warnings = (
            f"the same change archives {self._frozen[each]}. If that comes first, the removal will "
            "wait until it is unarchived; remove this in an earlier change"
            for each in parents
            if each in self._frozen
        )
        return replace(entry, warnings=(*entry.warnings, *warnings))

    async def _wait_for_children(self, ref: Ref, obj: Managed) -> None:
        """Asks the parent's kind, as the operator does, about the children that would be left."""
        if (parent := self._session.kinds[ref.kind].parent) is None:
            return
        # An object is stuck only while it has something to clean up, which counts as writing.
        stuck = (each for each in self._before.descendants(ref) if each[0] in self._stuck)
        left = (
            *(Child(*each, writing=True) for each in stuck),
            *(Child(*each, writing=False) for each in self._after.descendants(ref)),
        )
        metadata = structs.replace(obj.metadata, deletion_timestamp=_LONG_AGO)
        deleted = structs.replace(obj, metadata=metadata)
        await parent.before_delete(deleted, Children(left, _namespace_stays, new_for=0))


def _waiting(error: Exception) -> Problem:
    problem = problem_of(error)
    problem.message += WAITS
    return problem


async def _namespace_stays() -> bool:
    return False
