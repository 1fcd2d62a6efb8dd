"""Sorts the manifests' objects by organisation, each with what its needs depend on."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple, cast

from controller.api.base import AnyObject, Managed
from controller.api.references import PROVIDER, Ref
from controller.lifecycle.decide.admission import admit
from controller.lifecycle.kind import AnyKind, Kinds
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.permissions import Permissions
from controller.lifecycle.undeclared.permissions import with_collections
from controller.offline.doctor.findings import Check, Finding, Outcome
from controller.runtime.store import Store


class Declared(NamedTuple):
    kind: AnyKind
    ref: Ref
    obj: Managed
    observing: bool
    # The object of the repository or team that it is in, or itself.
    outermost: Managed
    # Its kind's, and those of the collections in its `undeclared`.
    permissions: Permissions


def by_organization(
    kinds: Kinds, objects: Iterable[tuple[str, AnyObject]]
) -> tuple[dict[str, list[Declared]], list[Finding]]:
    """The objects that the operator would admit, and a failure if there are others."""
    cache = ObjectCache({kind: Store() for kind in (PROVIDER, *kinds)})
    for name, stored in objects:
        cache.stores[name].watched_change(stored.metadata.key, stored)
    admitted: dict[str, list[Declared]] = defaultdict(list)
    refused = []
    permissions = {name: with_collections(kinds, kind) for name, kind in kinds.items()}
    for ref, obj in ((ref, cast(Managed, obj)) for ref, obj in cache if ref.kind != PROVIDER):
        chain, refusal = admit(cache, ref.kind, obj, even_if_suspended=True)
        if refusal or chain is None:
            refused.append(f"{ref}: {refusal}")
            continue
        kind, outermost = kinds[ref.kind], chain.outermost or obj
        declared = Declared(kind, ref, obj, chain.observes(obj), outermost, permissions[ref.kind])
        admitted[chain.provider.spec.organization.casefold()].append(declared)
    summary = f"the operator would refuse {len(refused):,} of the objects; `plan` names them all"
    failures = [Finding(Check.INPUT, Outcome.FAILURE, summary, min(refused))] if refused else []
    return dict(admitted), failures
