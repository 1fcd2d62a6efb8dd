"""The organisation's repositories, and the labels and autolinks that a repository's spec lacks."""

from controller.api.base import Object
from controller.api.references import REPOSITORY
from controller.kinds.repository import discover
from controller.kinds.repository.model import RepositorySpec, RepositoryStatus
from controller.kinds.repository.parts.autolinks import remote as autolinks
from controller.kinds.repository.parts.labels import remote as labels
from controller.kinds.repository.parts.labels.names import folded, is_addressable
from controller.kinds.repository.parts.labels.part import DEFAULTS
from controller.kinds.shared.permissions import (
    ADMINISTRATION,
    ISSUES,
    METADATA,
    ORGANIZATION_ADMINISTRATION,
    READ,
    WRITE,
)
from controller.lifecycle.discovery import Search
from controller.lifecycle.inventory import Among, Clue, Inventory, Spared, Thing, exempt
from controller.lifecycle.kind import Event
from controller.lifecycle.permissions import Feature, Need, Permissions, Plan

_Repository = Object[RepositorySpec, RepositoryStatus]

_DEFAULT_NAMES = frozenset(name for name, *_ in DEFAULTS)
# Without it, a token cannot show that it sees every repository.
_SEES_ALL = Need(
    ORGANIZATION_ADMINISTRATION,
    READ,
    READ,
    only_tokens=True,
    classic="read:org",
)


async def _find_repositories(search: Search) -> list[Thing]:
    return [Thing(name=each.name, id=each.id) for each in await discover.find(search)]


async def _find_labels(search: Search) -> list[Thing]:
    listed = await search.github.read(labels.LABELS, search.scope.in_repository)
    return [_label(search, each) for each in listed]


def _label(search: Search, held: labels.Label) -> Thing:
    name = folded(held.name)

    def lists_it(obj: _Repository) -> bool:
        """By any of its names, or by the ID that follows it through a rename."""
        recorded, declared = obj.status.label_ids or {}, obj.spec.labels or ()
        return any(
            name in map(folded, each.names) or recorded.get(folded(each.name)) == held.node_id
            for each in declared
        )

    if name in _DEFAULT_NAMES:
        return Thing(name=held.name, spared=exempt("it is one of GitHub's defaults"))
    addressable = is_addressable(name)
    return Thing(
        name=held.name,
        key=held.node_id,
        clues=(Clue(Among.PARENTS, lists_it),),
        spared=None if addressable else Spared("its name cannot stand in a request"),
        removal=labels.remove(search.scope.in_repository, held) if addressable else None,
    )


async def _find_autolinks(search: Search) -> list[Thing]:
    listed = await search.github.read(autolinks.AUTOLINKS, search.scope.in_repository)
    return [_autolink(search, each) for each in listed]


def _autolink(search: Search, held: autolinks.Autolink) -> Thing:
    def lists_it(obj: _Repository) -> bool:
        return any(each.key == held.key_prefix.lower() for each in obj.spec.autolinks or ())

    return Thing(
        name=held.key_prefix,
        id=held.id,
        clues=(Clue(Among.PARENTS, lists_it),),
        removal=autolinks.remove(search.scope.in_repository, held),
    )


def _watches_labels(obj: _Repository) -> bool:
    return bool(obj.spec.undeclared and "labels" in obj.spec.undeclared.modes)


EVENTS = (Event("label", "repository", METADATA, when=_watches_labels),)
INVENTORIES = (
    Inventory(
        collection="repositories",
        noun="repository",
        find=_find_repositories,
        permissions=Permissions((Need(METADATA, READ, READ), _SEES_ALL)),
    ),
    Inventory(
        collection="labels",
        noun="label",
        find=_find_labels,
        within=(REPOSITORY,),
        own=False,
        bulk=(labels.LABELS.bulk,),
        permissions=Permissions((Need(ISSUES, WRITE, READ),)),
    ),
    Inventory(
        collection="autolinks",
        noun="autolink",
        find=_find_autolinks,
        within=(REPOSITORY,),
        own=False,
        permissions=Permissions(
            (Need(ADMINISTRATION, WRITE, READ),), (Feature("Autolinks", Plan.TEAM),)
        ),
    ),
)
