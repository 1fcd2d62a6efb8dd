"""Lists that only `import` needs: what there is, and what of it no kind stands for.

Each is asked for once, so none is kept.
"""

from controller.github.cache.view import View
from controller.github.directory.credential_role import sees_every_repository
from controller.github.errors import NotFound
from controller.github.reads.access import TeamGrant
from controller.github.state import Organization, Repository, RulesetSummary, State, Team


class Listed(State, frozen=True):
    id: int
    name: str


class _Invitation(State, frozen=True):
    login: str | None = None
    email: str | None = None


class Inventory:
    def __init__(self, view: View) -> None:
        self._view = view

    async def organization(self) -> Organization:
        return await self._view.profile()

    async def repositories(self) -> list[Listed]:
        # Oldest first, so that one which is created meanwhile shifts no page.
        target = self._view.org_path("repos") + "?sort=created&direction=asc"
        return list({each.id: each for each in await self._view.get_all(target, Listed)}.values())

    async def sees_every_repository(self) -> bool:
        return await sees_every_repository(self._view)

    async def team_grants(self, repository: Repository) -> list[TeamGrant]:
        """From every source. A child team can show its parent's higher role."""
        return await self._view.get_all(repository.path + "/teams", TeamGrant)

    async def enterprise_teams(self) -> list[Team]:
        listed = await self._view.get_all(self._view.org_path("teams"), Team)
        return [each for each in listed if each.type == "enterprise"]

    async def organization_rulesets(self) -> list[RulesetSummary]:
        return await self._view.get_all(self._view.org_path("rulesets"), RulesetSummary)

    async def invitees(self) -> list[str]:
        """The login, or else the address, of each open invitation to the organisation."""
        try:
            listed = await self._view.get_all(self._view.org_path("invitations"), _Invitation)
        except NotFound:
            return []  # Enterprise Server has no invitations.
        return [each.login or each.email or "someone" for each in listed]
