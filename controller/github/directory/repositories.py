"""Repositories, and their rulesets."""

from controller.github.bulk.prefetch import Facet, PrefetchItem
from controller.github.cache import keys
from controller.github.cache.view import View
from controller.github.directory.credential_role import sees_every_repository
from controller.github.errors import AccessLost, Moved
from controller.github.messages import path
from controller.github.state import Repository, Ruleset, RulesetSummary, same_name


class Repositories:
    def __init__(self, view: View) -> None:
        self._view = view

    async def by_id(self, repository_id: int) -> Repository | None:
        """The repository, under whatever name and owner. `None` only if it is provably gone."""
        found = await self._visible(repository_id)
        if found is None:
            await self.prove_absence()
        return found

    async def is_here(self, repository_id: int) -> bool:
        found = await self._visible(repository_id)
        return found is not None and self.owns(found)

    async def _visible(self, repository_id: int) -> Repository | None:
        view, key = self._view, keys.repository(repository_id)
        wanted = PrefetchItem("", repository_id, Facet.SETTINGS)
        await view.in_bulk(key, view.cache.repositories, wanted)
        target = path("repositories", repository_id)
        return await view.cached(key, lambda: view.find(target, Repository))

    async def prove_absence(self) -> None:
        if not await sees_every_repository(self._view):
            raise AccessLost(
                "GitHub does not show the repository, and the credential does not see every "
                f"repository of {self._view.organization}, so it may still exist"
            )

    async def by_name(self, name: str) -> Repository | None:
        """`None` if none is visible. Raises `Moved` if this is some repository's former name."""
        view = self._view

        async def load() -> Repository | None:
            found = await view.find(path("repos", view.organization, name), Repository)
            if found and not (same_name(found.name, name) and self.owns(found)):
                raise Moved(f"{name} is a former name of another repository")
            return found

        key = keys.repository_named(name)
        await view.in_bulk(key, view.cache.repositories, PrefetchItem(name, 0, Facet.SETTINGS))
        return await view.cached(key, load)

    def owns(self, repository: Repository) -> bool:
        return same_name(repository.owner.login, self._view.organization)

    async def alerts(self, repository: Repository) -> bool:
        view, target = self._view, repository.path + "/vulnerability-alerts"
        key = keys.alerts(repository.id)
        return await view.of_repository(key, repository, Facet.ALERTS, lambda: view.exists(target))

    async def rulesets(self, repository: Repository) -> tuple[RulesetSummary, ...]:
        """Its own rulesets, without those that it inherits."""

        async def load() -> tuple[RulesetSummary, ...]:
            target = repository.path + "/rulesets?includes_parents=false"
            listed = await self._view.get_all(target, RulesetSummary)
            return tuple(each for each in listed if each.source_type == "Repository")

        key = keys.rulesets(repository.id)
        return await self._view.of_repository(key, repository, Facet.RULESETS, load)

    async def ruleset(self, repository: Repository, ruleset_id: int) -> Ruleset | None:
        target = repository.path + path("rulesets", ruleset_id) + "?includes_parents=false"
        found = await self._view.cached(
            keys.ruleset(ruleset_id), lambda: self._view.find(target, Ruleset)
        )
        if found is None:
            # The 404 proves something only while the list can be read.
            await self.rulesets(repository)
        return found
