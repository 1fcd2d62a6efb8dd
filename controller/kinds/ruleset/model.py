"""The GitHubRepositoryRuleset resource."""

from collections.abc import Hashable, Iterator
from typing import Annotated

from msgspec import field

from controller.api.base import InRepositorySpec, InRepositoryStatus
from controller.api.fields import doc
from controller.api.model import REPOSITORY_COLUMN, Model
from controller.api.references import Ref
from controller.kinds.shared.actors import team_slug_refs
from controller.kinds.shared.rulesets import model as shared


class RulesetSpec(InRepositorySpec, frozen=True, kw_only=True):
    name: shared.RulesetName
    target: shared.Target = "branch"
    enforcement: shared.Enforcement
    bypass_actors: shared.BypassActors = None
    conditions: Annotated[
        shared.Conditions | None,
        doc("Where the rules apply. Empty: no filter. Omitted: unmanaged."),
    ] = None
    rules: shared.Rules
    deletion_policy: shared.DeletionPolicy = "Orphan"

    @property
    def external_name(self) -> str:
        return self.name

    def uses(self, namespace: str) -> Iterator[Ref]:
        return team_slug_refs(self.bypass_actors)

    def tags(self) -> Iterator[Hashable]:
        return shared.team_tags(self)

    def problem(self) -> str | None:
        return shared.mistake_in(self)


class RulesetStatus(InRepositoryStatus, frozen=True, kw_only=True):
    ruleset_id: shared.RulesetId = field(default=0, name="rulesetID")
    ruleset_name: shared.SeenName = ""
    url: shared.SeenUrl = ""
    target: shared.SeenTarget = ""
    enforcement: shared.SeenEnforcement = ""
    bypass_actor_ids: shared.BypassActorIds = field(default=None, name="bypassActorIDs")

    @property
    def has_identity(self) -> bool:
        return bool(self.ruleset_id)

    @property
    def external_id(self) -> int:
        return self.ruleset_id


MODEL = Model(
    kind="GitHubRepositoryRuleset",
    plural="githubrepositoryrulesets",
    short_name="ghruleset",
    description="Rules for the branches, tags or pushes of one repository.",
    finalizer_name="repository-ruleset-finalizer",
    renameable=True,
    spec=RulesetSpec,
    status=RulesetStatus,
    core=True,
    generable=True,
    reasons=shared.RULESET_REASONS,
    columns=(REPOSITORY_COLUMN, *shared.RULESET_COLUMNS),
)
