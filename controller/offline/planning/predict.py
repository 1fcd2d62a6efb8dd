"""Works out the status, and the GitHub, that an object's changes would leave for other objects."""

from msgspec.structs import replace

from controller.api.base import ManagedStatus
from controller.github.cache.overlay import PlanOverlay
from controller.lifecycle.change import FromResponse, Verb
from controller.lifecycle.comparison import Comparison
from controller.lifecycle.kind import AnyKind, Applied


async def predict(
    kind: AnyKind, status: ManagedStatus, seen: Comparison, overlay: PlanOverlay
) -> ManagedStatus:
    """Puts the effect of the changes in the overlay, and returns the status that follows."""
    if not seen.changes:
        return status
    for change in seen.changes:
        known = {n: v for n, v in change.records.items() if not isinstance(v, FromResponse)}
        status = replace(status, **known)
    verbs = {change.verb for change in seen.changes}
    edits = {each.field: each.new for change in seen.changes for each in change.differences}
    applied = Applied(Verb.CREATE in verbs, seen.obj.deleting and Verb.DELETE in verbs, edits)
    return replace(status, **await kind.predict(replace(seen.obj, status=status), applied, overlay))
