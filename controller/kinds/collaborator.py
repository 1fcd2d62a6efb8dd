"""GitHubRepositoryCollaborator: one user's direct role on one repository."""

from collections.abc import Iterator
from dataclasses import dataclass

from controller.api.access import COLLABORATOR, Collaborator
from controller.api.reasons import Reason
from controller.github.reader import Reader
from controller.github.state import (
    ROLES,
    Grant,
    RepositoryInvitation,
    User,
    outranks,
    role_named,
    same_name,
)
from controller.github.writes import access
from controller.kinds.shared import grants, people
from controller.kinds.shared.people import Lapse
from controller.lifecycle.change import Change, Difference, Verb
from controller.lifecycle.kind import Kind, Observation, Site
from controller.lifecycle.problems import Invited


@dataclass(frozen=True, slots=True)
class Observed:
    user: User | None
    grant: Grant | None = None
    invitation: RepositoryInvitation | None = None
    outsider: bool = True
    lapse: Lapse | None = None
    # The credential could lose its own hold on the repository.
    locks_out: bool = False

    @property
    def open_invitation(self) -> RepositoryInvitation | None:
        return self.invitation if self.invitation and not self.invitation.expired else None


async def observe(obj: Collaborator, site: Site, github: Reader) -> Observed:
    repository, who = site.in_repository, people.who(obj.spec.username, obj.status)
    # The invitation first: one that is accepted between the two reads then shows in both.
    expected = site.deleting or people.unanswered(obj.status)
    invitation = await github.access.invitation(repository, who) if expected else None
    if held := await github.access.collaborator(repository, who):
        plain = {held.role, obj.status.permission or held.role} == {
            grants.wanted_role(obj, held.role)
        }
        # An exact read lacks the direct role, which is what a drift check may have found wrong.
        doubted = github.exact and obj.status.has_identity and not site.requested
        grant = Grant(held.role, held.direct_role)
        if (doubted or not plain) and not site.deleting:
            grant = await github.access.explain(repository, held)
        losing = site.deleting or outranks(grants.granted_role(obj, grant), grants.wanted_role(obj))
        locks_out = losing and await people.would_lock_out(github, held.user)
        return Observed(held.user, grant, invitation, locks_out=locks_out)
    if invitation := invitation or await github.access.invitation(repository, who):
        lapse = Lapse.EXPIRED if invitation.expired else None
        return Observed(invitation.invitee, invitation=invitation, lapse=lapse)
    if site.deleting:
        return Observed(None)
    outsider = not await github.people.known_member(who)
    lapse = Lapse.EXPIRED if obj.status.invitation_void else Lapse.DECLINED
    lapsed = outsider and people.unanswered(obj.status)
    user = await github.people.invitee(who)
    return Observed(user, outsider=outsider, lapse=lapse if lapsed else None)


def describe(obj: Collaborator, site: Site, observed: Observed) -> Observation:
    user, invitation = observed.user, observed.open_invitation
    if user and observed.grant:
        fields = people.present(user, obj.status, pending=False)
        fields |= {"permission": grants.granted_role(obj, observed.grant), "invitation_id": 0}
        fields["invitation_void"] = False
        login = people.login_note(obj.spec.username, user)
        note = people.joined(login, grants.inheritance_note(obj, observed.grant))
        return Observation(fields, note, doubt=grants.doubt(obj, observed.grant))
    if user and invitation:
        fields = people.present(user, obj.status, pending=True)
        fields |= {"permission": role_named(invitation.permissions), "invitation_id": invitation.id}
        fields["invitation_void"] = False
        return Observation(fields, problem=Invited(user.login))
    fields = {**people.absent(obj.status), "invitation_id": 0}
    void = observed.lapse is Lapse.EXPIRED
    return Observation({**fields, "invitation_void": void}, exists=False)


def diff(obj: Collaborator, site: Site, observed: Observed) -> Iterator[Change]:
    repository, role = site.in_repository, grants.wanted_role(obj)
    user = people.known(observed.user, obj.spec.username)
    if observed.locks_out:
        raise people.refusal("demote")
    if observed.grant:
        held = grants.granted_role(obj, observed.grant)
        request = access.grant_user(repository, user, role, invites=False)
    elif invitation := observed.open_invitation:
        held = role_named(invitation.permissions)
        request = access.edit_invitation(repository, invitation, role)
    else:
        yield from _admission(obj, site, observed, user)
        return
    if same_name(held, role):
        return
    if not observed.grant and role not in ROLES:
        # An open invitation can be changed to a built-in role only.
        yield from _admission(obj, site, observed, user)
    else:
        drift = Difference("permission", held, role)
        yield Change(Verb.UPDATE, _subject(user, site), request, (drift,), {"permission": role})


def _admission(obj: Collaborator, site: Site, observed: Observed, user: User) -> Iterator[Change]:
    role = grants.wanted_role(obj)
    people.check_may_invite(observed.lapse, obj.status, site, user.login)
    records = {"permission": role, **people.admission_records(user, obj.status, observed.lapse)}
    if observed.invitation:
        yield _cancellation(observed.invitation, user, site)
    yield Change(
        Verb.UPDATE if observed.lapse or observed.invitation else Verb.CREATE,
        _subject(user, site),
        access.grant_user(site.in_repository, user, role, invites=observed.outsider),
        (Difference("permission", None, role),),
        records,
    )


def delete(obj: Collaborator, site: Site, observed: Observed) -> Iterator[Change]:
    if observed.user is None:
        return
    if observed.locks_out:
        raise people.refusal("remove")
    if observed.invitation:
        yield _cancellation(observed.invitation, observed.user, site)
    # Also after a mere invitation, which may have been accepted since it was read.
    request = access.revoke_user(site.in_repository, observed.user)
    yield Change(Verb.DELETE, _subject(observed.user, site), request)


def _cancellation(invitation: RepositoryInvitation, user: User, site: Site) -> Change:
    subject = f"invitation of {user.login} to {site.in_repository.name}"
    request = access.cancel_invitation(site.in_repository, invitation)
    return Change(Verb.DELETE, subject, request, records={"invitation_void": True})


def _subject(user: User, site: Site) -> str:
    return f"access of {user.login} to {site.in_repository.name}"


KIND = Kind(
    model=COLLABORATOR,
    observe=observe,
    describe=describe,
    diff=diff,
    delete=delete,
    parent_unavailable=Reason.REPOSITORY_UNAVAILABLE,
)
