"""Reads and writes a repository's deploy keys. GitHub cannot edit one."""

from controller.github.bulk.prefetch import Bulk, Connection, Node
from controller.github.cache.collection import Collection
from controller.github.cache.view import View
from controller.github.messages import CacheKey, Request, path
from controller.github.state import Repository, State
from controller.kinds.deploy_key import public_key


class DeployKey(State, frozen=True):
    # 0 from a bulk read: GraphQL does not have it.
    id: int
    key: str
    title: str | None
    read_only: bool
    # False while the organisation forbids deploy keys. Only REST says so on every host.
    enabled: bool = True

    @property
    def fingerprint(self) -> str:
        return public_key.fingerprint(self.key)

    @property
    def name(self) -> str:
        return (self.title or "").strip()


async def _load(view: View, repository: Repository) -> list[DeployKey]:
    return await view.get_all(repository.path + "/keys", DeployKey)


def _decode(edges: list[Node]) -> list[DeployKey]:
    nodes = (edge["node"] for edge in edges)
    return [DeployKey(0, node["key"], node["title"], node["readOnly"]) for node in nodes]


KEYS: Collection[Repository, list[DeployKey]] = Collection(
    load=_load,
    empty=list,
    bulk=Bulk("repository", Connection("deployKeys", "node { key title readOnly }"), _decode),
)
# The same list for when an ID is needed, and so never in bulk.
KEYS_WITH_IDS: Collection[Repository, list[DeployKey]] = Collection(
    load=_load, empty=list, bulk=None
)


def add(repository: Repository, key: str, title: str, *, read_only: bool) -> Request:
    # Always with `read_only`: left out, it grants write access.
    body = {"key": key, "title": title, "read_only": read_only}
    return Request("POST", repository.path + "/keys", body, _listings(repository), creates=True)


def remove(repository: Repository, key: DeployKey) -> Request:
    target = repository.path + path("keys", key.id)
    return Request("DELETE", target, invalidates=_listings(repository))


def _listings(repository: Repository) -> tuple[CacheKey, ...]:
    return KEYS.key(repository), KEYS_WITH_IDS.key(repository)
