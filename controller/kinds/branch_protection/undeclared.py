"""A repository's protection rules, for `spec.undeclared.branchProtections`."""

from controller.kinds.branch_protection import discover, patterns, remote
from controller.kinds.branch_protection.permissions import PERMISSIONS
from controller.kinds.shared.permissions import ADMINISTRATION, READ, WRITE
from controller.lifecycle.discovery import Search
from controller.lifecycle.inventory import Inventory, Thing
from controller.lifecycle.permissions import Need, Permissions

# The query has fields of teams, for which GitHub refuses a classic token all of it.
_TEAM_FIELDS = Need(ADMINISTRATION, READ, READ, only_tokens=True, classic="read:org")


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
    collection="branchProtections",
    noun="branch protection",
    find=_find,
    bulk=(remote.RULES.bulk,),
    permissions=Permissions(
        (Need(ADMINISTRATION, WRITE, READ), _TEAM_FIELDS), PERMISSIONS.features
    ),
)
