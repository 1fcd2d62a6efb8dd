"""The rulesets of a repository or the organisation, for `spec.undeclared.rulesets`."""

from collections.abc import Callable
from functools import partial

from controller.api.reasons import Reason
from controller.github.reader import Reader
from controller.github.state import Scope
from controller.kinds.shared.rulesets.remote import AnyRulesets, RulesetSummary
from controller.lifecycle.discovery import Discovery, Search
from controller.lifecycle.inventory import Cut, Inventory, Thing, exempt
from controller.lifecycle.problems import Stalled, Waiting

_KNOWN_TARGETS = ("branch", "tag", "push")
# GitHub adds it to repositories unasked.
_COPILOT = "Copilot review for default branch"


def inventory(discovery: Discovery, rulesets_in: Callable[[Scope], AnyRulesets]) -> Inventory:
    async def find(search: Search) -> list[Thing]:
        rulesets = rulesets_in(search.scope)
        return [_ruleset(rulesets, each.held) for each in await discovery.find(search)]

    return Inventory(collection="rulesets", noun="ruleset", find=find)


def _ruleset(rulesets: AnyRulesets, held: RulesetSummary) -> Thing:
    foreign = held.name == _COPILOT or held.target not in ("", *_KNOWN_TARGETS)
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
