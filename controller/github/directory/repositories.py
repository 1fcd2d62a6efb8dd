"""Finds repositories, by ID or by name, and proves that one is gone."""

from controller.clock import now
from controller.github.bulk.prefetch import PrefetchItem
from controller.github.cache import keys
from controller.github.cache.view import View
from controller.github.directory.credential_role import sees_every_repository
from controller.github.errors import AccessLost, Moved
from controller.github.messages import path
from controller.github.state import Repository, State, same_name


class Listed(State, frozen=True):
    id: int
    name: str


class Repositories:
    def __init__(self, view: View) -> None:
        self._view = view

    async def listed(self) -> list[Listed]:
        """Every repository that the credential sees."""
        return await self._view.cached(keys.REPOSITORY_NAMES, self._list)

    async def _list(self) -> list[Listed]:
        return [Listed(each.id, each.name) for each in await self.all()]

    async def all(self) -> list[Repository]:
        """As `listed`, but whole and uncached. Bulk reads and `sees_all` need not list again."""
        view, started = self._view, now()
        # Oldest first, so that one which is created meanwhile shifts no page.
        target = view.org_path("repos") + "?sort=created&direction=asc"
        by_id = {each.id: each for each in await view.get_all(target, Repository)}
        view.cache.snapshots.put(keys.LISTED_REPOSITORIES, by_id, started)
        view.cache.snapshots.put(keys.REPOSITORY_COUNT, len(by_id), started)
        return list(by_id.values())

    async def sees_all(self) -> bool:
        return await sees_every_repository(self._view)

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
        wanted = PrefetchItem("", repository_id)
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
        await view.in_bulk(key, view.cache.repositories, PrefetchItem(name, 0))
        return await view.cached(key, load)

    def owns(self, repository: Repository) -> bool:
        return same_name(repository.owner.login, self._view.organization)
