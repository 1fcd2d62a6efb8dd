"""Writes to a repository's team grants, collaborators and invitations."""

from controller.github.cache import keys
from controller.github.messages import CacheKey, Request, path
from controller.github.state import Repository, RepositoryInvitation, Team, User

_INVITATION_SPELLINGS = {"pull": "read", "push": "write"}


def _team_grant(method: str, repository: Repository, team: Team, role: str | None) -> Request:
    body = {"permission": role} if role else None
    return Request(method, team.path + repository.path, body, (keys.team_grants(repository.id),))


def grant_team(repository: Repository, team: Team, role: str) -> Request:
    return _team_grant("PUT", repository, team, role)


def revoke_team(repository: Repository, team: Team) -> Request:
    return _team_grant("DELETE", repository, team, None)


def _collaborator(repository: Repository, user: User) -> tuple[CacheKey, ...]:
    return (
        keys.collaborators(repository.id),
        keys.invitations(repository.id),
        keys.direct_role(repository.id, user.id),
    )


def grant_user(repository: Repository, user: User, role: str, *, invites: bool) -> Request:
    target = repository.path + path("collaborators", user.login)
    invalidates = _collaborator(repository, user)
    return Request("PUT", target, {"permission": role}, invalidates, creates=invites)


def revoke_user(repository: Repository, user: User) -> Request:
    target = repository.path + path("collaborators", user.login)
    return Request("DELETE", target, invalidates=_collaborator(repository, user))


def edit_invitation(repository: Repository, invitation: RepositoryInvitation, role: str) -> Request:
    body = {"permissions": _INVITATION_SPELLINGS.get(role, role)}
    return _invitation("PATCH", repository, invitation, body)


def cancel_invitation(repository: Repository, invitation: RepositoryInvitation) -> Request:
    return _invitation("DELETE", repository, invitation, None)


def _invitation(
    method: str,
    repository: Repository,
    invitation: RepositoryInvitation,
    body: dict[str, str] | None,
) -> Request:
    invalidates = (keys.invitations(repository.id), keys.collaborators(repository.id))
    return Request(method, repository.path + path("invitations", invitation.id), body, invalidates)
