"""Follows an object's references to its provider, and to the place in GitHub that it means.

Nothing here asks GitHub. A child learns its parent's ID from the parent's status, so it follows
the parent through a rename and never mistakes a namesake for it.
"""

from typing import cast

import msgspec
from msgspec.structs import replace

from controller.api.access import CollaboratorStatus, TeamAccessStatus
from controller.api.base import Managed, ManagedSpec, ManagedStatus, Named, Place
from controller.api.environment import EnvironmentStatus
from controller.api.membership import MembershipStatus
from controller.api.provider import Provider, ProviderSpec
from controller.api.reasons import Reason
from controller.api.references import PROVIDER, REPOSITORY, Ref, provider_ref
from controller.api.repository import RepositoryStatus
from controller.api.ruleset import RulesetStatus
from controller.api.team import TeamStatus
from controller.lifecycle.catalog import Catalog, folded
from controller.lifecycle.problems import Problem, Stalled, Waiting

_IDENTITIES = (
    (CollaboratorStatus, ("user_id", "username")),
    (MembershipStatus, ("user_id", "username")),
    (TeamAccessStatus, ("team_id",)),
    (RulesetStatus, ("bypass_actor_ids",)),
)


class Address(msgspec.Struct, frozen=True):
    provider: Provider
    place: Place

    def holds(self, status: ManagedStatus) -> bool:
        """Whether what a status records is here."""
        return at_home(status, self.provider) and same_place(status.place, self.place)


class Lineage(msgspec.Struct, frozen=True):
    provider: Provider
    # From the nearest parent outwards.
    parents: tuple[tuple[Ref, Managed], ...]

    @property
    def repository(self) -> Managed | None:
        return next((obj for ref, obj in self.parents if ref.kind == REPOSITORY), None)

    def observes(self, obj: Managed) -> bool:
        return obj.spec.observes or self.provider.spec.observes

    def address(self) -> Address:
        """Raises until every parent has been created or adopted."""
        place = Place()
        for ref, parent in reversed(self.parents):
            if not parent.status.recorded or not Address(self.provider, place).holds(parent.status):
                raise Waiting(
                    Reason.DEPENDENCY_UNAVAILABLE,
                    f"{ref} has not been created or adopted in GitHub",
                    # Its first pass is on its way, and will wake this object.
                    quiet=not parent.status.reason,
                )
            place = _inside(place, parent)
        return Address(self.provider, place)


def lineage(catalog: Catalog, obj: Managed) -> Lineage:
    parents: list[tuple[Ref, Managed]] = []
    ref = obj.spec.parent(obj.metadata.namespace)
    while ref.kind != PROVIDER:
        parent = catalog.get(ref)
        if parent is None or not isinstance(parent.spec, ManagedSpec):
            raise _unavailable(ref, exists=parent is not None)
        parents.append((ref, cast(Managed, parent)))
        ref = parent.spec.parent(ref.key.namespace)
    return Lineage(provider_named(catalog, ref.key.name), tuple(parents))


def provider_named(catalog: Catalog, name: str) -> Provider:
    provider = catalog.get(provider_ref(name))
    if provider is None or not isinstance(provider.spec, ProviderSpec):
        raise _unavailable(provider_ref(name), exists=provider is not None)
    return cast(Provider, provider)


def recorded_address(catalog: Catalog, obj: Managed) -> Address:
    """Where status says that the thing is. It needs no parent, which may be gone by now."""
    status = obj.status
    try:
        current: Address | None = lineage(catalog, obj).address()
    except Problem:
        current = None
    # The reference operator recorded its parents' names alone. Their IDs are safer.
    if current and current.holds(status):
        return current
    address = Address(provider_named(catalog, status.provider_config_ref), status.place)
    check_provider(status, address.provider)
    return address


def with_provider(status: ManagedStatus, provider: Provider) -> ManagedStatus:
    return replace(
        status,
        provider_config_ref=provider.metadata.name,
        organization=provider.spec.organization,
        api_url=provider.spec.root,
    )


def check_provider(status: ManagedStatus, provider: Provider) -> None:
    same_name = status.provider_config_ref == provider.metadata.name
    if status.claimed and same_name and not at_home(status, provider):
        raise Stalled(
            Reason.PROVIDER_CHANGED,
            f"this object belongs to {status.organization} at "
            f"{status.api_url or 'its former address'}, but {provider_ref(provider.metadata.name)} "
            f"now names {provider.spec.organization} at {provider.spec.root}; restore the "
            "provider, or delete this object under the Orphan policy and apply it again",
        )


def at_home(status: ManagedStatus, provider: Provider) -> bool:
    root, organization = provider.spec.home
    recorded = status.api_url.casefold(), status.organization.casefold()
    return recorded[0] in ("", root) and recorded[1] in ("", organization)


def same_place(recorded: Place, place: Place) -> bool:
    return all(map(_same, recorded, place))


def released(status: ManagedStatus, provider: Provider) -> ManagedStatus:
    """A status that claims nothing, and still knows whom the names in the spec stand for.

    Otherwise a login or slug that has changed hands would let a stranger into the next place.
    """
    blank = status.cleared()
    kept: tuple[str, ...] = ()
    if at_home(status, provider):
        kept = next((names for kind, names in _IDENTITIES if isinstance(status, kind)), ())
    known = {name: getattr(status, name) for name in (*kept, "observing")}
    return with_provider(replace(blank, **known), provider)


def _same(one: Named | None, other: Named | None) -> bool:
    if one is None or other is None:
        return one is other
    return one.id == other.id if one.id and other.id else folded(one.name) == folded(other.name)


def _inside(place: Place, parent: Managed) -> Place:
    match parent.status:
        case RepositoryStatus(repository_id=number, name=name):
            return place._replace(repository=Named(number, name or parent.spec.remote_name))
        case EnvironmentStatus(environment_id=number, environment=name):
            return place._replace(environment=Named(number, name or parent.spec.remote_name))
        case TeamStatus(team_id=number, slug=slug):
            return place._replace(team=Named(number, slug or parent.spec.remote_name))
    raise TypeError(f"nothing lives in a {type(parent.status).__name__}")


def _unavailable(ref: Ref, *, exists: bool) -> Waiting:
    cause = "has an invalid spec" if exists else "does not exist"
    return Waiting(Reason.DEPENDENCY_UNAVAILABLE, f"{ref} {cause}")
