"""What the credential can see, which decides whether a 404 means that something is gone."""

from controller.github.auth import App
from controller.github.cache import keys
from controller.github.cache.view import View
from controller.github.errors import AccessLost, NotFound, Refused
from controller.github.messages import Response, path
from controller.github.state import CredentialRole, Membership, State, User, same_name


class Owned(State, frozen=True):
    owner: User


class Installed(State, frozen=True):
    repository_selection: str = ""
    # The first of them.
    repositories: list[Owned] = []  # noqa: RUF012


class _Listed(State, frozen=True):
    id: int


async def credential_role(view: View) -> CredentialRole:
    """Raises `AccessLost` if the credential's user or App is not in the organisation."""
    if isinstance(view.cache.client.credential, App):
        await _is_granted_all(view)
        return CredentialRole()
    return await view.cached(keys.CREDENTIAL_ROLE, lambda: _role_of_token(view))


async def sees_every_repository(view: View) -> bool:
    try:
        if await _is_granted_all(view):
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


async def installation(view: View) -> Installed:
    return await view.get("/installation/repositories?per_page=1", Installed)


def membership_path(view: View) -> str:
    return path("user", "memberships", "orgs", view.organization)


async def _is_granted_all(view: View) -> bool:
    load = _app_has_all if isinstance(view.cache.client.credential, App) else _token_has_all
    return await view.cached(keys.CREDENTIAL_REACH, lambda: load(view))


async def _app_has_all(view: View) -> bool:
    installed = await installation(view)
    # "All" is about the account that the App is installed on, whichever that is.
    if any(not same_name(it.owner.login, view.organization) for it in installed.repositories):
        raise AccessLost(f"the App's installation is not on {view.organization}")
    return installed.repository_selection == "all"


async def _token_has_all(view: View) -> bool:
    # A 304 has no scopes. Nor do those of an earlier answer prove anything, as they can be edited.
    membership, response = await _own_membership(view, conditional=False)
    # Only a classic token has scopes, and only that kind cannot be limited to some repositories.
    scopes = {scope.strip() for scope in response.headers.get("x-oauth-scopes", "").split(",")}
    return membership.role == "admin" and "repo" in scopes


async def _role_of_token(view: View) -> CredentialRole:
    membership, _ = await _own_membership(view, conditional=True)
    return CredentialRole(user=membership.user, owner=membership.role == "admin")


async def _own_membership(view: View, *, conditional: bool) -> tuple[Membership, Response]:
    lost = AccessLost(f"the credential's user is not a member of {view.organization}")
    try:
        response = await view.cache.client.get_response(
            view.priority, membership_path(view), conditional=conditional
        )
    except NotFound:
        raise lost from None
    membership = response.parse(Membership)
    if membership.pending:
        raise lost
    return membership, response


async def _count_repositories(view: View) -> int:
    listed = await view.get_all(view.org_path("repos") + "?sort=created&direction=asc", _Listed)
    return len({each.id for each in listed})
