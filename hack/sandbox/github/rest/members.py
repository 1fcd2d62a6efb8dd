"""Members of an organisation, and invitations to become one."""

from typing import Literal

from sandbox.github import organization_roles, render, roles
from sandbox.github.call import Answer, Call, found, no_content, number
from sandbox.github.errors import ApiError, invalid, not_found
from sandbox.github.model import DAY, INVITATION_LIFETIME, Invitation, Json, Member, Org, Repo, User
from sandbox.github.router import ORG, route
from sandbox.github.world import World

INVITATIONS_A_DAY = {"free": 50, "team": 500, "enterprise": 500}


def count_invitation(call: Call, sent_at: list[float], most: int) -> None:
    """Each invitation mails a person, so it is content, and there is a daily cap."""
    if not call.settings.secondary_limits:
        return
    sent_at[:] = [at for at in sent_at if at > call.now - DAY]
    if len(sent_at) >= most:
        raise invalid("Invitation", "data", "Over invitation rate limit")
    call.create_content()
    sent_at.append(call.now)


def invite(call: Call, user: User, role: str) -> Invitation:
    org = call.org
    if (
        org.settings.seats is not None
        and len(org.members) + len(org.invitations) >= org.settings.seats
    ):
        message = "You must purchase at least one more seat to add this user as a member."
        raise invalid("OrganizationInvitation", "data", message)
    count_invitation(call, org.invited_at, INVITATIONS_A_DAY[org.settings.plan])
    invitation = Invitation(call.world.next_id(), user, call.credential.user, role, call.now)
    org.invitations[user] = invitation
    org.failed_invitations.pop(user, None)
    if org.settings.invitations:
        body = show_invitation(call.base, org, invitation)
        known = {} if invitation.address else {"user": user}
        call.emit("organization", "member_invited", invitation=body, **known)
    return invitation


def accept(world: World, org: Org, user: User) -> None:
    invitation = org.invitations.pop(user)
    if invitation.role == "billing_manager":
        org.billing_managers.add(user)
        return
    org.members[user] = Member(invitation.role)
    membership = render.org_membership(world.webhooks.base, org, user, invitation.role, "active")
    world.webhooks.emit(org, user, "organization", "member_added", membership=membership)
    for team_id, role in invitation.teams.items():
        team = org.teams[team_id]
        team.add(user, role)
        world.webhooks.emit(org, user, "membership", "added", scope="team", member=user, team=team)


def settle(call: Call, user: User) -> str:
    """Accept the invitation if nobody is to be waited for. Returns the state to answer with."""
    settings = call.org.settings
    if (settings.auto_accept or not settings.invitations) and user.type != "Address":
        accept(call.world, call.org, user)
    return "pending" if settings.invitations else "active"


def show_invitation(base: str, org: Org, invitation: Invitation) -> Json:
    return {
        "id": invitation.id,
        "node_id": render.node_id("OI", invitation.id),
        "login": None if invitation.address else invitation.invitee.login,
        "email": invitation.address,
        "role": invited_as(invitation),
        "created_at": render.timestamp(invitation.created),
        "failed_at": None,
        "failed_reason": None,
        "inviter": render.account(base, invitation.inviter),
        "team_count": len(invitation.teams),
        "invitation_teams_url": f"{base}/organizations/{org.id}/invitations/{invitation.id}/teams",
        "invitation_source": invitation.source,
    }


def invited_as(invitation: Invitation) -> str:
    return "direct_member" if invitation.role == "member" else invitation.role


def addressee(org: Org, address: str) -> User:
    """Whoever an e-mail address stands for. GitHub does not say, even if it is a user's."""
    invited = (it.invitee for it in org.invitations.values() if it.address == address)
    return next(invited, User(0, address, "Address"))


def inviting_org(call: Call) -> Org:
    """The organisation, if its host has invitation routes at all."""
    if not call.org.settings.invitations:
        status = call.org.settings.missing_invitations_status
        raise not_found() if status == 404 else ApiError(status, "Not available for managed users")
    return call.org


@route("GET", ORG + "/members")
def list_members(call: Call) -> Answer:
    role = call.choice("role", "all", "admin", "member")
    # Without the permission, or from outside, there is no error: only the public members show.
    everyone = call.credential.may(call.org, "members")
    members = {
        user: member for user, member in call.org.members.items() if everyone or member.public
    }
    users = roles.by_id(user for user, member in members.items() if role in ("all", member.role))
    return call.page(users, lambda user: render.account(call.base, user))


@route("GET", ORG + "/members/{username}", "members")
def check_member(call: Call) -> Answer:
    found(call.org.members.get(call.user))
    return no_content()


def _membership(call: Call, role: str, state: str) -> Answer:
    return Answer(200, render.org_membership(call.base, call.org, call.user, role, state))


@route("GET", ORG + "/memberships/{username}", "members")
def get_membership(call: Call) -> Answer:
    if member := call.org.members.get(call.user):
        return _membership(call, member.role, "active")
    if call.user in call.org.billing_managers and call.user not in call.org.invitations:
        return _membership(call, "billing_manager", "active")
    return _membership(call, found(call.org.invitations.get(call.user)).role, "pending")


def _keep_an_owner(org: Org, leaving: User) -> None:
    others = (user for user in org.members if user is not leaving)
    if org.is_owner(leaving) and not any(map(org.is_owner, others)):
        raise ApiError(403, "You cannot remove or demote the last owner of an organization.")


@route("PUT", ORG + "/memberships/{username}", "members")
def set_membership(call: Call) -> Answer:
    org, user = call.org, call.user
    held = org.members.get(user) or org.invitations.get(user)
    stored = held.role if held else "member"
    role = call.value("role", Literal["admin", "member"], "member", stored=stored)
    if role != "admin":
        _keep_an_owner(org, user)
    (held or invite(call, user, role)).role = role
    if isinstance(held, Member):
        held.direct = True
    return _membership(call, role, "active" if user in org.members else settle(call, user))


def cancel_sent_by(holder: Org | Repo, user: User) -> None:
    holder.invitations = {
        who: it for who, it in holder.invitations.items() if it.inviter is not user
    }


def end_grants(call: Call) -> None:
    for repo in call.org.repos.values():
        if repo.collaborators.pop(call.user, None):
            call.emit("member", "removed", member=call.user, repository=repo)
            cancel_sent_by(repo, call.user)


def remove(call: Call) -> None:
    """End a direct membership. Whoever an enterprise team holds stays a member, with no error."""
    org, user = call.org, call.user
    _keep_an_owner(org, user)
    member = org.members[user]
    if org.enterprise_teams_of(user):
        member.direct, member.role = False, "member"
        return
    for team in [org.teams[team_id] for team_id in sorted(member.teams)]:
        team.remove(user)
        call.emit("membership", "removed", scope="team", member=user, team=team)
    if org.settings.grants_of_former_members == "dropped":
        end_grants(call)
    cancel_sent_by(org, user)
    del org.members[user]
    organization_roles.revoke_all(org, user)
    membership = render.org_membership(call.base, org, user, member.role, "inactive")
    call.emit("organization", "member_removed", membership=membership)


@route("DELETE", ORG + "/memberships/{username}", "members")
def remove_membership(call: Call) -> Answer:
    if call.user in call.org.members:
        remove(call)
    elif call.user in call.org.billing_managers:
        call.org.billing_managers.remove(call.user)
    else:
        found(call.org.invitations.pop(call.user, None))
    return no_content()


@route("DELETE", ORG + "/members/{username}", "members")
def remove_member(call: Call) -> Answer:
    if call.user in call.org.members:
        remove(call)
    return no_content()


@route("GET", ORG + "/invitations", "members")
def list_invitations(call: Call) -> Answer:
    org = inviting_org(call)
    role, source = call.query.get("role", "all"), call.query.get("invitation_source", "all")
    pending = [
        each
        for each in org.invitations.values()
        if role in ("all", invited_as(each)) and source in ("all", each.source)
    ]
    return call.page(pending, lambda invitation: show_invitation(call.base, org, invitation))


@route("GET", ORG + "/failed_invitations", "members")
def list_failed_invitations(call: Call) -> Answer:
    org = inviting_org(call)

    def show(invitation: Invitation) -> Json:
        expiry = "Invitation expired. User did not accept this invite for 7 days."
        at, reason = invitation.failure or (invitation.created + INVITATION_LIFETIME, expiry)
        return show_invitation(call.base, org, invitation) | {
            "failed_at": render.timestamp(at),
            "failed_reason": reason,
        }

    return call.page(list(org.failed_invitations.values()), show)


@route("POST", ORG + "/invitations", "members")
def create_invitation(call: Call) -> Answer:
    org = inviting_org(call)
    if call.sent("email") and not call.sent("invitee_id"):
        user = addressee(org, call.value("email", str))
    else:
        user = found(call.world.users_by_id.get(call.value("invitee_id", int)))
    role = call.value("role", Literal["admin", "direct_member", "billing_manager"], "direct_member")
    teams = [found(org.teams.get(team)) for team in call.value("team_ids", list[int], [])]
    if user in org.members:
        message = "Invitee is already a part of this organization"
        raise invalid("OrganizationInvitation", "data", message)
    invitation = org.invitations.get(user) or invite(call, user, role.removeprefix("direct_"))
    invitation.teams |= {team.id: "member" for team in teams}
    settle(call, user)
    return Answer(201, show_invitation(call.base, org, invitation))


def _named_invitation(call: Call) -> Invitation:
    org, wanted = inviting_org(call), number(call.params["invitation_id"])
    return found(next((each for each in org.invitations.values() if each.id == wanted), None))


@route("DELETE", ORG + "/invitations/{invitation_id}", "members")
def cancel_invitation(call: Call) -> Answer:
    del call.org.invitations[_named_invitation(call).invitee]
    return no_content()


@route("GET", ORG + "/invitations/{invitation_id}/teams", "members")
def list_invitation_teams(call: Call) -> Answer:
    teams = [call.org.teams[team] for team in _named_invitation(call).teams]
    return call.page(teams, lambda team: render.team_summary(call.base, team))
