"""Finds out whether an organisation's ruleset selects no repository, which GitHub accepts."""

from collections.abc import Iterator

from controller.api.base import ManagedSpec
from controller.api.references import REPOSITORY, provider_ref
from controller.github.errors import Refused
from controller.github.reader import Reader
from controller.kinds.organization_ruleset.model import (
    Conditions,
    RepositoryName,
    RepositoryProperty,
)
from controller.kinds.shared.rulesets import patterns
from controller.lifecycle.cluster import Cluster
from controller.lifecycle.contrast import shown

_VISIBILITIES = frozenset({"public", "private", "internal"})


async def warnings(conditions: Conditions, cluster: Cluster, github: Reader) -> tuple[str, ...]:
    if by_property := conditions.repository_property:
        return tuple(_contradictions(by_property))
    if (by_name := conditions.repository_name) is None:
        return ()
    if flaws := tuple(patterns.of_repositories(by_name.include, by_name.exclude)):
        return flaws
    if await _may_select(by_name, cluster, github):
        return ()
    return ("spec.conditions.repositoryName: selects no repository that exists or is declared",)


async def _may_select(by_name: RepositoryName, cluster: Cluster, github: Reader) -> bool:
    include, exclude = by_name.include, by_name.exclude
    # A ruleset for every repository is not worth a list of them.
    if patterns.ALL in include or len(include) + len(exclude) > patterns.MAX_PATTERNS:
        return True
    if any(patterns.selects(include, exclude, name) for name in _declared(cluster)):
        return True
    try:
        listed = await github.repositories.listed()
        found = any(patterns.selects(include, exclude, each.name) for each in listed)
        return found or not await github.repositories.sees_all()
    except Refused:
        return True


def _declared(cluster: Cluster) -> Iterator[str]:
    """The names of the repositories that objects declare in the same organisation."""
    home = cluster.chain.provider.spec.home
    here = (each for each in cluster.cache.providers() if each.spec.home == home)
    providers = {provider_ref(each.metadata.name) for each in here}
    for obj in cluster.cache.stores[REPOSITORY].values():
        if isinstance(obj.spec, ManagedSpec) and obj.spec.parent("") in providers:
            yield obj.spec.external_name


def _contradictions(by_property: RepositoryProperty) -> Iterator[str]:
    field = "spec.conditions.repositoryProperty"
    excluded: dict[tuple[str, str], set[str]] = {}
    for each in by_property.exclude:
        excluded.setdefault((each.source, each.name), set()).update(each.property_values)
    for index, each in enumerate(by_property.include):
        if set(each.property_values) <= excluded.get((each.source, each.name), set()):
            yield (
                f"{field}.include[{index}]: every value of {shown(each.name)} is also excluded, "
                "so the rules cover no repository"
            )
    # A custom property can have several values at once, and a repository has one visibility.
    key = "system", "visibility"
    wanted = [set(it.property_values) for it in by_property.include if (it.source, it.name) == key]
    if wanted and not _VISIBILITIES.intersection(*wanted):
        yield f"{field}.include: no repository has such a visibility, so the rules cover none"
    elif excluded.get(key, set()) >= _VISIBILITIES:
        yield f"{field}.exclude: every visibility is excluded, so the rules cover no repository"
