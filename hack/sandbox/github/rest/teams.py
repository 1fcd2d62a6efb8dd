"""Teams, their members and their access to repositories."""

import itertools
import re
import unicodedata
from typing import Literal

from sandbox.github import organization_roles, render, roles
from sandbox.github.call import Answer, Call, found, no_content
from sandbox.github.errors import ApiError, archived, invalid
from sandbox.github.model import Json, Org, Repo, Team, User
from sandbox.github.rest import members
from sandbox.github.router import ORG, REPO, TEAM, route
from sandbox.github.world import World

Privacy = Literal["secret", "closed"]
Notifications = Literal["notifications_enabled", "notifications_disabled"]
ANNOUNCED = ("name", "description", "privacy", "notification_setting")  # a new parent is not


def _free_slug(org: Org, name: str, renamed: Team | None) -> str:
    """Different names can give one slug; the later team's then gets a number."""
    if not name:
        raise invalid("Team", "name", "Name can't be blank")
    if any(t.name.lower() == name.lower() and t is not renamed for t in org.teams.values()):
        raise invalid("Team", "name", "Name must be unique for this org")
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    stem = re.sub(r"[^a-z0-9_]+", "-", plain).strip("-") or "team"
    slugs = itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(1)))
    return next(slug for slug in slugs if org.teams_by_slug.get(slug, renamed) is renamed)


def add_team(world: World, org: Org, name: str, description: str | None, privacy: str) -> Team:
    now, slug = org.now(), _free_slug(org, name, None)
    text = description and description.strip()
    team = Team(world.next_id(), org, name, slug, now, now, text, privacy)
    org.teams[team.id] = org.teams_by_slug[slug] = team
    return team


def _full(call: Call, team: Team) -> Json:
    return render.team_summary(call.base, team) | {
        "members_count": len({user for holder in team.subtree() for user in holder.members}),
        "repos_count": len(team.repos),
        "created_at": render.timestamp(team.created),
        "updated_at": render.timestamp(team.updated),
        "organization": render.org_profile(call.base, team.org),
    }


def _list(call: Call, teams: list[Team]) -> Answer:
    seen = sorted(filter(call.credential.sees_team, teams), key=lambda team: team.slug)
    return call.page(seen, lambda team: render.team_summary(call.base, team))


def _own_team(call: Call) -> Team:
    if call.team.of_the_enterprise:
        raise ApiError(422, "An enterprise team cannot be changed by an organization.")
    return call.team


def _parent(call: Call, current: Team | None) -> Team | None:
    if call.sent("parent_team_id"):
        wanted = call.value("parent_team_id", int | None)
        parent = call.org.teams.get(wanted)
    elif call.sent("parent_team_slug"):
        wanted = call.value("parent_team_slug", str | None)
        parent = call.org.teams_by_slug.get(wanted)
    else:
        return current
    if wanted is not None and parent is None:
        raise invalid("Team", "parent_team_id", "Parent team could not be found")
    return parent


def _check_nesting(team: Team | None, parent: Team | None, privacy: str) -> None:
    if parent and parent.privacy == "secret":
        raise invalid("Team", "parent_team_id", "Parent team can't be secret")
    if privacy == "secret" and (parent or (team and team.children)):
        raise invalid("Team", "privacy", "Visibility can't be secret for a parent or child team")
    if parent and team and team in parent.lineage():
        raise invalid("Team", "parent_team_id", "Parent team can't be itself or a descendant")


@route("GET", ORG + "/teams", "members")
def list_teams(call: Call) -> Answer:
    wanted = call.choice("team_type", "all", "enterprise", "organization")
    unwanted = {"enterprise": False, "organization": True}.get(wanted)
    return _list(call, [it for it in call.org.teams.values() if it.of_the_enterprise != unwanted])


@route("GET", TEAM + "/teams", "members")
def list_child_teams(call: Call) -> Answer:
    return _list(call, [call.org.teams[child] for child in call.team.children])


@route("POST", ORG + "/teams", "members")
def create_team(call: Call) -> Answer:
    org, parent = call.org, _parent(call, None)
    privacy = call.value("privacy", Privacy, "closed" if parent else "secret")
    notifications = call.value("notification_setting", Notifications, "notifications_enabled")
    _check_nesting(None, parent, privacy)
    maintainers = [
        call.world.users.get(n.lower()) for n in call.value("maintainers", list[str], [])
    ]
    description = call.value("description", str | None, None)
    team = add_team(call.world, org, call.value("name", str).strip(), description, privacy)
    team.notification_setting = notifications
    if call.credential.kind != "app":  # an App's team starts empty and without its parent
        team.move_under(parent)
        maintainers.append(call.credential.user)
    call.emit("team", "created", team=team)
    for user in maintainers:
        if user and user in org.members:
            team.add(user, "maintainer")
            call.emit("membership", "added", scope="team", member=user, team=team)
    return Answer(201, _full(call, team))


@route("GET", TEAM, "members")
def get_team(call: Call) -> Answer:
    return Answer(200, _full(call, call.team))


@route("PATCH", TEAM, "members")
def edit_team(call: Call) -> Answer:
    org, team = call.org, _own_team(call)
    before = {name: getattr(team, name) for name in ANNOUNCED}
    name = call.value("name", str, team.name).strip()
    slug = team.slug if name == team.name else _free_slug(org, name, team)
    description = call.value("description", str | None, team.description)
    privacy = call.value("privacy", Privacy, team.privacy)
    notifications = call.value("notification_setting", Notifications, team.notification_setting)
    parent = _parent(call, team.parent)
    _check_nesting(team, parent, privacy)

    org.teams_by_slug[slug] = org.teams_by_slug.pop(team.slug)
    team.name, team.slug, team.description = name, slug, description and description.strip()
    team.privacy, team.notification_setting, team.updated = privacy, notifications, call.now
    team.move_under(parent)
    if changes := {n: {"from": was} for n, was in before.items() if was != getattr(team, n)}:
        call.emit("team", "edited", team=team, changes=changes)
    return Answer(201, _full(call, team))


@route("DELETE", TEAM, "members")
def delete_team(call: Call) -> Answer:
    org = call.org
    for team in reversed(list(_own_team(call).subtree())):
        call.emit("team", "deleted", team=team)
        for user in list(team.members):
            team.remove(user)
        for repo in list(team.repos):
            team.revoke(org.repos[repo])
        for invitation in org.invitations.values():
            invitation.teams.pop(team.id, None)
        team.move_under(None)
        del org.teams[team.id], org.teams_by_slug[team.slug]
    return no_content()


# Members


@route("GET", TEAM + "/members", "members")
def list_team_members(call: Call) -> Answer:
    wanted = call.choice("role", "all", "member", "maintainer")
    held = roles.team_members(call.team)

    def show(user: User) -> Json:
        how = {"role": held[user], "inherited": user not in call.team.members}
        return render.account(call.base, user) | (how if call.settings.team_member_fields else {})

    return call.page([user for user, role in held.items() if wanted in ("all", role)], show)


@route("GET", TEAM + "/invitations", "members")
def list_team_invitations(call: Call) -> Answer:
    org, team = members.inviting_org(call), call.team
    pending = [each for each in org.invitations.values() if team.id in each.teams]
    return call.page(pending, lambda each: members.show_invitation(call.base, org, each))


def _membership(call: Call, role: str, state: str) -> Answer:
    team = f"{call.base}/organizations/{call.org.id}/team/{call.team.id}"
    return Answer(
        200, {"state": state, "role": role, "url": f"{team}/memberships/{call.user.login}"}
    )


@route("GET", TEAM + "/memberships/{username}", "members")
def get_team_membership(call: Call) -> Answer:
    team, user = call.team, call.user
    if any(user in holder.members for holder in team.subtree()):
        return _membership(call, roles.team_role(team, user), "active")
    invitation = found(call.org.invitations.get(user))
    return _membership(call, found(invitation.teams.get(team.id)), "pending")


def _unsynced_team(call: Call) -> Team:
    if call.team.slug in call.org.settings.idp_synced_teams:
        message = "This team is synchronized with an identity provider and cannot be changed here."
        raise ApiError(403, message)
    return _own_team(call)


@route("PUT", TEAM + "/memberships/{username}", "members")
def set_team_membership(call: Call) -> Answer:
    org, team, user = call.org, _unsynced_team(call), call.user
    former = team.members.get(user)
    role = call.value("role", Literal["member", "maintainer"], "member", stored=former or "member")
    if user not in org.members:
        (org.invitations.get(user) or members.invite(call, user, "member")).teams[team.id] = role
        return _membership(call, role, members.settle(call, user))
    team.add(user, role)
    if former is None:
        call.emit("membership", "added", scope="team", member=user, team=team)
    return _membership(call, roles.team_role(team, user), "active")


@route("DELETE", TEAM + "/memberships/{username}", "members")
def remove_team_membership(call: Call) -> Answer:
    team, user = _unsynced_team(call), call.user
    if user in team.members:
        team.remove(user)
        call.emit("membership", "removed", scope="team", member=user, team=team)
    elif invitation := call.org.invitations.get(user):
        invitation.teams.pop(team.id, None)
    return no_content()


# Repositories


def _with_role(call: Call, repo: Repo) -> Json:
    role = found(roles.of_team(repo, call.team))
    return render.repo_summary(call.base, repo) | render.role_fields(repo.org, role)


@route("GET", TEAM + "/repos", "members")
def list_team_repos(call: Call) -> Answer:
    repos = [repo for repo in roles.team_repos(call.team) if call.credential.sees(repo)]
    return call.page(repos, lambda repo: _with_role(call, repo))


@route("GET", TEAM + REPO, "members")
def check_team_repo(call: Call) -> Answer:
    body = _with_role(call, call.repo)
    return Answer(200, body) if ".repository+json" in call.accept else no_content()


def _administered_repo(call: Call) -> Repo:
    call.credential.require(call.org, "members", "read")
    call.credential.require(call.repo, "administration", "write")
    if call.repo.org is not call.team.org:
        raise invalid("TeamMember", "repository", "The repository is not owned by the organization")
    if call.repo.archived:
        raise archived()
    return call.repo


@route("PUT", TEAM + REPO)
def grant_team_repo(call: Call) -> Answer:
    repo, team = _administered_repo(call), call.team
    former = team.repos.get(repo.id)
    role = roles.parse(call.org, call.value("permission", str, "pull"))
    if role is None:
        raise invalid("Team", "permission", "permission is not a role in this organization")
    if former and call.ignores("permission"):
        return no_content()
    team.grant(repo, role)
    if former is None:
        call.emit("team", "added_to_repository", team=team, repository=repo)
        call.emit("team_add", None, team=team, repository=repo)
    elif former != role:
        changes = {"repository": {"permissions": {"from": roles.flags(call.org, former)}}}
        call.emit("team", "edited", team=team, repository=repo, changes=changes)
    return no_content()


@route("DELETE", TEAM + REPO)
def revoke_team_repo(call: Call) -> Answer:
    repo, team = _administered_repo(call), call.team
    everywhere = organization_roles.on_every_repository(call.org, team)
    if any(role.name == "security_manager" for role in everywhere):
        raise ApiError(403, "You cannot remove repositories from a security manager team.")
    if repo.id in team.repos:
        team.revoke(repo)
        call.emit("team", "removed_from_repository", team=team, repository=repo)
    return no_content()


@route("GET", REPO + "/teams", "administration")
def list_repo_teams(call: Call) -> Answer:
    everywhere = {
        team.id: [role.base for role in given]
        for team in (call.org.teams.values() if call.org.role_holders else ())
        if (given := organization_roles.on_every_repository(call.org, team))
    }

    imposed = [team.id for team in call.org.teams.values() if team.enterprise_role]

    def show(team: Team) -> Json:
        held = roles.of_team(call.repo, team), team.enterprise_role, *everywhere.get(team.id, ())
        role = found(roles.highest(call.org, filter(None, held)))
        above = "enterprise" if team.enterprise_role else "organization"
        source = "direct" if team.id in call.repo.teams else above
        return render.team_summary(call.base, team) | {
            "permission": roles.LEGACY_SPELLING.get(role, role),
            "permissions": roles.flags(team.org, role),
            **({"access_source": source} if call.settings.access_source else {}),
        }

    listed = (call.org.teams[team] for team in sorted({*call.repo.teams, *everywhere, *imposed}))
    return call.page(list(filter(call.credential.sees_team, listed)), show)
