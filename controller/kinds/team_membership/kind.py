"""Compares a user's direct membership of a team with its spec."""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from controller.api.references import TEAM
from controller.github.directory.teams import TEAM_MEMBERS
from controller.github.reader import Reader
from controller.github.state import Membership, User
from controller.kinds.shared.people import users
from controller.kinds.shared.people.remote import remove_team_member, set_team_member
from controller.kinds.shared.people.users import Lapse
from controller.kinds.team_membership.discover import DISCOVERY
from controller.kinds.team_membership.model import MODEL, TeamMembershipSpec, TeamMembershipStatus
from controller.lifecycle.change import Change, Difference, Verb
from controller.lifecycle.kind import Event, Kind, Observation, Read, Resolved
from controller.lifecycle.risks import Risks, grants_admin, set_to

TeamMembership = Resolved[TeamMembershipSpec, TeamMembershipStatus, None]


@dataclass(frozen=True, slots=True)
class Observed:
    membership: Membership | None = None
    # Who is to be added, where there is no membership.
    newcomer: User | None = None
    # Adding them invites them to the organisation.
    outsider: bool = False
    lapse: Lapse | None = None
    # GitHub shows every owner as a maintainer, whatever role they were given.
    shown_as_maintainer: bool = False
    # The credential could lose its own hold on the team.
    locks_out: bool = False


async def observe(obj: TeamMembership, github: Reader) -> Observed:
    who = users.who(obj.spec.username, obj.status)
    membership = await github.teams.member(obj.scope.in_team, who)
    # Where GitHub cannot say whether it is direct, it is once this object has written it.
    if membership and (membership.direct or (membership.direct is None and obj.status.claimed)):
        raised = membership.role == "maintainer" and obj.spec.role == "member"
        owner = raised and await github.people.is_owner(membership.user)
        losing = obj.deleting or (raised and not owner)
        locks_out = losing and await users.would_lock_out(github, membership.user)
        return Observed(membership, shown_as_maintainer=owner, locks_out=locks_out)
    if obj.deleting or (newcomer := await github.people.invitee(who)) is None:
        return Observed()
    if await github.people.member(who):
        return Observed(newcomer=newcomer)
    lapse = await users.organization_lapse(github, newcomer, obj.status)
    return Observed(newcomer=newcomer, outsider=True, lapse=lapse)


def status(obj: TeamMembership, observed: Observed) -> Observation:
    seen = users.membership_status(obj, observed.membership)
    owner = "GitHub shows an owner of the organisation as a maintainer of every team they are in"
    return replace(
        seen,
        fields={**seen.fields, "team": obj.spec.team_ref.name},
        note=users.joined(seen.note, owner if observed.shown_as_maintainer else ""),
    )


def diff(obj: TeamMembership, observed: Observed) -> Iterator[Change]:
    role, membership = obj.spec.role, observed.membership
    if membership is None:
        user = users.known(observed.newcomer, obj.spec.username)
        users.check_may_invite(observed.lapse, obj.status, user.login, requested=obj.requested)
        yield Change(
            Verb.UPDATE if observed.lapse else Verb.CREATE,
            _subject(user, obj),
            set_team_member(obj.scope.in_team, user, role, invites=observed.outsider),
            (Difference("role", None, role),),
            {"role": role, **users.admission_records(user, obj.status, observed.lapse)},
        )
    elif membership.role != role and not observed.shown_as_maintainer:
        if observed.locks_out:
            raise users.refusal("demote")
        request = set_team_member(obj.scope.in_team, membership.user, role, invites=False)
        drift = Difference("role", membership.role, role)
        yield Change(Verb.UPDATE, _subject(membership.user, obj), request, (drift,))


def delete(obj: TeamMembership, observed: Observed) -> Iterator[Change]:
    if observed.locks_out:
        raise users.refusal("remove")
    if membership := observed.membership:
        request = remove_team_member(obj.scope.in_team, membership.user)
        yield Change(Verb.DELETE, _subject(membership.user, obj), request)


def _subject(user: User, obj: TeamMembership) -> str:
    return f"membership of {user.login} in the team {obj.scope.in_team.slug}"


KIND = Kind(
    model=MODEL,
    lives_in=(TEAM,),
    observe=observe,
    status=status,
    diff=diff,
    delete=delete,
    risks=Risks({"role": set_to("maintainer", grants_admin("they decide who is in the team"))}),
    discover=DISCOVERY,
    logins=lambda spec: (spec.username,),
    reads=(Read(TEAM_MEMBERS),),
    events=(Event("membership", "member", within=TEAM),),
)
