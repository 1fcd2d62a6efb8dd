"""Works out what the policies that match one repository make of it.

Its own object, if it has one, gets their values and is the parent of their resources. A *stand-in*
is a generated repository object, pinned to the ID, that does what no such object does: it carries
an adopted repository, enforces while the object rests or is stuck, or previews an observing policy.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from controller.api.base import Managed, ManagedSpec, Named
from controller.api.provenance import Generated, Given, Provenance, Rank
from controller.api.references import POLICY, REPOSITORY, Ref, policy_ref
from controller.lifecycle.decide.progress import is_stuck
from controller.lifecycle.expansion.merging import (
    UNDECLARED,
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
_LEFT_AS_IT_IS = Yield(None, Provenance())


class Overlay(NamedTuple):
    """A repository's own object, as it is in effect."""

    spec: ManagedSpec
    provenance: Provenance


class Covered(NamedTuple):
    yields: Yields
    overlay: Overlay | None = None


def declared(
    kinds: Kinds,
    ref: Ref,
    obj: Managed,
    matching: Sequence[Standard],
    unsure: Sequence[Standard] = (),
    *,
    provider_idles: bool = False,
) -> Covered:
    """For a repository that has an object of its own. The `unsure` may turn out to match it."""
    status, own = obj.status, obj.spec
    known = Named(status.external_id, status.scope_name or own.external_name)
    cover, acting, unsure = _Cover(kinds, known), _acting(matching), _acting(unsure)
    own_leaves = leaves_of(kinds[REPOSITORY], msgspec.to_builtins(own))
    overlay = None
    if acting or unsure:
        overlay = cover.overlay(own, cover.merge(own_leaves, acting, left_to=unsure))
        stand_in, namespace = None, ref.key.namespace
        if known.id and provider_idles and (others := _enforcing_past(own, acting)):
            stand_in = cover.add_stand_in("enforced", namespace, others)
        elif known.id and (standing := _standing_in(obj, own_leaves, overlay, acting)):
            cover.add_stand_in("enforced", namespace, standing)
        conflicts = cover.add_resources(ref, acting, like=own, stand_in=stand_in)
        given = _with_conflicts(overlay.provenance.policies, conflicts)
        provenance = overlay.provenance._replace(policies=given, withheld=bool(unsure))
        overlay = overlay._replace(provenance=provenance)
    for each in matching:
        if each.spec.observes and known.id:
            cover.add_preview(each, ref.key.namespace, own_leaves, acting)
            cover.add_resources(ref, [each])
    return Covered(cover.yields, overlay)


def withheld(kinds: Kinds, ref: Ref, obj: Managed, matching: Sequence[Standard]) -> Covered:
    """For an object that carries no policy just now: it is archived, or another owns it.

    The reconcile that finds this to be over must not apply what the policies overrule.
    """
    overlay = declared(kinds, ref, obj, (), matching).overlay
    cover = _Cover(kinds, Named(0, ""))
    cover.add_resources(ref, _acting(matching))
    return Covered(dict.fromkeys(cover.yields, _LEFT_AS_IT_IS), overlay)


def _standing_in(
    obj: Managed, own_leaves: Leaves, overlay: Overlay, acting: Sequence[Standard]
) -> list[Standard]:
    """The policies, with the values that a stand-in has to apply because the object does not."""
    own, provenance = obj.spec, overlay.provenance
    if own.suspended or own.observes or provenance.mistake or own.problem():
        return [each._replace(defaults={}) for each in acting if each.enforced]
    if not (any(each.digest for each in provenance.policies) and is_stuck(obj.status)):
        return []

    def settings(leaves: Leaves, but: Container[Path] = ()) -> Leaves:
        """The object still looks for what is undeclared."""
        return {k: it for k, it in leaves.items() if k[0] != UNDECLARED and k not in but}

    # With the defaults too, which shows whether GitHub refuses the policies or the object.
    return [
        each._replace(
            enforced=settings(each.enforced), defaults=settings(each.defaults, own_leaves)
        )
        for each in acting
    ]


def _enforcing_past(own: ManagedSpec, acting: Sequence[Standard]) -> list[Standard]:
    """What is enforced in spite of the object's provider, which writes nothing."""
    idle = own.parent("").key.name
    enforcing = [
        each._replace(defaults={})
        for each in acting
        if each.enforced or any(it.enforced for it in each.entries.values())
    ]
    others = [each for each in enforcing if each.spec.provider_config_ref != idle]
    return others and [*others, *(_paused(each) for each in enforcing if each not in others)]


def _paused(policy: Standard) -> Standard:
    """Where it wins, nothing is done."""
    return policy._replace(spec=replace(policy.spec, suspended=True))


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

    def merge(
        self, own: Leaves, policies: Sequence[Standard], left_to: Sequence[Standard] = ()
    ) -> Merged:
        """A field that one of `left_to` would give is left alone, and nothing says so."""
        every = [*policies, *map(_paused, left_to)]
        offers = (offer for each in every for offer in _offers(each))
        fields, given = merged(self._kind, own, offers, (each.name for each in every))
        return Merged(fields, {each.name: given[each.name] for each in policies})

    def overlay(self, own: ManagedSpec, result: Merged) -> Overlay:
        spec, mistake = self._converted(result.fields, own)
        if mistake and not own.problem():
            mistake += f" (with the values of the policies {', '.join(result.given)})"
        given = tuple(result.given.values())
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
        self,
        carrier: Ref,
        policies: Sequence[Standard],
        like: ManagedSpec | None = None,
        stand_in: Ref | None = None,
    ) -> _Conflicts:
        """What is not enforced rests whenever the repository's own spec, `like`, does.

        A `stand_in` takes over what is enforced, with the environment that it is in.
        """
        offers: dict[Any, list[Offer]] = defaultdict(list)
        for policy in policies:
            for key, entry in policy.entries.items():
                value = _Offered(policy, key, entry)
                offers[entry.thing].append(
                    Offer(policy.name, entry.enforced, policy.spec.priority, value)
                )
        conflicts: _Conflicts = defaultdict(list)
        parents: dict[Any, Ref] = {}
        enforced = [thing for thing, made in offers.items() if any(it.enforced for it in made)]
        firm = {*enforced, *(thing[1] for thing in enforced)}
        for thing in sorted(offers, key=lambda each: each[1] is not None):
            for each in offers[thing]:
                self.yields[each.value.ref(carrier)] = _LEFT_AS_IT_IS
            home = stand_in if stand_in and (thing[1] or thing) in firm else carrier
            first, *others = (each.value for each in best(offers[thing]))
            if any(each.asks != first.asks for each in others):
                for each in (first, *others):
                    conflicts[each.policy.name].append(f"resources.{each.entry.name}")
            elif parent := (parents.get(thing[1]) if thing[1] else home):
                mode = None if thing in firm else like
                parents[thing] = first.ref(home)
                self.yields[parents[thing]] = first.made(home, parent, self._known, mode)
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

    def made(self, carrier: Ref, parent: Ref, subject: Named, like: ManagedSpec | None) -> Yield:
        policy, entry = self.policy, self.entry
        modes = [policy.spec, *([like] if like else [])]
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
            subject=subject.name,
            subject_id=subject.id,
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
