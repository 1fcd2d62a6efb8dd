"""A repository's protection rules, for `spec.undeclared.branchProtections`."""

from controller.kinds.branch_protection import discover, patterns, remote
from controller.lifecycle.discovery import Search
from controller.lifecycle.inventory import Inventory, Thing


async def _find(search: Search) -> list[Thing]:
    rules: list[remote.Rule] = [each.held for each in await discover.find(search)]
    return [
        Thing(
            name=each.pattern,
            id=each.id,
            declared_as=patterns.as_name(each.pattern),
            removal=remote.remove(search.scope.in_repository, each),
        )
        for each in rules
    ]


RULES = Inventory(
    collection="branchProtections", noun="branch protection", find=_find, bulk=(remote.RULES.bulk,)
)
