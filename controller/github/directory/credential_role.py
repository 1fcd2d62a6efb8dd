"""What the credential can see, which decides whether a 404 means that something is gone."""

import msgspec

from controller.github.auth import App
from controller.github.cache import keys
from controller.github.cache.view import View
from controller.github.errors import AccessLost, NotFound, Refused
from controller.github.messages import path
from controller.github.state import CredentialRole, Membership, State


class _Installed(State, frozen=True):
    repository_selection: str = ""


class _Listed(State, frozen=True):
    id: int


async def credential_role(view: View) -> CredentialRole:
    """Raises `AccessLost` if the credential's user has left the organisation."""
    is_app = isinstance(view.cache.client.credential, App)
    return await view.cached(
        keys.CREDENTIAL_ROLE, lambda: _of_app(view) if is_app else _of_token(view)
    )


async def sees_every_repository(view: View) -> bool:
    try:
        if (await credential_role(view)).sees_every_repository:
            return True
    except AccessLost:
        return False
    except Refused:
        pass  # A token without the Members permission can still show it by counting.
    profile = await view.profile()
    if profile.total_private_repos is None or profile.public_repos is None:
        return False
    visible = await view.cached(keys.REPOSITORY_COUNT, lambda: _count_repositories(view))
    return visible >= profile.total_private_repos + profile.public_repos


async def _of_app(view: View) -> CredentialRole:
    installed = await view.get("/installation/repositories?per_page=1", _Installed)
    return CredentialRole(sees_every_repository=installed.repository_selection == "all")


async def _of_token(view: View) -> CredentialRole:
    lost = AccessLost(f"the credential's user is not a member of {view.organization}")
    try:
        response = await view.cache.client.get_response(
            view.priority, path("user", "memberships", "orgs", view.organization)
        )
    except NotFound:
        raise lost from None
    membership = response.parse(Membership)
    if membership.pending:
        raise lost
    # Only a classic token has scopes, and only that kind cannot be limited to some repositories.
    scopes = {scope.strip() for scope in response.headers.get("x-oauth-scopes", "").split(",")}
    found = CredentialRole(user=membership.user, owner=membership.role == "admin")
    return msgspec.structs.replace(found, sees_every_repository=found.owner and "repo" in scopes)


async def _count_repositories(view: View) -> int:
    listed = await view.get_all(view.org_path("repos") + "?sort=created&direction=asc", _Listed)
    return len({each.id for each in listed})
