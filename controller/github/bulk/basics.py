"""What is fetched of every repository, or of every team, whichever parts are asked for."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

from controller.github.bulk.prefetch import Connection, Node, Subject
from controller.github.bulk.refusals import Refusal
from controller.github.priority import RequestPriority


class Fetched(NamedTuple):
    """One repository or team as a bulk read has given it."""

    # The fields that came whole. A list is there as its edges.
    node: Node
    # Those that were wanted, and did not.
    missing: frozenset[str]
    organization: Node
    asked_at: float
    # For any further read.
    priority: RequestPriority
    not_before: float
    # How many repositories or teams are known to be refused any of these fields.
    count_refused: Callable[[Iterable[str]], int]


class Basics(Protocol):
    subject: Subject
    selections: tuple[Connection | str, ...]
    # The fields of parts that GraphQL does not have. They count as refused from the start.
    rest_only: frozenset[str]

    def lookup(self, variable: str) -> str:
        """The field of `organization` that finds one by the name in `variable`."""

    def together(self, field: str) -> Iterable[str]:
        """The fields that a credential is refused whenever it is refused this one."""

    def costs_requests(self, refusal: Refusal) -> bool:
        """Whether doing without the field takes a REST read of each repository or team."""

    async def store(self, fetched: Fetched) -> float:
        """Puts the repository or team itself in the snapshots. Returns the date of that entry."""
