"""Compares a user's membership of the organisation with its spec."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from controller.api.identity import USER_ACTOR
from controller.api.references import PROVIDER, Ref
from controller.github.cache.overlay import PlanOverlay
from controller.github.reader import Reader
from controller.github.state import Membership, User, Who
from controller.kinds.member import undeclared
from controller.kinds.member.discover import DISCOVERY
from controller.kinds.member.model import MODEL, MemberSpec, MemberStatus
from controller.kinds.member.remote import remove_member, set_member
from controller.kinds.shared.people import users
from controller.kinds.shared.people.permissions import PERMISSIONS
from controller.kinds.shared.people.standing import Standing, with_access
from controller.kinds.shared.people.users import Lapse
from controller.kinds.shared.permissions import MEMBERS
from controller.lifecycle.change import Change, Difference, Verb
from controller.lifecycle.kind import Applied, Event, Kind, Observation, Resolved, StatusFields
from controller.lifecycle.risks import Risks, grants_admin, set_to

Member = Resolved[MemberSpec, MemberStatus, None]


@dataclass(frozen=True, slots=True)
class Observed:
    membership: Membership | None = None
    # Who is to be invited, where there is no membership.
    invitee: User | None = None
    lapse: Lapse | users.Failed | None = None
    # Why the user may be neither removed nor demoted.
    indispensable: str = ""
    standing: Standing = field(default_factory=Standing)
    # Of a removal: the team memberships and grants that would invite the user again.
    dependants: tuple[Ref, ...] = ()


async def observe(obj: Member, github: Reader) -> Observed:
    who = users.who(obj)
    membership = await github.people.member(who)
    if obj.deleting:
        why = await _why_indispensable(membership, github) if membership else ""
        who = Who(membership.user.login, membership.user.id) if membership else who
        return Observed(membership, indispensable=why, dependants=tuple(with_access(obj, who)))
    standing = Standing(denial=obj.others.outsiders_denied()).given(membership)
    if membership:
        demoted = membership.role == "admin" and obj.spec.role != "admin"
        why = await _why_indispensable(membership, github) if demoted else ""
        return Observed(membership, indispensable=why, standing=standing)
    invitee = await github.people.invitee(who)
    lapse = await users.organization_lapse(github, invitee, obj.status) if invitee else None
    return Observed(invitee=invitee, lapse=lapse, standing=standing)


async def _why_indispensable(membership: Membership, github: Reader) -> str:
    itself = (await github.people.credential_role()).user
    if itself and itself.id == membership.user.id:
        return users.OWN_USER
    if _is_owner(membership):
        others = [each for each in await github.people.owners() if each.id != membership.user.id]
        return "" if others else "the organisation's last owner"
    return ""


def status(obj: Member, observed: Observed) -> Observation:
    return replace(users.membership_status(obj, observed.membership), bars=observed.dependants)


def diff(obj: Member, observed: Observed) -> Iterator[Change]:
    role, membership = obj.spec.role, observed.membership
    if membership is None:
        user = users.known(observed.invitee, obj)
        observed.standing.check_may_add(user.login)
        users.check_may_invite(observed.lapse, obj.status, user.login, requested=obj.requested)
        yield Change(
            Verb.UPDATE if observed.lapse else Verb.CREATE,
            f"invitation of {user.login} to {obj.scope.organization}",
            set_member(obj.scope.organization, user, role, invites=True),
            (Difference("role", None, role),),
            {"role": role, **users.admission_records(user, obj.status, observed.lapse)},
        )
    elif membership.role != role:
        _check_dispensable(observed, "demote")
        if role == "admin":
            observed.standing.check_may_raise(membership.user.login)
        yield Change(
            Verb.UPDATE,
            _subject(membership, obj),
            set_member(obj.scope.organization, membership.user, role, invites=False),
            (Difference("role", membership.role, role),),
            exclusive=_is_owner(membership),
        )


def delete(obj: Member, observed: Observed) -> Iterator[Change]:
    if membership := observed.membership:
        _check_dispensable(observed, "remove")
        request = remove_member(obj.scope.organization, membership.user)
        subject = _subject(membership, obj)
        yield Change(Verb.DELETE, subject, request, exclusive=_is_owner(membership))


async def predict(obj: Member, applied: Applied, overlay: PlanOverlay) -> StatusFields:
    """Keeps track of who has gone, and of the owners, since the last of those has to stay."""
    status, promoted = obj.status, applied.edits.get("role") == "admin"
    if status.state == "active" and (promoted or status.role == "admin"):
        await overlay.ownership_changed(User(status.user_id, status.username), owner=promoted)
    if applied.deleted:
        overlay.member_gone(User(status.user_id, status.username))
    return {}


def _check_dispensable(observed: Observed, verb: str) -> None:
    if observed.indispensable:
        raise users.refusal(verb, observed.indispensable)


def _is_owner(membership: Membership) -> bool:
    return membership.role == "admin" and not membership.pending


def _subject(membership: Membership, obj: Member) -> str:
    return f"membership of {membership.user.login} in {obj.scope.organization}"


KIND = Kind(
    model=MODEL,
    lives_in=(PROVIDER,),
    observe=observe,
    status=status,
    diff=diff,
    delete=delete,
    risks=Risks({"role": set_to("admin", grants_admin("an owner of the organisation"))}),
    discover=DISCOVERY,
    inventories=(undeclared.MEMBERS,),
    permissions=PERMISSIONS,
    logins=lambda spec: (spec.username,),
    find_actor={USER_ACTOR: users.find},
    # One list holds every member, so there is nothing to fetch ahead.
    reads=(),
    events=(
        Event("organization", "membership.user", MEMBERS),
        Event("organization", "user", MEMBERS),
    ),
    predict=predict,
)
