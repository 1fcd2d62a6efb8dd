"""Writes to the organisation's members. A role is always sent: left out, it would demote."""

from controller.github.messages import Request, path
from controller.github.state import User
from controller.kinds.shared.people.remote import member_keys


def set_member(organization: str, user: User, role: str, *, invites: bool) -> Request:
    target = path("orgs", organization, "memberships", user.login)
    return Request("PUT", target, {"role": role}, member_keys(user), creates=invites)


def remove_member(organization: str, user: User) -> Request:
    target = path("orgs", organization, "memberships", user.login)
    return Request("DELETE", target, invalidates=member_keys(user))
