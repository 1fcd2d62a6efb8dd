"""How GraphQL finds a team. Its settings come from REST's list, so only its ID is fetched."""

from collections.abc import Iterable

from controller.github.bulk.basics import Fetched
from controller.github.bulk.prefetch import Connection, Subject
from controller.github.bulk.refusals import Refusal


class TeamBasics:
    subject: Subject = "team"
    rest_only: frozenset[str] = frozenset()
    selections: tuple[Connection | str, ...] = ("databaseId",)

    def lookup(self, variable: str) -> str:
        return f"team(slug: {variable})"

    def together(self, field: str) -> Iterable[str]:
        return (field,)

    def costs_requests(self, refusal: Refusal) -> bool:
        return True

    async def store(self, fetched: Fetched) -> float:
        return fetched.asked_at
