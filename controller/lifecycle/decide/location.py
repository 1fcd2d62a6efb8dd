"""Follows an object's references to its provider, and to the place in GitHub that it means.

Nothing here asks GitHub. A child learns its parent's ID from the parent's status, so it follows
the parent through a rename and never mistakes a namesake for it.
"""

from typing import cast

import msgspec
from msgspec.structs import replace

from controller.api.access import CollaboratorStatus, TeamAccessStatus
from controller.api.base import Managed, ManagedSpec, ManagedStatus, Named, ScopeRef
from controller.api.environment import EnvironmentStatus
from controller.api.membership import MembershipStatus
from controller.api.provider import Provider, ProviderSpec
from controller.api.reasons import Reason
from controller.api.references import PROVIDER, REPOSITORY, Ref, provider_ref
from controller.api.repository import RepositoryStatus
from controller.api.ruleset import RulesetStatus
from controller.api.team import TeamStatus
from controller.lifecycle.object_cache import ObjectCache, folded
from controller.lifecycle.problems import Problem, Stalled, Waiting

_IDENTITIES = (
    (CollaboratorStatus, ("user_id", "username")),
    (MembershipStatus, ("user_id", "username")),
    (TeamAccessStatus, ("team_id",)),
    (RulesetStatus, ("bypass_actor_ids",)),
)


class Location(msgspec.Struct, frozen=True):
    provider: Provider
    scope_ref: ScopeRef

    def matches(self, status: ManagedStatus) -> bool:
        """Whether what a status records is here."""
        return at_home(status, self.provider) and same_scope(status.scope_ref, self.scope_ref)


class ParentChain(msgspec.Struct, frozen=True):
    provider: Provider
    # From the nearest parent outwards.
    parents: tuple[tuple[Ref, Managed], ...]

    @property
    def repository(self) -> Managed | None:
        return next((obj for ref, obj in self.parents if ref.kind == REPOSITORY), None)

    def observes(self, obj: Managed) -> bool:
        return obj.spec.observes or self.provider.spec.observes

    def location(self) -> Location:
        """Raises until every parent has been created or adopted."""
        scope_ref = ScopeRef()
        for ref, parent in reversed(self.parents):
            if not parent.status.has_identity or not Location(self.provider, scope_ref).matches(
                parent.status
            ):
                raise Waiting(
                    Reason.DEPENDENCY_UNAVAILABLE,
                    f"{ref} has not been created or adopted in GitHub",
                    # Its first pass is on its way, and will wake this object.
                    quiet=not parent.status.reason,
                )
            scope_ref = _inside(scope_ref, parent)
        return Location(self.provider, scope_ref)


def parent_chain(cache: ObjectCache, obj: Managed) -> ParentChain:
    parents: list[tuple[Ref, Managed]] = []
    ref = obj.spec.parent(obj.metadata.namespace)
    while ref.kind != PROVIDER:
        parent = cache.get(ref)
        if parent is None or not isinstance(parent.spec, ManagedSpec):
            raise _unavailable(ref, exists=parent is not None)
        parents.append((ref, cast(Managed, parent)))
        ref = parent.spec.parent(ref.key.namespace)
    return ParentChain(provider_named(cache, ref.key.name), tuple(parents))


def provider_named(cache: ObjectCache, name: str) -> Provider:
    provider = cache.get(provider_ref(name))
    if provider is None or not isinstance(provider.spec, ProviderSpec):
        raise _unavailable(provider_ref(name), exists=provider is not None)
    return cast(Provider, provider)


def recorded_location(cache: ObjectCache, obj: Managed) -> Location:
    """Where status says that the thing is. It needs no parent, which may be gone by now."""
    status = obj.status
    try:
        current: Location | None = parent_chain(cache, obj).location()
    except Problem:
        current = None
    # The reference operator recorded its parents' names alone. Their IDs are safer.
    if current and current.matches(status):
        return current
    location = Location(provider_named(cache, status.provider_config_ref), status.scope_ref)
    check_provider(status, location.provider)
    return location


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


def same_scope(recorded: ScopeRef, scope_ref: ScopeRef) -> bool:
    return all(map(_same, recorded, scope_ref))


def without_identity(status: ManagedStatus, provider: Provider) -> ManagedStatus:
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


def _inside(scope_ref: ScopeRef, parent: Managed) -> ScopeRef:
    match parent.status:
        case RepositoryStatus(repository_id=number, name=name):
            return scope_ref._replace(repository=Named(number, name or parent.spec.external_name))
        case EnvironmentStatus(environment_id=number, environment=name):
            return scope_ref._replace(environment=Named(number, name or parent.spec.external_name))
        case TeamStatus(team_id=number, slug=slug):
            return scope_ref._replace(team=Named(number, slug or parent.spec.external_name))
    raise TypeError(f"nothing lives in a {type(parent.status).__name__}")


def _unavailable(ref: Ref, *, exists: bool) -> Waiting:
    cause = "has an invalid spec" if exists else "does not exist"
    return Waiting(Reason.DEPENDENCY_UNAVAILABLE, f"{ref} {cause}")
