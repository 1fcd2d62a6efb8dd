"""A repository's labels in GitHub, and the writes to them."""

from collections.abc import Mapping

from controller.github.bulk.prefetch import LARGEST_PAGE, Bulk, Connection, Node
from controller.github.cache.collection import Collection
from controller.github.cache.view import View
from controller.github.messages import Request, path
from controller.github.state import Repository, State


class Label(State, frozen=True):
    # The one ID that both REST and GraphQL give.
    node_id: str
    name: str
    color: str
    description: str | None = None

    @property
    def settings(self) -> dict[str, str]:
        """Under the spec's names, and spelt as they are compared."""
        description = (self.description or "").strip()
        return {"name": self.name, "color": self.color.lower(), "description": description}


async def _load(view: View, repository: Repository) -> tuple[Label, ...]:
    return tuple(await view.get_all(repository.path + "/labels", Label))


def _decode(edges: list[Node]) -> tuple[Label, ...]:
    nodes = (edge["node"] for edge in edges)
    return tuple(Label(it["id"], it["name"], it["color"], it["description"]) for it in nodes)


# GitHub's nine nearly fill the smallest page, and each further page is a query of its own.
_CONNECTION = Connection("labels", "node { id name color description }", first_size=LARGEST_PAGE)
LABELS: Collection[Repository, tuple[Label, ...]] = Collection(
    load=_load, empty=tuple, bulk=Bulk("repository", _CONNECTION, _decode)
)


def create(repository: Repository, settings: Mapping[str, str]) -> Request:
    target = repository.path + "/labels"
    return Request("POST", target, settings, (LABELS.key(repository),), creates=True)


def edit(repository: Repository, label: Label, settings: Mapping[str, str]) -> Request:
    body = {"new_name" if name == "name" else name: value for name, value in settings.items()}
    return Request("PATCH", _path(repository, label), body, (LABELS.key(repository),))


def remove(repository: Repository, label: Label) -> Request:
    """It also takes the label off every issue."""
    return Request("DELETE", _path(repository, label), None, (LABELS.key(repository),))


def _path(repository: Repository, label: Label) -> str:
    return repository.path + path("labels", label.name)
