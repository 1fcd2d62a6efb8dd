"""The rulesets of a repository or the organisation, for `spec.undeclared.rulesets`."""

from collections.abc import Callable
from functools import partial

from controller.api.reasons import Reason
from controller.github.bulk.prefetch import Bulk
from controller.github.reader import Reader
from controller.github.state import Scope
from controller.kinds.shared.rulesets.remote import AnyRulesets, RulesetSummary
from controller.lifecycle.discovery import Discovery, Search
from controller.lifecycle.inventory import Cut, Inventory, Thing, exempt
from controller.lifecycle.problems import Stalled, Waiting

_KNOWN_TARGETS = ("branch", "tag", "push")
# GitHub adds it to repositories unasked.
_COPILOT = "Copilot review for default branch"


def inventory(
    discovery: Discovery, rulesets_in: Callable[[Scope], AnyRulesets], bulk: Bulk | None = None
) -> Inventory:
    async def find(search: Search) -> list[Thing]:
        scope, found = search.scope, await discovery.find(search)
        return [_ruleset(scope, rulesets_in(scope), each.held) for each in found]

    return Inventory(collection="rulesets", noun="ruleset", find=find, bulk=(bulk,))


def _ruleset(scope: Scope, rulesets: AnyRulesets, held: RulesetSummary) -> Thing:
    copilots = scope.repository is not None and held.name == _COPILOT
    foreign = copilots or held.target not in ("", *_KNOWN_TARGETS)
    return Thing(
        name=held.name,
        id=held.id,
        spared=exempt("GitHub makes it, or no manifest could declare it") if foreign else None,
        removal=partial(_removal, rulesets, held.id),
    )


async def _removal(rulesets: AnyRulesets, ruleset_id: int, github: Reader) -> Cut:
    if (held := await rulesets.by_id(github, ruleset_id)) is None:
        raise Waiting(Reason.DEPENDENCY_UNAVAILABLE, "the ruleset has just been deleted")
    if held.target not in _KNOWN_TARGETS:
        raise Stalled(Reason.CHANGE_REFUSED, f"its target is {held.target}, which is unknown")
    return Cut(rulesets.remove(held))
