"""Finds a GitHub App by its slug."""

from controller.github.cache.view import View
from controller.github.errors import Refused
from controller.github.messages import path
from controller.github.state import State, same_name


class App(State, frozen=True):
    id: int


class _Installation(State, frozen=True):
    app_id: int
    app_slug: str


async def find_app(view: View, slug: str) -> App | None:
    """`None` if GitHub shows the credential no such App, public or installed here."""
    try:
        return await view.cached(
            ("app", slug.casefold()), lambda: view.get(path("apps", slug), App)
        )
    except Refused:
        # A private App is hidden from other Apps and from fine-grained tokens.
        installed = await _installations(view)
        return next((App(it.app_id) for it in installed if same_name(it.app_slug, slug)), None)


async def _installations(view: View) -> list[_Installation]:
    target = view.org_path("installations")
    try:
        return await view.cached(
            ("installations",), lambda: view.get_all(target, _Installation, within="installations")
        )
    except Refused:
        return []  # It takes the organisation's Administration permission.
