"""GitHubOrganizationMember: one user's membership of the organisation."""

from collections.abc import Iterator
from dataclasses import dataclass

from controller.api.membership import MEMBER, Member
from controller.github.reader import Reader
from controller.github.state import Membership, User
from controller.github.writes.people import remove_member, set_member
from controller.kinds.shared import people
from controller.kinds.shared.people import Lapse
from controller.lifecycle.change import Change, Difference, Verb
from controller.lifecycle.kind import Kind, Observation, Site


@dataclass(frozen=True, slots=True)
class Observed:
    membership: Membership | None = None
    # Who is to be invited, where there is no membership.
    invitee: User | None = None
    lapse: Lapse | None = None
    # Why the user may be neither removed nor demoted.
    indispensable: str = ""


async def observe(obj: Member, site: Site, github: Reader) -> Observed:
    who = people.who(obj.spec.username, obj.status)
    membership = await github.people.member(who)
    if membership:
        losing = site.deleting or (membership.role == "admin" and obj.spec.role != "admin")
        return Observed(membership, indispensable=await _why(membership, github) if losing else "")
    if site.deleting:
        return Observed()
    invitee = await github.people.invitee(who)
    lapse = await people.organization_lapse(github, invitee, obj.status) if invitee else None
    return Observed(invitee=invitee, lapse=lapse)


async def _why(membership: Membership, github: Reader) -> str:
    itself = (await github.people.credential_role()).user
    if itself and itself.id == membership.user.id:
        return people.OWN_USER
    if _is_owner(membership):
        others = [each for each in await github.people.owners() if each.id != membership.user.id]
        return "" if others else "the organisation's last owner"
    return ""


def describe(obj: Member, site: Site, observed: Observed) -> Observation:
    return people.describe_membership(obj, observed.membership)


def diff(obj: Member, site: Site, observed: Observed) -> Iterator[Change]:
    role, membership = obj.spec.role, observed.membership
    if membership is None:
        user = people.known(observed.invitee, obj.spec.username)
        people.check_may_invite(observed.lapse, obj.status, site, user.login)
        yield Change(
            Verb.UPDATE if observed.lapse else Verb.CREATE,
            f"invitation of {user.login} to {site.organization}",
            set_member(site.organization, user, role, invites=True),
            (Difference("role", None, role),),
            {"role": role, **people.admission_records(user, obj.status, observed.lapse)},
        )
    elif membership.role != role:
        _check_dispensable(observed, "demote")
        yield Change(
            Verb.UPDATE,
            _subject(membership, site),
            set_member(site.organization, membership.user, role, invites=False),
            (Difference("role", membership.role, role),),
            exclusive=_is_owner(membership),
        )


def delete(obj: Member, site: Site, observed: Observed) -> Iterator[Change]:
    if membership := observed.membership:
        _check_dispensable(observed, "remove")
        request = remove_member(site.organization, membership.user)
        subject = _subject(membership, site)
        yield Change(Verb.DELETE, subject, request, exclusive=_is_owner(membership))


def _check_dispensable(observed: Observed, verb: str) -> None:
    if observed.indispensable:
        raise people.refusal(verb, observed.indispensable)


def _is_owner(membership: Membership) -> bool:
    return membership.role == "admin" and not membership.pending


def _subject(membership: Membership, site: Site) -> str:
    return f"membership of {membership.user.login} in {site.organization}"


KIND = Kind(model=MEMBER, observe=observe, describe=describe, diff=diff, delete=delete)
