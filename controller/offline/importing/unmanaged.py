"""Lists what an organisation has and no kind manages, so that nobody takes an import for all of it.

Only what one list gives is looked at. Files and the syncing of teams would take a request for each
repository or team.
"""

from controller.github.state import State
from controller.lifecycle.discovery import Search, Why

NOT_LOOKED_AT = (
    "Not looked at, and not managed: files, runners, Codespaces, and the syncing of teams with an "
    "IdP."
)


class _Installation(State, frozen=True):
    app_slug: str


class _Configuration(State, frozen=True):
    name: str
    # `global` is GitHub's own, which every organisation is offered.
    target_type: str = ""


class _Role(State, frozen=True):
    name: str


class _Roles(State, frozen=True):
    custom_roles: tuple[_Role, ...] | None = None


async def report(search: Search) -> None:
    github = search.github
    with search.reading("App installations"):
        target = github.org_path("installations")
        for app in await github.get_all(target, _Installation, within="installations"):
            search.skip(Why.NO_KIND, f"installation of the App {app.app_slug}")
    with search.reading("security configurations"):
        target = github.org_path("code-security", "configurations")
        for each in await github.get_all(target, _Configuration):
            if each.target_type != "global":
                search.skip(Why.NO_KIND, f"security configuration {each.name}")
    with search.reading("custom repository roles"):
        # A plan that has none answers 404.
        roles = await github.find(github.org_path("custom-repository-roles"), _Roles)
        for role in (roles and roles.custom_roles) or ():
            search.skip(Why.NO_KIND, f"definition of the custom repository role {role.name}")
