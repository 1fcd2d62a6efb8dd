"""Reaches a team or a repository by its name, on a host that answers 404 to its ID.

Requests go by ID, since a name can pass to another. Enterprise Server lacks some of those routes.
The documented route by name is then used, and only while the name is seen to have the same ID.
"""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TypeVar

from controller.github.cache.view import View
from controller.github.errors import Moved, NotFound
from controller.github.messages import Request, Response, path
from controller.github.state import Repository, State, Team

T = TypeVar("T")


class _Identified(State, frozen=True):
    id: int


def _by_id(owner: Team | Repository) -> str:
    return owner.path if isinstance(owner, Team) else path("repositories", owner.id)


def _by_name(view: View, owner: Team | Repository) -> str:
    return view.org_path("teams", owner.slug) if isinstance(owner, Team) else owner.path


async def _still_named(view: View, owner: Team | Repository) -> bool:
    """Asks GitHub, and never the cache."""
    try:
        return (await view.get(_by_name(view, owner), _Identified)).id == owner.id
    except (NotFound, Moved):
        return False


async def read(view: View, team: Team, get: Callable[[str], Awaitable[T]]) -> T:
    """Calls `get` with the team's path. The slug is checked afterwards, as a read does no harm."""
    try:
        return await get(team.path)
    except NotFound:
        found = await get(_by_name(view, team))
        if not await _still_named(view, team):
            raise
        return found


async def find(view: View, team: Team, below: str, kind: type[T]) -> T | None:
    """For what is often absent. Only Enterprise Server is asked twice: elsewhere it costs quota."""
    if not view.cache.client.endpoint.is_server:
        return await view.find(team.path + below, kind)
    try:
        return await read(view, team, lambda at: view.get(at + below, kind))
    except NotFound:
        return None


async def exists(view: View, team: Team, below: str) -> bool:
    client = view.cache.client
    try:
        await read(view, team, lambda at: client.get_response(view.priority, at + below))
    except NotFound:
        return False
    return True


async def get_all(view: View, team: Team, below: str, kind: type[T]) -> list[T]:
    return await read(view, team, lambda at: view.get_all(at + below, kind))


async def write(view: View, request: Request, guard: Callable[[], None]) -> Response:
    """A 404 means that nothing was done, so the write can be sent again by name."""
    client, owner = view.cache.client, request.by_id_of
    try:
        return await client.write(request, guard)
    except NotFound:
        if owner is None:
            raise
        # The first turn has counted what it creates. The name is checked after the wait.
        await client.write_turn(view.priority, replace(request, creates=False))
        if not await _still_named(view, owner):
            raise
    target = _by_name(view, owner) + request.path.removeprefix(_by_id(owner))
    return await client.write(replace(request, path=target), guard)
