"""Writes to teams."""

from collections.abc import Mapping
from typing import Any

from controller.github.cache import keys
from controller.github.messages import CacheKey, Request, path
from controller.github.state import Team


def _listings(team: Team | None, settings: Mapping[str, Any]) -> tuple[CacheKey, ...]:
    """Where the cache holds a team, the child lists of its old and new parent included.

    An old list of children would pass inherited members off as direct.
    """
    parents = (team and team.parent and team.parent.id, settings.get("parent_team_id"))
    own = (keys.team(team.id),) if team else ()
    return keys.TEAMS, *own, *(keys.child_teams(each) for each in parents if each)


def create_team(organization: str, settings: Mapping[str, Any]) -> Request:
    target = path("orgs", organization, "teams")
    return Request("POST", target, settings, _listings(None, settings), creates=True)


def edit_team(team: Team, settings: Mapping[str, Any]) -> Request:
    return Request("PATCH", team.path, settings, _listings(team, settings), by_id_of=team)


def remove_team(team: Team) -> Request:
    return Request("DELETE", team.path, invalidates=_listings(team, {}), by_id_of=team)
