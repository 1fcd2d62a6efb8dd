"""GitHubTeamMembership: one user's direct membership of one team."""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from controller.api.membership import TEAM_MEMBERSHIP, TeamMembership
from controller.github.reader import Reader
from controller.github.state import Membership, User
from controller.github.writes.people import remove_team_member, set_team_member
from controller.kinds.shared import people
from controller.kinds.shared.people import Lapse
from controller.lifecycle.change import Change, Difference, Verb
from controller.lifecycle.kind import Kind, Observation, Site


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


async def observe(obj: TeamMembership, site: Site, github: Reader) -> Observed:
    who = people.who(obj.spec.username, obj.status)
    membership = await github.teams.member(site.in_team, who)
    # Where GitHub cannot say whether it is direct, it is once this object has written it.
    if membership and (membership.direct or (membership.direct is None and obj.status.claimed)):
        raised = membership.role == "maintainer" and obj.spec.role == "member"
        owner = raised and await github.people.is_owner(membership.user)
        losing = site.deleting or (raised and not owner)
        locks_out = losing and await people.would_lock_out(github, membership.user)
        return Observed(membership, shown_as_maintainer=owner, locks_out=locks_out)
    if site.deleting or (newcomer := await github.people.invitee(who)) is None:
        return Observed()
    if await github.people.member(who):
        return Observed(newcomer=newcomer)
    lapse = await people.organization_lapse(github, newcomer, obj.status)
    return Observed(newcomer=newcomer, outsider=True, lapse=lapse)


def describe(obj: TeamMembership, site: Site, observed: Observed) -> Observation:
    seen = people.describe_membership(obj, observed.membership)
    owner = "GitHub shows an owner of the organisation as a maintainer of every team they are in"
    return replace(
        seen,
        fields={**seen.fields, "team": obj.spec.team_ref.name},
        note=people.joined(seen.note, owner if observed.shown_as_maintainer else ""),
    )


def diff(obj: TeamMembership, site: Site, observed: Observed) -> Iterator[Change]:
    role, membership = obj.spec.role, observed.membership
    if membership is None:
        user = people.known(observed.newcomer, obj.spec.username)
        people.check_may_invite(observed.lapse, obj.status, site, user.login)
        yield Change(
            Verb.UPDATE if observed.lapse else Verb.CREATE,
            _subject(user, site),
            set_team_member(site.in_team, user, role, invites=observed.outsider),
            (Difference("role", None, role),),
            {"role": role, **people.admission_records(user, obj.status, observed.lapse)},
        )
    elif membership.role != role and not observed.shown_as_maintainer:
        if observed.locks_out:
            raise people.refusal("demote")
        request = set_team_member(site.in_team, membership.user, role, invites=False)
        drift = Difference("role", membership.role, role)
        yield Change(Verb.UPDATE, _subject(membership.user, site), request, (drift,))


def delete(obj: TeamMembership, site: Site, observed: Observed) -> Iterator[Change]:
    if observed.locks_out:
        raise people.refusal("remove")
    if membership := observed.membership:
        request = remove_team_member(site.in_team, membership.user)
        yield Change(Verb.DELETE, _subject(membership.user, site), request)


def _subject(user: User, site: Site) -> str:
    return f"membership of {user.login} in the team {site.in_team.slug}"


KIND = Kind(model=TEAM_MEMBERSHIP, observe=observe, describe=describe, diff=diff, delete=delete)
