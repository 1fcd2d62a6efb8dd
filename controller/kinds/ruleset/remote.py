"""Where a repository's own rulesets are."""

from controller.github.bulk.prefetch import Bulk, Connection, Node
from controller.github.cache.collection import Collection
from controller.github.state import Repository, Scope
from controller.kinds.shared.rulesets.remote import Rulesets, RulesetSummary, list_own

_OWN = "?includes_parents=false"


def _decode(edges: list[Node]) -> tuple[RulesetSummary, ...]:
    return tuple(RulesetSummary(edge["node"]["databaseId"], edge["node"]["name"]) for edge in edges)


RULESETS: Collection[Repository, tuple[RulesetSummary, ...]] = Collection(
    load=lambda view, repository: list_own(view, f"{repository.path}/rulesets{_OWN}", "Repository"),
    empty=tuple,
    bulk=Bulk(
        "repository",
        Connection("rulesets", "node { databaseId name }", "includeParents: false"),
        _decode,
    ),
)


def rulesets_in(scope: Scope) -> Rulesets[Repository]:
    repository = scope.in_repository
    return Rulesets(RULESETS, repository, repository.path + "/rulesets", _OWN)
