"""What Actions secrets and variables share: their scopes, and who may use an organisation's."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from controller.api.actions import ActionsSpec, ActionsStatus
from controller.api.base import Object
from controller.api.reasons import Reason
from controller.github.reader import Reader
from controller.github.reads.actions import Collection
from controller.github.state import ActionsValue
from controller.github.writes import actions
from controller.github.writes.actions import Sharing
from controller.lifecycle.change import Change, Difference, Verb, differences
from controller.lifecycle.kind import Site, Source
from controller.lifecycle.problems import Problem, Stalled, Waiting

AnyValue = Object[ActionsSpec, ActionsStatus]


@dataclass(frozen=True, slots=True)
class Stored:
    value: ActionsValue | None
    sharing: Sharing | None = None
    wanted_sharing: Sharing | None = None
    unresolved: tuple[str, ...] = ()

    @property
    def problem(self) -> Problem | None:
        if not self.unresolved:
            return None
        message = "the value is up to date and no repository has lost access, but "
        return Waiting(Reason.DEPENDENCY_UNAVAILABLE, message + "; ".join(self.unresolved))


async def observe(collection: Collection, obj: AnyValue, site: Site, github: Reader) -> Stored:
    value = await github.actions.one(collection, site.scope, obj.spec.name)
    target = obj.spec.target.organization
    if target is None or site.deleting:
        return Stored(value)
    current: frozenset[int] = frozenset()
    if value and value.visibility == "selected":
        current = await github.actions.selected(collection, site.scope, value.name)
    sharing = Sharing(value.visibility or "", current) if value else None
    if target.visibility != "selected":
        return Stored(value, sharing, Sharing(target.visibility))
    wanted, unresolved = await _selected(site, current, github)
    # An entry that cannot be resolved may stand for any repository that has access now.
    ids = wanted | current if unresolved else wanted
    return Stored(value, sharing, Sharing("selected", ids), unresolved)


def source_of(site: Site) -> Source:
    assert site.source
    return site.source


def source_fields(source: Source) -> dict[str, Any]:
    return {
        "source_secret_uid": source.uid,
        "source_secret_resource_version": source.resource_version,
    }


def same_version(obj: AnyValue, source: Source) -> bool:
    return obj.status.source_version == (source.uid, source.resource_version)


def check_selection(obj: AnyValue) -> None:
    target = obj.spec.target.organization
    if target and (target.visibility == "selected") != bool(target.selected_repository_refs):
        raise Stalled(
            Reason.DEPENDENCY_UNAVAILABLE,
            "spec.target.organization.selectedRepositoryRefs: list at least one repository when "
            "visibility is selected, and none otherwise",
        )


def sharing_differences(stored: Stored) -> tuple[Difference, ...]:
    return differences(_sharing_fields(stored.wanted_sharing), _sharing_fields(stored.sharing))


def removal(collection: Collection, site: Site, stored: Stored) -> Iterator[Change]:
    if value := stored.value:
        request = actions.remove(collection, site.scope, value.name)
        yield Change(Verb.DELETE, subject(collection, value.name, site), request)


def subject(collection: Collection, name: str, site: Site) -> str:
    parts = [part.name for part in (site.repository, site.environment) if part]
    return (
        f"{collection.removesuffix('s')} {name.upper()} of {'/'.join(parts) or site.organization}"
    )


def _sharing_fields(sharing: Sharing | None) -> dict[str, Any]:
    if sharing is None:
        return {}
    ids = sorted(sharing.repository_ids) if sharing.visibility == "selected" else None
    return {"visibility": sharing.visibility, "selectedRepositoryRefs": ids}


async def _selected(
    site: Site, current: frozenset[int], github: Reader
) -> tuple[frozenset[int], tuple[str, ...]]:
    ids, unresolved = set(), list(site.selection.unresolved)
    for number, name in site.selection.repositories:
        if number in current or await github.repositories.is_here(number):
            ids.add(number)
        else:
            unresolved.append(f"GitHub does not show the repository {name}")
    return frozenset(ids), tuple(unresolved)
