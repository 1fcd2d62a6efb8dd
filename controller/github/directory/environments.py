"""Finds a repository's deployment environments."""

from controller.github.bulk.prefetch import Bulk, Connection, Node
from controller.github.cache.collection import Collection
from controller.github.cache.view import View
from controller.github.state import Environment, Repository, same_name


async def _load(view: View, repository: Repository) -> tuple[Environment, ...]:
    target = repository.path + "/environments"
    return tuple(await view.get_all(target, Environment, within="environments"))


def _decode(edges: list[Node]) -> tuple[Environment, ...]:
    return tuple(Environment(edge["node"]["databaseId"], edge["node"]["name"]) for edge in edges)


ENVIRONMENTS: Collection[Repository, tuple[Environment, ...]] = Collection(
    load=_load,
    empty=tuple,
    bulk=Bulk("repository", Connection("environments", "node { databaseId name }"), _decode),
)


class Environments:
    def __init__(self, view: View) -> None:
        self._view = view

    async def named(self, repository: Repository, name: str) -> Environment | None:
        listed = await self._view.read(ENVIRONMENTS, repository)
        return next((each for each in listed if same_name(each.name, name)), None)
