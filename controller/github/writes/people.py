"""Writes to teams and memberships. A role is always sent: left out, it would demote."""

from collections.abc import Mapping
from typing import Any

from controller.github.cache import keys
from controller.github.messages import CacheKey, Request, path
from controller.github.state import Team, User


def _member(user: User) -> tuple[CacheKey, ...]:
    return keys.member(user.id), keys.member(user.login), keys.OWNERS, keys.INVITED


def _team_member(team: Team, user: User) -> tuple[CacheKey, ...]:
    own = keys.team_member(team.id, user.id), keys.team_member(team.id, user.login)
    return (*own, keys.team_invited(team.id), *_member(user))


def _listings(team: Team | None, settings: Mapping[str, Any]) -> tuple[CacheKey, ...]:
    """Where a team shows. An old list of children would pass inherited members off as direct."""
    parents = (team and team.parent and team.parent.id, settings.get("parent_team_id"))
    own = (keys.team(team.id),) if team else ()
    return keys.TEAMS, *own, *(keys.child_teams(each) for each in parents if each)


def set_member(organization: str, user: User, role: str, *, invites: bool) -> Request:
    target = path("orgs", organization, "memberships", user.login)
    return Request("PUT", target, {"role": role}, _member(user), creates=invites)


def remove_member(organization: str, user: User) -> Request:
    target = path("orgs", organization, "memberships", user.login)
    return Request("DELETE", target, invalidates=_member(user))


def create_team(organization: str, settings: Mapping[str, Any]) -> Request:
    target = path("orgs", organization, "teams")
    return Request("POST", target, settings, _listings(None, settings), creates=True)


def edit_team(team: Team, settings: Mapping[str, Any]) -> Request:
    return Request("PATCH", team.path, settings, _listings(team, settings))


def remove_team(team: Team) -> Request:
    return Request("DELETE", team.path, invalidates=_listings(team, {}))


def set_team_member(team: Team, user: User, role: str, *, invites: bool) -> Request:
    target = team.path + path("memberships", user.login)
    return Request("PUT", target, {"role": role}, _team_member(team, user), creates=invites)


def remove_team_member(team: Team, user: User) -> Request:
    target = team.path + path("memberships", user.login)
    return Request("DELETE", target, invalidates=_team_member(team, user))
