"""Works out what the policies that match one repository make of it.

Its own object, if it has one, gets their values and is the parent of their resources. A *stand-in*
is a generated repository object, pinned to the ID, that does what no such object does: it carries
an adopted repository, enforces while the object rests, or previews a policy that only observes.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from controller.api.base import Managed, ManagedSpec, Named
from controller.api.provenance import Generated, Given, Provenance, Rank
from controller.api.references import POLICY, REPOSITORY, Ref, policy_ref
from controller.lifecycle.expansion.merging import (
    Leaves,
    Merged,
    Offer,
    Path,
    best,
    leaves_of,
    merged,
)
from controller.lifecycle.expansion.standards import ANY_REPOSITORY, Entry, Standard, placed
from controller.lifecycle.expansion.yields import Yield, Yields, generated_ref
from controller.lifecycle.kind import Kinds

_OBSERVE = "Observe"


class Overlay(NamedTuple):
    """A repository's own object, as it is in effect."""

    spec: ManagedSpec
    provenance: Provenance


class Covered(NamedTuple):
    yields: Yields
    overlay: Overlay | None = None


def declared(kinds: Kinds, ref: Ref, obj: Managed, matching: Sequence[Standard]) -> Covered:
    """For a repository that has an object of its own."""
    status, own = obj.status, obj.spec
    known = Named(status.external_id, status.scope_name or own.external_name)
    cover, acting = _Cover(kinds, known), _acting(matching)
    own_leaves = leaves_of(kinds[REPOSITORY], msgspec.to_builtins(own))
    overlay = None
    if acting:
        conflicts = cover.add_resources(ref, acting, like=own)
        overlay = cover.overlay(own, cover.merge(own_leaves, acting), conflicts)
        rests = own.suspended or own.observes or overlay.provenance.mistake or own.problem()
        if rests and known.id and (enforcing := [each for each in acting if each.enforced]):
            only_enforced = [each._replace(defaults={}) for each in enforcing]
            cover.add_stand_in("enforced", ref.key.namespace, only_enforced)
    for each in matching:
        if each.spec.observes and known.id:
            cover.add_preview(each, ref.key.namespace, own_leaves, acting)
            cover.add_resources(ref, [each])
    return Covered(cover.yields, overlay)


def adopted(kinds: Kinds, known: Named, matching: Sequence[Standard]) -> Covered:
    """For a repository that no object declares. Each of the policies has `adopt`."""
    cover, acting = _Cover(kinds, known), _acting(matching)
    if acting:
        carrier = cover.add_stand_in("adopted", _home_of(acting[0], ""), acting)
        cover.note_conflicts(carrier, cover.add_resources(carrier, acting))
    for each in matching:
        if each.spec.observes:
            cover.add_resources(cover.add_preview(each, "", {}, acting), [each])
    return Covered(cover.yields)


def _acting(matching: Sequence[Standard]) -> list[Standard]:
    """Those that have a say, the highest priority first."""
    found = (each for each in matching if not each.spec.observes)
    return sorted(found, key=lambda each: (-each.spec.priority, each.name))


def _home_of(policy: Standard, otherwise: str) -> str:
    """Where its stand-ins go. Under `adopt` that is out of a tenant's reach."""
    return policy.spec.adopt.namespace if policy.spec.adopt else otherwise


# The entries that tie, by policy.
_Conflicts = dict[str, list[str]]


class _Cover:
    def __init__(self, kinds: Kinds, known: Named) -> None:
        self._kind, self._known = kinds[REPOSITORY], known
        self.yields: Yields = {}

    # Settings

    def merge(self, own: Leaves, policies: Sequence[Standard]) -> Merged:
        offers = (offer for each in policies for offer in _offers(each))
        return merged(self._kind, own, offers, (each.name for each in policies))

    def overlay(self, own: ManagedSpec, result: Merged, conflicts: _Conflicts) -> Overlay:
        spec, mistake = self._converted(result.fields, own)
        if mistake and not own.problem():
            mistake += f" (with the values of the policies {', '.join(result.given)})"
        given = _with_conflicts(tuple(result.given.values()), conflicts)
        provenance = Provenance(subject=self._known.name, policies=given, mistake=mistake)
        return Overlay(spec, provenance._replace(rests=own.observes))

    def add_stand_in(self, role: str, namespace: str, policies: Sequence[Standard]) -> Ref:
        result = self.merge({}, policies)
        resting = {"suspended": all(each.spec.suspended for each in policies)}
        return self._add(role, namespace, policies[0], result, resting)

    def add_preview(
        self, policy: Standard, namespace: str, own: Leaves, acting: Sequence[Standard]
    ) -> Ref:
        """An observer of the values that the policy would give, if it were to manage."""
        alone = self.merge({}, [policy]).given[policy.name]
        given = self.merge(own, [*acting, policy]).given[policy.name]
        lost = {*alone.enforced, *alone.defaults} - {*given.enforced, *given.defaults}
        offers = ((path, it) for path, it in _offers(policy) if ".".join(path) not in lost)
        fields = merged(self._kind, {}, offers, [policy.name]).fields
        mode = {"managementPolicy": _OBSERVE, "suspended": policy.spec.suspended}
        result = Merged(fields, {policy.name: given})
        return self._add(f"preview-{policy.name}", namespace, policy, result, mode)

    def note_conflicts(self, ref: Ref, conflicts: _Conflicts) -> None:
        spec, provenance = self.yields[ref]
        given = _with_conflicts(provenance.policies, conflicts)
        self.yields[ref] = Yield(spec, provenance._replace(policies=given))

    def _add(
        self, role: str, namespace: str, first: Standard, result: Merged, mode: dict[str, Any]
    ) -> Ref:
        number, name = self._known
        # Not by name, which changes, nor by policy, of which several may share the object.
        origin = f"{POLICY}/{role}/{first.spec.provider_config_ref}/{number}"
        ref = generated_ref(REPOSITORY, _home_of(first, namespace), f"{role}-{number}", origin)
        which = {"providerConfigRef": first.spec.provider_config_ref, "name": name, **mode}
        bare = msgspec.convert(which, self._kind.model.spec)
        spec, mistake = self._converted(result.fields | which, bare)
        provenance = Provenance(
            policy_ref(first.name),
            Rank.ASIDE,
            origin=origin,
            generated=Generated(policy=first.name),
            subject=name,
            policies=tuple(result.given.values()),
            mistake=mistake,
        )
        self.yields[ref] = Yield(spec.pinned_to(number), provenance)
        return ref

    def _converted(self, fields: dict[str, Any], otherwise: ManagedSpec) -> tuple[ManagedSpec, str]:
        """Values that are each valid can make a spec that is not."""
        try:
            spec: ManagedSpec = msgspec.convert(fields, self._kind.model.spec)
        except msgspec.ValidationError as error:
            return otherwise, f"spec: {error}"
        return spec, spec.problem() or ""

    # Resources

    def add_resources(
        self, carrier: Ref, policies: Sequence[Standard], like: ManagedSpec | None = None
    ) -> _Conflicts:
        """What is not enforced rests whenever the repository's own spec, `like`, does."""
        offers: dict[Any, list[Offer]] = defaultdict(list)
        for policy in policies:
            for key, entry in policy.entries.items():
                value = _Offered(policy, key, entry)
                offers[entry.thing].append(
                    Offer(policy.name, entry.enforced, policy.spec.priority, value)
                )
        conflicts: _Conflicts = defaultdict(list)
        parents: dict[Any, Ref] = {None: carrier}
        for thing in sorted(offers, key=lambda each: each[1] is not None):
            for each in offers[thing]:
                self.yields[each.value.ref(carrier)] = Yield(None, Provenance())
            first, *others = (each.value for each in best(offers[thing]))
            if any(each.asks != first.asks for each in others):
                for each in (first, *others):
                    conflicts[each.policy.name].append(f"resources.{each.entry.name}")
            elif parent := parents.get(thing[1]):
                parents[thing] = first.ref(carrier)
                self.yields[parents[thing]] = first.made(carrier, parent, self._known.name, like)
        return conflicts


class _Offered(NamedTuple):
    policy: Standard
    key: str
    entry: Entry

    @property
    def asks(self) -> tuple[ManagedSpec, str | None]:
        """Equal for two entries that would make GitHub the same."""
        spec = placed(self.entry.spec, ANY_REPOSITORY) if self.entry.inside else self.entry.spec
        return spec, self.policy.spec.source_namespace if spec.sources("") else None

    def origin(self, carrier: Ref) -> str:
        return f"{POLICY}/{self.policy.name}/{self.key}/{carrier.key.name}"

    def ref(self, carrier: Ref) -> Ref:
        stem = f"{carrier.key.name}-{self.entry.name}"
        return generated_ref(self.entry.kind, carrier.key.namespace, stem, self.origin(carrier))

    def made(self, carrier: Ref, parent: Ref, subject: str, like: ManagedSpec | None) -> Yield:
        policy, entry = self.policy, self.entry
        modes = [policy.spec, *([like] if like and not entry.enforced else [])]
        spec = replace(
            placed(entry.spec, parent.key.name),
            suspended=any(each.suspended for each in modes),
            management_policy=_OBSERVE if any(each.observes for each in modes) else None,
        )
        generated = Generated(
            policy=policy.name,
            entry=self.key,
            enforced=entry.enforced,
            deletion_policy=spec.deletion_policy,
        )
        provenance = Provenance(
            policy_ref(policy.name),
            Rank.ENFORCED if entry.enforced else Rank.DEFAULT,
            origin=self.origin(carrier),
            generated=generated,
            source_namespace=policy.spec.source_namespace or "",
            subject=subject,
            rests=spec.observes and not policy.spec.observes,
        )
        return Yield(spec, provenance)


def _offers(policy: Standard) -> Iterator[tuple[Path, Offer]]:
    spec = policy.spec
    # A preview shows what a policy would do, whether it is suspended or not.
    suspended = spec.suspended and not spec.observes
    for enforced, leaves in ((True, policy.enforced), (False, policy.defaults)):
        for path, value in leaves.items():
            yield path, Offer(policy.name, enforced, spec.priority, value, suspended)


def _with_conflicts(given: tuple[Given, ...], conflicts: _Conflicts) -> tuple[Given, ...]:
    return tuple(
        replace(each, conflicts=(*each.conflicts, *conflicts.get(each.name, ()))) for each in given
    )
