"""A repository's collaborators and invitations. Every role that is read is the effective one."""

from typing import Literal

from sandbox.github import render, roles
from sandbox.github.call import Answer, Call, found, no_content, number
from sandbox.github.errors import ApiError, invalid
from sandbox.github.model import Invitation, Json, Repo, User
from sandbox.github.rest.members import cancel_sent_by, count_invitation
from sandbox.github.router import REPO, route
from sandbox.github.world import World

INVITATIONS_A_DAY = 50


def grant(world: World, repo: Repo, user: User, role: str, sender: User) -> None:
    former = repo.collaborators.get(user)
    repo.collaborators[user] = role
    repo.invitations.pop(user, None)
    if former != role:
        changes = {"permission": {"from": former, "to": role}}
        action = "edited" if former else "added"
        world.webhooks.emit(
            repo.org, sender, "member", action, member=user, repository=repo, changes=changes
        )


def _readable(call: Call) -> Repo:
    if call.credential.role(call.repo) is None:
        raise ApiError(403, "Must have push access to view repository collaborators.")
    return call.repo


def _show(call: Call, user: User) -> Json:
    role = roles.of_user(call.repo, user) or "read"
    return render.account(call.base, user) | render.role_fields(call.org, role)


def _show_invitation(call: Call, invitation: Invitation) -> Json:
    return {
        "id": invitation.id,
        "node_id": render.node_id("RI", invitation.id),
        "repository": render.repo_summary(call.base, call.repo),
        "invitee": render.account(call.base, invitation.invitee),
        "inviter": render.account(call.base, invitation.inviter),
        # The field has no room for a custom role's name.
        "permissions": roles.base(call.org, invitation.role),
        "created_at": render.timestamp(invitation.created),
        "expired": invitation.expired(call.now),
        "url": f"{call.base}/user/repository_invitations/{invitation.id}",
        "html_url": f"{render.WEB}/{call.repo.full_name}/invitations",
    }


@route("GET", REPO + "/collaborators")
def list_collaborators(call: Call) -> Answer:
    repo = _readable(call)
    users = roles.collaborators(repo, call.choice("affiliation", "all", "direct", "outside"))
    if needed := call.query.get("permission"):
        users = [user for user in users if _show(call, user)["permissions"].get(needed)]
    return call.page(users, lambda user: _show(call, user))


@route("GET", REPO + "/collaborators/{username}")
def check_collaborator(call: Call) -> Answer:
    found(roles.of_user(_readable(call), call.user))
    return no_content()


@route("GET", REPO + "/collaborators/{username}/permission")
def get_permission(call: Call) -> Answer:
    repo = _readable(call)
    role = roles.of_user(repo, call.user) or ("" if repo.private else "read")
    user = _show(call, call.user)
    if not role:
        user |= {"role_name": "", "permissions": dict.fromkeys(user["permissions"], False)}
    permission = roles.coarse(call.org, role) if role else "none"
    return Answer(200, {"permission": permission, "role_name": role, "user": user})


def _requested_role(call: Call) -> str:
    org, sent = call.org, call.value("permission", str, "push")
    if call.ignores("permission") and call.user in call.repo.collaborators:
        return call.repo.collaborators[call.user]
    role: str | None = sent if sent == "triage_plus" else roles.parse(org, sent)
    if role is None:
        raise invalid("Repository", "permission", f"Role `{sent}` is not available")
    floor = org.settings.default_repository_permission
    if (
        call.user in org.members
        and floor != "none"
        and roles.rank(org, role) < roles.rank(org, floor)
    ):
        message = f"Cannot assign {call.user.login} permission of {role}"
        raise invalid("Repository", "permission", message)
    return role


@route("PUT", REPO + "/collaborators/{username}", "administration")
def add_collaborator(call: Call) -> Answer:
    org, repo, user, sender = call.org, call.repo, call.user, call.credential.user
    role = _requested_role(call)
    if user in org.members or user in repo.collaborators or not org.settings.invitations:
        grant(call.world, repo, user, role, sender)
        return no_content()
    # An invitation that exists is returned as it is: neither renewed nor given the new role.
    if (invitation := repo.invitations.get(user)) is None:
        count_invitation(call, repo.invited_at, INVITATIONS_A_DAY)
        invitation = Invitation(call.world.next_id(), user, sender, role, call.now)
        repo.invitations[user] = invitation
    if org.settings.auto_accept and not invitation.expired(call.now):
        grant(call.world, repo, user, invitation.role, user)
    return Answer(201, _show_invitation(call, invitation))


@route("DELETE", REPO + "/collaborators/{username}", "administration")
def remove_collaborator(call: Call) -> Answer:
    if call.repo.collaborators.pop(call.user, None):
        call.emit("member", "removed", member=call.user, repository=call.repo)
        cancel_sent_by(call.repo, call.user)
    return no_content()


@route("GET", REPO + "/invitations", "administration")
def list_invitations(call: Call) -> Answer:
    invitations = list(call.repo.invitations.values())
    return call.page(invitations, lambda invitation: _show_invitation(call, invitation))


def _named_invitation(call: Call) -> Invitation:
    wanted = number(call.params["invitation_id"])
    return found(next((each for each in call.repo.invitations.values() if each.id == wanted), None))


@route("PATCH", REPO + "/invitations/{invitation_id}", "administration")
def edit_invitation(call: Call) -> Answer:
    invitation = _named_invitation(call)
    role = Literal["read", "triage", "write", "maintain", "admin"]
    invitation.role = call.value("permissions", role, invitation.role)
    return Answer(200, _show_invitation(call, invitation))


@route("DELETE", REPO + "/invitations/{invitation_id}", "administration")
def cancel_invitation(call: Call) -> Answer:
    del call.repo.invitations[_named_invitation(call).invitee]
    return no_content()
