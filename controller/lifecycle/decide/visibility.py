"""Decides whether a change of a repository's visibility is a policy's doing, and so needs approval.

`status.policyVisibility` remembers what policies have said, since a policy that is gone leaves no
other trace. It passes between a repository's own object and the stand-ins for it.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from controller.api.base import Managed, ScopeRef
from controller.api.provenance import Need, PolicyVisibility
from controller.api.references import REPOSITORY
from controller.lifecycle.decide.location import at_home, provider_named
from controller.lifecycle.identity import meant_id, repinned
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.problems import Problem

FIELD = "visibility"
# No policy gives a value any longer, and GitHub has yet to be seen to match the object's own.
_RELEASED = PolicyVisibility(enforced=True)


def remembered(cache: ObjectCache, obj: Managed, number: int = 0) -> PolicyVisibility | None:
    """What status is to hold before GitHub is compared. `number`: the ID that has been found."""
    provenance, wanted = obj.provenance, obj.spec.repository_visibility
    known = [*filter(None, map(_stored, (obj, *_predecessors(cache, obj, number))))]
    enforced = provenance.enforces(FIELD)
    # While policies are hidden, the object is suspended and its spec has none of their values.
    if wanted and provenance.gives(FIELD) and not (provenance.withheld and obj.spec.suspended):
        reached = any(each.reached and each.value == wanted for each in known)
        return PolicyVisibility(value=wanted, enforced=enforced, reached=reached)
    if obj.status.claimed:
        known = [*filter(None, [_stored(obj)])]
    if known and _is_left_alone(obj):
        return known[0]
    return _RELEASED if enforced or any(each.enforced for each in known) else None


def after_seeing(
    obj: Managed, known: PolicyVisibility | None, actual: str
) -> PolicyVisibility | None:
    """What status is to hold once GitHub is known to have this visibility."""
    wanted = obj.spec.repository_visibility
    if known is None or _is_left_alone(obj) or wanted not in (None, actual):
        return known
    if known.value:
        return replace(known, reached=True)
    return known if obj.status.observing else None


def needs_approval(obj: Managed, known: PolicyVisibility | None, actual: str) -> bool:
    """Putting back what a policy has reached before is drift repair, and needs none."""
    changes = obj.spec.repository_visibility not in (None, actual)
    return changes and known is not None and not known.reached


def uninformed_heirs(cache: ObjectCache, leaving: Managed) -> Iterator[Managed]:
    """The objects for the same repository that have yet to store what a deleted one remembers."""
    if not (_stored(leaving) and leaving.status.claimed):
        return
    number = leaving.status.external_id
    for heir in (
        *cache.unplaced(REPOSITORY, leaving.spec.external_name),
        *cache.unplaced(REPOSITORY, number),
        *cache.recording(REPOSITORY, ScopeRef(), number),
    ):
        acts = not heir.metadata.deleting and heir.provenance.need is not Need.WAIT
        if acts and remembered(cache, heir) != _stored(heir):
            yield heir


def _is_left_alone(obj: Managed) -> bool:
    """Whether policies have a say and give no value: they tie, are suspended or cannot be seen."""
    provenance = obj.provenance
    tied = any(FIELD in each.conflicts for each in provenance.policies)
    silent = (provenance.withheld or provenance.gives(FIELD)) and not obj.spec.repository_visibility
    return tied or silent or (provenance.withheld and obj.spec.suspended)


def _predecessors(cache: ObjectCache, obj: Managed, number: int) -> Iterator[Managed]:
    """The other objects that manage the repository. Only they have seen what became of it."""
    key = number or meant_id(obj) or obj.spec.external_name
    for each in cache.recording(REPOSITORY, ScopeRef(), key):
        gone = each.finalized and each.provenance.need is not Need.DELETE
        if each.metadata.key == obj.metadata.key or not each.status.claimed or gone:
            continue
        # A deletion that waits keeps an object's word from changing, for however long.
        outdated = obj.status.claimed and each.metadata.deleting and not each.provenance.maker
        if not (outdated or repinned(obj)) and _share_a_home(cache, obj, each):
            yield each


def _share_a_home(cache: ObjectCache, obj: Managed, other: Managed) -> bool:
    try:
        return at_home(other.status, provider_named(cache, obj.spec.parent("").key.name))
    except Problem:
        return False


def _stored(obj: Managed) -> PolicyVisibility | None:
    return getattr(obj.status, "policy_visibility", None)
