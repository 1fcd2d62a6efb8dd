"""Writes to a team's members. A role is always sent: left out, it would demote."""

from controller.github.cache import keys
from controller.github.directory.people import Invitation
from controller.github.directory.teams import TEAM_INVITEES
from controller.github.messages import CacheKey, Request, path
from controller.github.state import Team, User


def member_keys(user: User) -> tuple[CacheKey, ...]:
    """Where the cache holds a user's membership of the organisation."""
    lists = keys.OWNERS, keys.INVITEES
    return keys.member(user.id), keys.member(user.login), *lists


def _team_member(team: Team, user: User) -> tuple[CacheKey, ...]:
    own = keys.team_member(team.id, user.id), keys.team_member(team.id, user.login)
    return (*own, TEAM_INVITEES.key(team), *member_keys(user))


def set_team_member(team: Team, user: User, role: str, *, invites: bool) -> Request:
    target = team.path + path("memberships", user.login)
    return Request(
        "PUT", target, {"role": role}, _team_member(team, user), creates=invites, by_id_of=team
    )


def remove_team_member(team: Team, user: User) -> Request:
    target = team.path + path("memberships", user.login)
    return Request("DELETE", target, invalidates=_team_member(team, user), by_id_of=team)


def withdraw_invitation(organization: str, invitation: Invitation, user: User) -> Request:
    """It goes by the invitation's ID. The route by login would remove one who has just accepted."""
    target = path("orgs", organization, "invitations", invitation.id)
    return Request("DELETE", target, invalidates=member_keys(user))
