"""Where the organisation's own rulesets are."""

from controller.github.cache.collection import Collection
from controller.github.messages import path
from controller.github.state import Scope
from controller.kinds.shared.rulesets.remote import Rulesets, RulesetSummary, list_own

# There is one such list, so a bulk read would save nothing.
RULESETS: Collection[Scope, tuple[RulesetSummary, ...]] = Collection(
    load=lambda view, _: list_own(view, view.org_path("rulesets"), "Organization"),
    empty=tuple,
    bulk=None,
)


def rulesets_in(scope: Scope) -> Rulesets[Scope]:
    return Rulesets(RULESETS, scope, path("orgs", scope.organization, "rulesets"))
