"""Lists a repository's own rulesets."""

from typing import Any

from controller.api.references import RepositoryRef
from controller.kinds.ruleset.model import RulesetSpec
from controller.kinds.ruleset.remote import rulesets_in
from controller.kinds.shared.rulesets import discover
from controller.kinds.shared.rulesets.model import Conditions
from controller.kinds.shared.rulesets.remote import Ruleset
from controller.lifecycle.discovery import Discovered, Discovery, Search


async def find(search: Search) -> list[Discovered]:
    return await discover.find(search, rulesets_in(search.scope), _spec)


async def _spec(search: Search, held: Ruleset, _label: str, fields: dict[str, Any]) -> RulesetSpec:
    conditions = None if held.target == "push" else Conditions(ref_name=discover.ref_name(held))
    parent = RepositoryRef(name=search.parent_name)
    return RulesetSpec(repository_ref=parent, conditions=conditions, **fields)


DISCOVERY = Discovery("rulesets", find)
