"""The values of custom properties: one repository's, and every repository's in one list.

A repository without a value shows the default of a required property, and nothing marks it.
"""

from collections.abc import Iterable, Mapping
from sys import intern
from typing import NamedTuple

from controller.github.cache.collection import Collection
from controller.github.cache.view import View
from controller.github.messages import CacheKey, Request, path
from controller.github.state import Repository, Scope, State
from controller.kinds.shared.properties.definitions import PropertyValue, items

# By the property's name as its definition spells it. One without a value is absent.
Values = Mapping[str, PropertyValue]


class Listed(NamedTuple):
    repository: str
    values: Values


class _Value(State, frozen=True):
    property_name: str
    value: PropertyValue | None = None


class _Row(State, frozen=True):
    repository_id: int
    repository_name: str
    properties: tuple[_Value, ...] = ()


def _values(listed: Iterable[_Value]) -> Values:
    # Thousands of repositories have the same few names and values.
    return {
        intern(it.property_name): intern(it.value) if isinstance(it.value, str) else items(it.value)
        for it in listed
        if it.value
    }


async def _load_all(view: View, _scope: Scope) -> dict[int, Listed]:
    # GitHub's own filter goes through its search, which lags.
    rows = await view.get_all(view.org_path("properties", "values"), _Row)
    return {it.repository_id: Listed(it.repository_name, _values(it.properties)) for it in rows}


async def _load_own(view: View, repository: Repository) -> Values:
    return _values(await view.get(repository.path + path("properties", "values"), list[_Value]))


# By the repository's ID, at one request for each 100. The operator's own write to a repository
# leaves it in place, since `values_of` then asks about that one.
ALL_VALUES: Collection[Scope, dict[int, Listed]] = Collection(load=_load_all, empty=dict, bulk=None)
# The same list, read again after any such write.
LATEST_VALUES: Collection[Scope, dict[int, Listed]] = Collection(
    load=_load_all, empty=dict, bulk=None
)
_OWN: Collection[Repository, Values] = Collection(load=_load_own, empty=dict, bulk=None)


async def values_of(view: View, repository: Repository) -> Values:
    """From the organisation's list, unless reads are fresh or the repository is newer than that."""
    listed = await view.read_for(_OWN.key(repository), ALL_VALUES, Scope(view.organization))
    if listed and repository.id in listed:
        return listed[repository.id].values
    return await view.read(_OWN, repository)


def lists(scope: Scope) -> tuple[CacheKey, ...]:
    """What a change to a definition outdates, as its default shows in every repository."""
    return ALL_VALUES.key(scope), LATEST_VALUES.key(scope)


def set_values(
    scope: Scope, repository: Repository, values: Mapping[str, PropertyValue | None]
) -> Request:
    """Sets these and leaves the rest. The repository's own route may not edit every property."""
    listed = [{"property_name": name, "value": value} for name, value in values.items()]
    return Request(
        "PATCH",
        path("orgs", scope.organization, "properties", "values"),
        {"repository_names": [repository.name], "properties": listed},
        (_OWN.key(repository), LATEST_VALUES.key(scope)),
    )
