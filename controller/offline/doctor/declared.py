"""Sorts the manifests' objects by organisation, each with what its needs depend on."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple, cast

from msgspec.structs import replace

from controller.api.base import Managed, Object
from controller.api.policy import Adoption
from controller.api.provider import Home
from controller.api.references import POLICY, PROVIDER, Ref
from controller.github.errors import Refused
from controller.github.reader import Reader
from controller.kube.objects import ObjectMeta
from controller.lifecycle.census import Seen
from controller.lifecycle.decide.admission import admit
from controller.lifecycle.expansion.standards import ANY_REPOSITORY, Standard
from controller.lifecycle.kind import AnyKind, Kinds
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.permissions import Level, Need, Permissions
from controller.lifecycle.problems import Problem
from controller.lifecycle.undeclared.permissions import with_collections
from controller.offline.applied import Applied, Objects, Registry
from controller.offline.doctor.findings import Check, Finding, Outcome


class Declared(NamedTuple):
    kind: AnyKind
    ref: Ref
    obj: Managed
    observing: bool
    # The object of the repository or team that it is in, or itself.
    outermost: Managed
    # Its kind's, and those of the collections in its `undeclared`.
    permissions: Permissions


class Wanted(NamedTuple):
    """What the manifests ask of one organisation."""

    declared: Sequence[Declared] = ()
    # What its policies would generate in any repository that they come to select.
    foreseen: Sequence[Declared] = ()
    # What it takes to tell which those are.
    census: Sequence[tuple[Need, Level]] = ()
    # Gives `declared` with all that policies generate, if that takes the list of repositories.
    completed: Callable[[Reader], Awaitable[Sequence[Declared]]] | None = None


def by_organization(
    registry: Registry, objects: Objects
) -> tuple[dict[str, Wanted], list[Finding]]:
    """The objects that the operator would admit, and a failure if there are others."""
    objects = list(objects)
    applied = _applied(registry, objects)
    applied.generate()
    admitted, refused = _sorted(registry.kinds, applied.cache)
    wanted = {name: Wanted(declared) for name, declared in admitted.items()}
    for policy in applied.policies.in_force.values():
        if home := applied.policies.home_of(policy):
            so_far, taker = wanted.get(home[1], Wanted()), registry.census
            complete = partial(_completed, registry, objects, home)
            wanted[home[1]] = so_far._replace(
                foreseen=(*so_far.foreseen, *_foreseen(registry, applied, policy)),
                census=(*so_far.census, *taker.permissions.of(policy.spec, observing=True)),
                completed=complete if policy.spec.needs_census else so_far.completed,
            )
    summary = f"the operator would refuse {len(refused):,} of the objects; `plan` names them all"
    failures = [Finding(Check.INPUT, Outcome.FAILURE, summary, min(refused))] if refused else []
    return wanted, failures


def _applied(registry: Registry, objects: Objects) -> Applied:
    applied = Applied(registry)
    applied.store_with_a_past({(it[0], it[1].metadata.key): it for it in objects}.values())
    return applied


async def _completed(
    registry: Registry, objects: Objects, home: Home, github: Reader
) -> list[Declared]:
    applied = _applied(registry, objects)
    # A permission that is missing for this has a finding of its own.
    with suppress(Problem, Refused):
        await applied.take_census(home, github)
        applied.record_listed(home)
    applied.generate()
    return _sorted(registry.kinds, applied.cache)[0].get(home[1], [])


def _foreseen(registry: Registry, among: Applied, policy: Standard) -> list[Declared]:
    """What a policy makes of a repository that it adopts is all that it makes of any."""
    spec = replace(policy.spec, selector=None, adopt=Adoption(namespace="any"), suspended=False)
    alone = Object(ObjectMeta(policy.name), spec, registry.policy.status())
    applied, home = Applied(registry), among.policies.home_of(policy)
    assert home
    applied.store([(POLICY, alone), *((PROVIDER, each) for each in among.cache.providers())])
    applied.set_census(home, {1: Seen(1, ANY_REPOSITORY)})
    return _sorted(registry.kinds, applied.cache)[0].get(home[1], [])


def _sorted(kinds: Kinds, cache: ObjectCache) -> tuple[dict[str, list[Declared]], list[str]]:
    admitted: dict[str, list[Declared]] = defaultdict(list)
    refused = []
    permissions = {name: with_collections(kinds, kind) for name, kind in kinds.items()}
    for ref, obj in ((ref, cast(Managed, obj)) for ref, obj in cache if ref.kind in kinds):
        chain, refusal = admit(cache, ref.kind, obj, even_if_suspended=True)
        if refusal or chain is None:
            refused.append(f"{ref}: {refusal}")
            continue
        kind, outermost = kinds[ref.kind], chain.outermost or obj
        declared = Declared(kind, ref, obj, chain.observes(obj), outermost, permissions[ref.kind])
        admitted[chain.provider.spec.organization.casefold()].append(declared)
    return admitted, refused
