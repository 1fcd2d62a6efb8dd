"""Whom the organisation, or the operator, cannot do without."""

from controller.github.reader import Reader
from controller.github.state import Membership
from controller.kinds.shared.people import users


def is_owner(membership: Membership) -> bool:
    return membership.role == "admin" and not membership.pending


async def why_indispensable(membership: Membership, github: Reader) -> str:
    """Who the member is, if they may be neither removed nor demoted. Otherwise empty."""
    itself = (await github.people.credential_role()).user
    if itself and itself.id == membership.user.id:
        return users.OWN_USER
    if is_owner(membership):
        others = [each for each in await github.people.owners() if each.id != membership.user.id]
        return "" if others else "the organisation's last owner"
    return ""
