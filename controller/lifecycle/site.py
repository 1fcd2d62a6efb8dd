"""Resolves what an object refers to besides its parent. Nothing here asks GitHub."""

from controller.api.actions import VARIABLE, VariableStatus
from controller.api.base import AnyObject, Managed, ManagedSpec, Named, Status
from controller.api.environment import EnvironmentSpec
from controller.api.provider import Provider
from controller.api.reasons import Reason
from controller.api.references import SECRET, TEAM_SLUG, Ref
from controller.api.repository import RepositoryStatus
from controller.api.team import TeamStatus
from controller.lifecycle.decide.location import ParentChain, at_home
from controller.lifecycle.kind import Selection, Site, Source
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.problems import Waiting, invalid

# For an observer to compare with. It differs from every team's ID, and from having no parent.
_NO_TEAM = -1


def site_of(cache: ObjectCache, obj: Managed, found: ParentChain, source: Source | None) -> Site:
    return Site(
        organization=found.provider.spec.organization,
        source=source,
        selection=_selection(cache, obj, found.provider),
        above=_above(cache, obj, found.provider),
        managed_teams=_managed_teams(cache, obj, found.provider),
        concealed=_shares_with_a_secret(cache, obj, found),
    )


def draws_on_secret(obj: AnyObject) -> bool:
    source = isinstance(obj.spec, ManagedSpec) and obj.spec.source(obj.metadata.namespace)
    return bool(source and source.ref.kind == SECRET)


def nesting(cache: ObjectCache, obj: Managed) -> list[Ref]:
    """The objects that this one is nested under, nearest first, up to the end or a repeat."""
    chain: dict[Ref, None] = {}
    ref = obj.spec.above(obj.metadata.namespace)
    while ref and ref not in chain:
        chain[ref] = None
        above = cache.get(ref)
        spec = above.spec if above else None
        ref = spec.above(ref.key.namespace) if isinstance(spec, ManagedSpec) else None
    return list(chain)


def check_spec(cache: ObjectCache, obj: Managed) -> None:
    if mistake := obj.spec.problem():
        raise invalid(mistake)
    names = [ref.key.name for ref in nesting(cache, obj)]
    if obj.metadata.name in names:
        cycle = " -> ".join([obj.metadata.name, *names])
        raise invalid(f"spec.parentTeamRef: the teams form a cycle: {cycle}")


def unprotected(found: ParentChain) -> str:
    """Why the environment that an object is in cannot be trusted with a secret yet."""
    for ref, parent in found.parents:
        spec, status = parent.spec, parent.status
        if not (isinstance(spec, EnvironmentSpec) and spec.declares_protection):
            continue
        # A suspended environment does not count: its status no longer says how it fared.
        if not (status.ready and status.applied_spec == spec.fingerprint()):
            return f"the protection that {ref} declares is not confirmed yet"
    return ""


def seen_missing(status: Status) -> bool:
    """Whether an observer has looked for its thing, and GitHub has none."""
    return status.reason == Reason.DRIFT_DETECTED and not status.has_identity


def _above(cache: ObjectCache, obj: Managed, provider: Provider) -> Named | None:
    ref = obj.spec.above(obj.metadata.namespace)
    if ref is None:
        return None
    above = cache.get(ref)
    if obj.status.observing and above and seen_missing(above.status):
        return Named(_NO_TEAM, ref.key.name)
    if fault := _fault(cache, ref, provider):
        quiet = above is not None and not above.status.reason
        raise Waiting(Reason.DEPENDENCY_UNAVAILABLE, fault, quiet=quiet)
    assert above
    assert isinstance(above.status, TeamStatus)
    return Named(above.status.team_id, above.status.slug or ref.key.name)


def _managed_teams(cache: ObjectCache, obj: Managed, provider: Provider) -> frozenset[int]:
    slugs = (ref for ref in obj.spec.references(obj.metadata.namespace) if ref.kind == TEAM_SLUG)
    statuses = (team.status for slug in slugs for team in cache.teams_with(slug))
    return frozenset(
        s.team_id for s in statuses if isinstance(s, TeamStatus) and at_home(s, provider)
    )


def _shares_with_a_secret(cache: ObjectCache, obj: Managed, found: ParentChain) -> bool:
    if not isinstance(obj.status, VariableStatus):
        return False
    others = cache.recording(VARIABLE.kind, found.location().scope_ref, obj.spec.external_name)
    return any(map(draws_on_secret, others))


def _selection(cache: ObjectCache, obj: Managed, provider: Provider) -> Selection:
    found, unresolved = [], []
    for ref in obj.spec.selected(obj.metadata.namespace):
        entry = cache.get(ref)
        if fault := _fault(cache, ref, provider):
            unresolved.append(fault)
        elif entry and isinstance(entry.status, RepositoryStatus):
            found.append(Named(entry.status.repository_id, entry.status.name or ref.key.name))
    return Selection(tuple(found), tuple(unresolved))


def _fault(cache: ObjectCache, ref: Ref, provider: Provider) -> str:
    """Why an object's recorded ID cannot be used under `provider`."""
    entry = cache.get(ref)
    if entry is None:
        return f"{ref} does not exist"
    status = entry.status
    if not isinstance(status, RepositoryStatus | TeamStatus) or not status.has_identity:
        return f"{ref} has not been created or adopted in GitHub"
    if status.provider_config_ref != provider.metadata.name:
        return f"{ref} uses another provider"
    if not at_home(status, provider):
        return f"{ref} belongs to the provider's former organisation or host"
    return ""
