"""Withdraws an invitation to the organisation."""

from controller.github.directory.people import Invitation
from controller.github.messages import Request, path
from controller.github.state import User
from controller.kinds.shared.people.remote import member_keys


def withdraw_invitation(organization: str, invitation: Invitation, user: User) -> Request:
    """It goes by the invitation's ID. The route by login would remove one who has just accepted."""
    target = path("orgs", organization, "invitations", invitation.id)
    return Request("DELETE", target, invalidates=member_keys(user))
