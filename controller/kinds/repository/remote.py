"""A repository's vulnerability alerts and branches, and the writes to a repository."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from controller.github.bulk.prefetch import Bulk
from controller.github.cache import keys
from controller.github.cache.collection import Collection
from controller.github.cache.view import View
from controller.github.errors import Moved
from controller.github.messages import CacheKey, Request, path
from controller.github.state import Repository, State

ALERTS: Collection[Repository, bool] = Collection(
    load=lambda view, repository: view.exists(repository.path + "/vulnerability-alerts"),
    empty=bool,
    bulk=Bulk("repository", "hasVulnerabilityAlertsEnabled", bool),
)


def _itself(repository: Repository) -> tuple[CacheKey, ...]:
    return keys.repository(repository.id), keys.repository_named(repository.name)


def _created(target: str, body: Mapping[str, Any]) -> Request:
    invalidates = (keys.repository_named(body["name"]), keys.ORGANIZATION, keys.REPOSITORY_COUNT)
    return Request("POST", target, body, invalidates, creates=True, creates_repository=True)


def create(organization: str, name: str, visibility: str, settings: Mapping[str, Any]) -> Request:
    # GitHub's default is public, so `private` is never left out. It is also what a host that does
    # not know `internal` falls back on. That is asked for now, as a policy may forbid a change.
    private = visibility != "public"
    body = {**settings, "name": name, "private": private}
    body |= {"visibility": visibility} if visibility == "internal" else {}
    return _created(path("orgs", organization, "repos"), body)


def generate(
    organization: str, name: str, visibility: str, template: tuple[str, str], *, all_branches: bool
) -> Request:
    body = {
        "owner": organization,
        "name": name,
        "private": visibility != "public",
        "include_all_branches": all_branches,
    }
    return _created(path("repos", *template, "generate"), body)


def edit(repository: Repository, settings: Mapping[str, Any]) -> Request:
    """Edits by ID, so that the request never reaches a repository that has taken this name."""
    renamed = (keys.repository_named(settings["name"]),) if "name" in settings else ()
    invalidates = (*_itself(repository), *renamed)
    return Request(
        "PATCH", path("repositories", repository.id), settings, invalidates, by_id_of=repository
    )


def set_topics(repository: Repository, topics: Sequence[str]) -> Request:
    return Request("PUT", repository.path + "/topics", {"names": topics}, _itself(repository))


def set_alerts(repository: Repository, enabled: bool) -> Request:
    method = "PUT" if enabled else "DELETE"
    target = repository.path + "/vulnerability-alerts"
    return Request(method, target, invalidates=(ALERTS.key(repository),))


def remove(repository: Repository) -> Request:
    invalidates = (*_itself(repository), keys.ORGANIZATION, keys.REPOSITORY_COUNT)
    return Request("DELETE", repository.path, invalidates=invalidates)


class _Commit(State, frozen=True):
    parents: tuple[State, ...]


class Branch(State, frozen=True):
    name: str
    commit: _Commit


class Times(State, frozen=True):
    created_at: datetime
    pushed_at: datetime | None = None


async def branch(view: View, repository: Repository, name: str) -> Branch | None:
    """`None` also for a branch's former name, which GitHub leads on to the present one."""
    try:
        found = await view.find(repository.path + path("branches", name), Branch)
    except Moved:
        return None
    return found if found and found.name == name else None


async def has_several_branches(view: View, repository: Repository) -> bool:
    return len(await view.get(repository.path + "/branches?per_page=2", list[State])) > 1


async def times(view: View, repository: Repository) -> Times:
    return await view.get(path("repositories", repository.id), Times)


def rename_branch(repository: Repository, name: str, new_name: str) -> Request:
    """By ID, as `edit` is. If the branch is the default, it stays that."""
    target = path("repositories", repository.id, "branches", name, "rename")
    return Request("POST", target, {"new_name": new_name}, _itself(repository), by_id_of=repository)
