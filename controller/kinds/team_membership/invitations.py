"""The invitation to the organisation that GitHub sends when an outsider is added to a team.

Taking them out of the team leaves it open, and accepting it would still make them a member. So the
last membership to need it withdraws it, provided that a membership caused it.
"""

from dataclasses import dataclass

from cachetools import LRUCache

from controller.api.base import ManagedStatus
from controller.api.reasons import Reason
from controller.github.directory.people import Invitation
from controller.github.reader import Reader
from controller.github.state import User, Who
from controller.kinds.shared.people.standing import Standing, naming, with_access
from controller.kinds.shared.people.tags import ACCESS
from controller.kinds.team_membership.model import TeamMembershipStatus
from controller.lifecycle.bars import Bar, bar_on
from controller.lifecycle.kind import AnyResolved

# GitHub sends at most 500 invitations a day.
MAX_HANDED_ON = 1000


class _HandedOn(LRUCache[int, int]):
    """By user ID, the invitations left open for a membership that has yet to be applied."""

    def __init__(self) -> None:
        super().__init__(MAX_HANDED_ON)


@dataclass(frozen=True, slots=True)
class Spare:
    """An open invitation that nothing needs once this membership has gone."""

    invitation: Invitation
    user: User
    # Whether the credential sent it. If not, a person has replaced the one that was caused here.
    sent_by_credential: bool


def caused(status: ManagedStatus) -> bool:
    """Whether a status says that a team membership caused the invitation, if one is open."""
    if not isinstance(status, TeamMembershipStatus):
        return False
    # The count leaves out another's invitation, and is kept on a move to another team.
    if status.invitation_pending or (status.invitations_sent and not status.has_identity):
        return status.invitations_sent > 0
    # It has just added an outsider, and has yet to see what came of that.
    return status.claimed and not (status.state or status.invitations_sent)


async def anothers(obj: AnyResolved, github: Reader, user: User, standing: Standing) -> bool:
    """Whether the user's open invitation is a member object's or a person's, and no team's."""
    if standing.declared:
        return True
    sharing = naming(obj, ACCESS, Who(user.login, user.id)).values()
    others = (each for each in sharing if each.metadata.key != obj.metadata.key)
    if caused(obj.status) or any(caused(each.status) for each in others):
        return False
    handed_on = github.cache.memo(_HandedOn).get(user.id)
    invitation = await github.people.invitation(user.login) if handed_on else None
    return invitation is None or invitation.id != handed_on


async def spare(obj: AnyResolved, github: Reader, who: Who, standing: Standing) -> Spare | None:
    """The invitation that the removal of this membership would leave behind for nothing."""
    if standing.declared or not caused(obj.status):
        return None
    user = await github.people.user(who)
    invitation = user and await github.people.invitation(user.login)
    # A team's invitation is never to be an owner, so someone has made this one their own.
    if not user or not invitation or invitation.role != "direct_member":
        return None
    if _still_declared(obj, Who(user.login, user.id)):
        github.cache.memo(_HandedOn)[user.id] = invitation.id
        return None
    sent = await github.people.is_credential(invitation.inviter)
    if await github.people.invitation_teams(invitation) - set(obj.scope.ids):
        return None
    return Spare(invitation, user, sent)


def _still_declared(obj: AnyResolved, who: Who) -> bool:
    """Whether a membership that stays would invite the user. After a move, that is this one."""
    return any(
        isinstance(each.status, TeamMembershipStatus)
        and obj.others.counts(ref, each)
        and each.status.reason != Reason.ACCESS_DENIED
        and bar_on(each, obj.scope.organization) is not Bar.STANDING
        for ref, each in with_access(obj, who).items()
    )
