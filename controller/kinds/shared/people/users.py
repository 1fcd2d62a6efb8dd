"""Which user an object means, when they may be invited, and what status says of them.

Each invitation mails a person, so one that lapses is not simply drift to be repaired.
"""

from collections.abc import Iterable
from enum import Enum, auto
from typing import Any, NamedTuple

from controller.api.base import Managed, Named, Object
from controller.api.reasons import Reason
from controller.github.errors import Refused
from controller.github.reader import Reader
from controller.github.state import Membership, User, Who, same_name
from controller.kinds.shared.people.model import Invitable, MembershipSpec, MembershipStatus
from controller.lifecycle.discovery import Search, Why
from controller.lifecycle.identity import meant_id
from controller.lifecycle.kind import Observation
from controller.lifecycle.problems import Invited, NoSuchUser, Stalled

MAX_RESENDS = 3
OWN_USER = "the user whose credential the operator uses"


class Lapse(Enum):
    """What became of an invitation that is no longer open."""

    EXPIRED = auto()
    DECLINED = auto()


class Failed(NamedTuple):
    """GitHub has ended an invitation for a cause that sending it again would not mend."""

    cause: str


def who(obj: Managed) -> Who:
    """The user that an object means. With an ID, pinned or recorded, the login is only a hint."""
    number, seen = meant_id(obj), obj.status.actor
    hint = seen.name if number and seen.id == number and seen.name else obj.spec.external_name
    return Who(hint.strip(), number)


async def find(github: Reader, named: Named) -> Named | None:
    user = await github.people.user(Who(named.name.strip(), named.id))
    return Named(user.id, user.login) if user else None


def unanswered(status: Invitable) -> int:
    """How many invitations in a row nobody has accepted."""
    return status.invitations_sent or int(status.invitation_pending)


def known(user: User | None, obj: Managed) -> User:
    if user is None:
        name, number = obj.spec.external_name, meant_id(obj)
        raise NoSuchUser(f"{name} with the ID {number}" if number else name)
    return user


async def would_lock_out(github: Reader, user: User) -> bool:
    """Whether this is the credential's user, and has only what teams and grants give them."""
    try:
        credential_role = await github.people.credential_role()
    except Refused:
        return False  # Collaborators must work without the Members permission.
    return (
        credential_role.user is not None
        and credential_role.user.id == user.id
        and not credential_role.owner
    )


def refusal(verb: str, whom: str = OWN_USER) -> Stalled:
    return Stalled(Reason.CHANGE_REFUSED, f"this would {verb} {whom}")


async def organization_lapse(
    github: Reader, user: User, status: Invitable
) -> Lapse | Failed | None:
    """What became of the last invitation to the organisation, if one went unanswered."""
    if not unanswered(status):
        return None
    # A new invitation can replace the failed one, so their number says nothing.
    if (failure := await github.people.failed_invitation(user.login)) is None:
        return Lapse.DECLINED
    return Failed(failure.cause) if failure.cause else Lapse.EXPIRED


def check_may_invite(
    lapse: Lapse | Failed | None, status: Invitable, login: str, *, requested: bool
) -> None:
    """Raises if an invitation was declined or failed, or too many expired, unless a person asks."""
    again = "; edit the spec or request a reconcile to invite again"
    if requested:
        return
    if isinstance(lapse, Failed):
        message = f"the invitation to {login} failed: {lapse.cause.rstrip('.')}"
        raise Stalled(Reason.INVITATION_FAILED, message + again)
    if lapse is Lapse.DECLINED:
        message = f"the invitation to {login} was declined or cancelled"
        raise Stalled(Reason.INVITATION_DECLINED, message + again)
    if lapse is Lapse.EXPIRED and unanswered(status) > MAX_RESENDS:
        message = f"{unanswered(status)} invitations to {login} have expired"
        raise Stalled(Reason.INVITATION_EXPIRED, message + again)


def admission_records(
    user: User, status: Invitable, lapse: Lapse | Failed | None
) -> dict[str, Any]:
    """The status fields after inviting. The count restarts if a person had to ask for this."""
    counting = lapse is Lapse.EXPIRED and unanswered(status) <= MAX_RESENDS
    sent = unanswered(status) if counting else 0
    return {"username": user.login, "user_id": user.id, "invitations_sent": sent}


def present(user: User, status: Invitable, *, pending: bool) -> dict[str, Any]:
    """The status fields of a user who has access or an open invitation."""
    sent = unanswered(status) + (0 if status.invitation_pending else 1)
    return {
        "username": user.login,
        "user_id": user.id,
        "invitation_pending": pending,
        "invitations_sent": sent if pending else 0,
    }


def absent(status: Invitable) -> dict[str, Any]:
    """The status fields of a user who has neither."""
    return {"invitation_pending": False, "invitations_sent": unanswered(status)}


def login_note(username: str, user: User) -> str:
    if same_name(username, user.login):
        return ""
    return f"{username} has changed their login to {user.login}, and keeps their access"


def membership_status(
    obj: Object[MembershipSpec, MembershipStatus], membership: Membership | None
) -> Observation:
    if membership is None:
        return Observation({**absent(obj.status), "state": ""}, exists=False)
    user = membership.user
    fields = present(user, obj.status, pending=membership.pending)
    return Observation(
        {**fields, "state": membership.state, "role": membership.role},
        note=login_note(obj.spec.username, user),
        problem=Invited(user.login) if membership.pending else None,
    )


def by_login(memberships: Iterable[Membership]) -> list[Membership]:
    return sorted(memberships, key=lambda each: each.user.login.lower())


async def report_invitations(search: Search) -> None:
    """Reports the open invitations to the organisation, which an import leaves out."""
    with search.reading("invitations to the organisation"):
        for invitee in await search.github.people.invitees():
            search.skip(Why.INVITATION, f"{invitee} to the organisation")


async def report_unseen_teams(search: Search) -> None:
    with search.reading("private members and teams"):
        role = await search.github.people.credential_role()
        if role.user and not role.owner:
            search.skip(Why.UNREADABLE, f"any secret team that {role.user.login} is not in")


def joined(*notes: str) -> str:
    return "; ".join(note for note in notes if note)
