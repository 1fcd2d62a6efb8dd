"""A repository's environments, for `spec.undeclared.environments`."""

from controller.api.references import ENVIRONMENT
from controller.github.directory.environments import ENVIRONMENTS
from controller.github.state import Environment, Scope
from controller.kinds.environment import discover, remote
from controller.lifecycle.discovery import Search
from controller.lifecycle.inventory import Clue, Inventory, Thing, exempt
from controller.lifecycle.object_cache import inside_tag

_MADE_BY_GITHUB = ("github-pages", "copilot")


async def _find(search: Search) -> list[Thing]:
    return [_environment(search.scope, each.held) for each in await discover.find(search)]


def _environment(scope: Scope, held: Environment) -> Thing:
    return Thing(
        name=held.name,
        id=held.id,
        # Its secrets and variables would go with it.
        clues=(Clue(inside_tag(ENVIRONMENT, held.id), inside=True),),
        spared=exempt("GitHub makes it") if held.name.casefold() in _MADE_BY_GITHUB else None,
        removal=remote.remove(scope._replace(environment=held)),
    )


INVENTORY = Inventory(
    collection="environments", noun="environment", find=_find, bulk=(ENVIRONMENTS.bulk,)
)
