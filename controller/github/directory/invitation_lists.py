"""Lists of invitations, which some organisations do not have, and why an invitation failed."""

import re
from typing import TypeVar

from controller.github.cache import keys
from controller.github.cache.view import View
from controller.github.classify import readable
from controller.github.directory.credential_role import credential_role
from controller.github.errors import NotFound, Refused
from controller.github.state import State

T = TypeVar("T")

# GitHub has no code for the cause, only its own words.
_EXPIRY = re.compile(r"^expired|invit\w+ (has )?expired", re.IGNORECASE)


class FailedInvitation(State, frozen=True):
    login: str | None = None
    failed_at: str | None = None
    failed_reason: str | None = None

    @property
    def cause(self) -> str:
        """Why it failed, such as a lack of seats. Empty if it has merely expired."""
        said = readable(self.failed_reason or "")
        return "" if _EXPIRY.search(said) else said


async def listed(view: View, target: str, kind: type[T]) -> list[T]:
    """Enterprise Server has no such lists, nor has an organisation with managed users.

    It is not known how the latter refuses. So any refusal counts as an empty list, once the
    credential has shown that it has what the list takes.
    """
    try:
        return await view.get_all(target, kind)
    except NotFound:
        return []
    except Refused:
        if not await _may_list(view):
            raise
        return []


async def _may_list(view: View) -> bool:
    try:
        role = await credential_role(view)
        # This takes the same permission.
        await view.get(view.org_path("teams") + "?per_page=1", list[State])
    except Refused:
        return False
    return role.owner or role.user is None


async def last_failure(view: View, login: str) -> FailedInvitation | None:
    async def load() -> dict[str, FailedInvitation]:
        failed = await listed(view, view.org_path("failed_invitations"), FailedInvitation)
        in_order = sorted(failed, key=lambda each: each.failed_at or "")
        return {each.login.casefold(): each for each in in_order if each.login}

    return (await view.cached(keys.EXPIRED, load)).get(login.casefold())
