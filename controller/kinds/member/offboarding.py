"""Compares a user's access with `spec.absent`: no membership, no direct grant and no invitation.

Two requests end all access, on however many repositories: one for the membership, and one for
whatever the user still has as an outside collaborator. The search for invitations comes after
them, since it is long and an invitation gives nothing yet.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from controller.github.messages import Request
from controller.github.reader import Reader
from controller.github.state import Membership, Repository, Scope, User, Who, same_name
from controller.kinds.member import invitations, losses
from controller.kinds.member.invitations import Invitations
from controller.kinds.member.losses import Losses
from controller.kinds.member.model import MemberSpec, MemberStatus
from controller.kinds.member.owners import is_owner, why_indispensable
from controller.kinds.member.remote import remove_member
from controller.kinds.shared.collaborators import remote
from controller.kinds.shared.people import users
from controller.kinds.shared.people.model import ABSENT
from controller.lifecycle.change import Change, Removes, Verb
from controller.lifecycle.decide.removals import offboarding
from controller.lifecycle.kind import Observation, Resolved
from controller.lifecycle.problems import Unfinished

_Absence = Resolved[MemberSpec, MemberStatus, None]

_HELD_BY_ENTERPRISE = "An enterprise team or the identity provider may hold the membership"
_KEPT_BY_ARCHIVES = "It may keep the grants on archived repositories"


@dataclass(frozen=True, slots=True)
class Leaver:
    # `None` if GitHub has no such user.
    user: User | None
    membership: Membership | None = None
    outside_collaborator: bool = False
    # Why the user may not be removed.
    indispensable: str = ""
    invitations: Invitations = Invitations()  # noqa: RUF009 (it is frozen)
    losses: Losses = Losses()  # noqa: RUF009 (it is frozen)
    # The organisation roles that end with the membership. `None` if they cannot be read.
    roles: tuple[str, ...] | None = ()

    @property
    def member(self) -> bool:
        return self.membership is not None and not self.membership.pending


async def observe(obj: _Absence, github: Reader) -> Leaver:
    if (user := await github.people.user(users.who(obj))) is None:
        return Leaver(None)
    leaver = await _standing(obj, github, user)
    itemised = _is_only_shown(obj) or bool(obj.status.unapplied_change)
    if itemised or not (leaver.membership or leaver.outside_collaborator):
        found = await invitations.find(obj, github, user, obj.status.searched)
        leaver = replace(leaver, invitations=found)
    has_access = leaver.member or leaver.outside_collaborator
    if itemised and has_access and not isinstance(leaver.invitations.problem, Unfinished):
        leaver = replace(leaver, losses=await losses.find(github, user, member=leaver.member))
        if leaver.member and _is_only_shown(obj):
            leaver = replace(leaver, roles=await losses.roles(github, user))
    # Last, so that of two owners in one plan the second sees the first gone.
    why = await why_indispensable(leaver.membership, github) if leaver.membership else ""
    return replace(leaver, indispensable=why)


async def _standing(obj: _Absence, github: Reader, user: User) -> Leaver:
    """The membership first: a member who is made an outside collaborator then shows in one."""
    leaver = Leaver(user, await github.people.member(Who(user.login, user.id)))
    if leaver.member:
        return leaver
    outsiders = await github.read(remote.OUTSIDERS, obj.scope)
    return replace(leaver, outside_collaborator=any(each.id == user.id for each in outsiders))


def _is_only_shown(obj: _Absence) -> bool:
    """The base of a plan is not even shown."""
    return obj.requested if obj.planning else obj.status.observing


def status(obj: _Absence, leaver: Leaver) -> Observation:
    user, membership, found = leaver.user, leaver.membership, leaver.invitations
    if user is None and not _account_is_deleted(obj):
        return Observation(exists=False)
    fields = {
        "state": membership.state if membership else ABSENT,
        "role": membership.role if membership else "",
        "invitation_pending": bool(membership and membership.pending),
        "invitations_sent": 0,
        "searched": obj.status.searched if found.searched is None else found.searched,
    }
    if user is None:
        return Observation(fields, note="the account no longer exists")
    renamed = not same_name(obj.spec.username, user.login)
    return Observation(
        {**fields, "username": user.login, "user_id": user.id},
        note=f"{obj.spec.username} has changed their login to {user.login}" if renamed else "",
        problem=found.problem,
        warning=found.warning,
        doubt=users.joined(found.doubt, *_doubts(leaver)),
    )


def _account_is_deleted(obj: _Absence) -> bool:
    """Of a user whom GitHub lacks. A login or a pin that it never had is a mistake."""
    return obj.status.has_identity and bool(obj.status.user_id)


def _doubts(leaver: Leaver) -> Iterator[str]:
    if not leaver.losses.whole:
        yield "which further teams and grants end too: GraphQL did not tell all"
    if leaver.roles is None:
        yield "which organisation roles end too: the credential cannot read them"
    places = (*leaver.losses.grants, *(each for each, _ in leaver.invitations.found))
    if archived := sorted({each.name for each in places if each.archived}):
        yield f"whether GitHub allows it in what is archived: {', '.join(archived)}"


def diff(obj: _Absence, leaver: Leaver) -> Iterator[Change]:
    if leaver.user is None and _account_is_deleted(obj):
        return
    user = users.known(leaver.user, obj)
    if leaver.indispensable:
        raise users.refusal("remove", leaver.indispensable)
    removes = Removes(offboarding(obj.spec).subject)
    for change in (*_access(obj, leaver, user), *_cancellations(leaver, user)):
        yield replace(change, removes=removes, independent=True)


def _access(obj: _Absence, leaver: Leaver, user: User) -> Iterator[Change]:
    scope, membership = obj.scope, leaver.membership
    if membership:
        what = "invitation of {} to {}" if membership.pending else "membership of {} in {}"
        yield Change(
            Verb.DELETE,
            what.format(user.login, scope.organization),
            _outdating(remove_member(scope.organization, user), scope, user),
            exclusive=is_owner(membership),
            if_ignored=_HELD_BY_ENTERPRISE,
        )
    if leaver.outside_collaborator:
        yield Change(
            Verb.DELETE,
            f"outside collaborator {user.login} of {scope.organization}",
            _outdating(remote.remove_outsider(scope, user), scope, user),
            if_ignored=_KEPT_BY_ARCHIVES,
        )
    teams = (f"membership of {user.login} in the team {each}" for each in leaver.losses.teams)
    roles = (f"organisation role {each} of {user.login}" for each in leaver.roles or ())
    for subject in (*teams, *roles) if _is_only_shown(obj) else ():
        yield Change(Verb.DELETE, subject, remove_member(scope.organization, user), foreseen=True)
    # The operator has these only once GitHub has ignored the above, and then tries one by one.
    for repository in leaver.losses.grants:
        request = _outdating(remote.revoke_user(repository, user), scope, user)
        yield _in_repository("access of {} to {}", user, repository, request)


def _cancellations(leaver: Leaver, user: User) -> Iterator[Change]:
    for repository, invitation in sorted(leaver.invitations.found, key=lambda it: it[0].name):
        request = remote.cancel_invitation(repository, invitation)
        yield _in_repository("invitation of {} to {}", user, repository, request)


def _in_repository(what: str, user: User, repository: Repository, request: Request) -> Change:
    name = f"the repository {repository.name}"
    return Change(Verb.DELETE, what.format(user.login, name), request, elsewhere=True)


def _outdating(request: Request, scope: Scope, user: User) -> Request:
    """Any loss of access changes both who is an outside collaborator, and what is left to lose."""
    stale = remote.OUTSIDERS.key(scope), losses.key(user)
    return replace(request, invalidates=(*request.invalidates, *stale))
