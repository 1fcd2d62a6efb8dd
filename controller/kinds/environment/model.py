"""The GitHubEnvironment resource."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, field

from controller.api.base import InEffect, InRepositorySpec, InRepositoryStatus
from controller.api.fields import FIXED, PINNED, Text, Validation, Value, doc, exactly_one_of
from controller.api.model import POLICY_COLUMN, REPOSITORY_COLUMN, Column, Model, ReadyReasons
from controller.api.references import ENVIRONMENT, Ref
from controller.api.undeclared import (
    FINDINGS,
    RULES,
    UNDECLARED_COLUMN,
    Mode,
    Rules,
    Undeclared,
    checked,
)
from controller.kinds.shared.actors import team_slug_refs

MAX_NAME = 255


class Reviewer(Value, frozen=True, kw_only=True):
    validations: ClassVar[tuple[Validation, ...]] = (exactly_one_of("teamSlug", "username"),)

    # An App cannot review a deployment.
    app_slug: ClassVar[None] = None

    team_slug: Annotated[Text | None, doc("A team that has access to the repository.")] = None
    username: Annotated[Text | None, doc("A user who has access to the repository.")] = None


class DeploymentBranchPolicy(Value, frozen=True, kw_only=True):
    protected_branches: Annotated[bool, doc("Only protected branches may deploy.")] = False
    branches: Annotated[
        tuple[Text, ...] | None,
        doc("All of the branch patterns that may deploy. Omitted: unmanaged."),
    ] = None
    tags: Annotated[
        tuple[Text, ...] | None, doc("All of the tag patterns that may deploy. Omitted: unmanaged.")
    ] = None

    @property
    def by_pattern(self) -> bool:
        return self.branches is not None or self.tags is not None


@checked
class EnvironmentRules(Rules, frozen=True, kw_only=True):
    secrets: Annotated[Mode, doc("Secrets.")] = None
    variables: Annotated[Mode, doc("Variables.")] = None


class EnvironmentSpec(InRepositorySpec, frozen=True, kw_only=True):
    name: Annotated[Text, FIXED, doc("The environment's name. Spaces and `/` are allowed.")]
    wait_timer: Annotated[
        Annotated[int, Meta(ge=0, le=43_200)] | None, doc("Minutes that a deployment has to wait.")
    ] = None
    reviewers: Annotated[
        Annotated[tuple[Reviewer, ...], Meta(max_length=6)] | None,
        doc("Everyone who can approve a deployment. An empty list: no approval is needed."),
    ] = None
    prevent_self_review: Annotated[
        bool | None, doc("Whoever starts a deployment cannot approve it. Needs reviewers.")
    ] = None
    can_admins_bypass: Annotated[bool | None, doc("Administrators may skip the protection.")] = None
    deployment_branch_policy: Annotated[
        DeploymentBranchPolicy | None, doc("Which refs may deploy. Empty: any. Omitted: unmanaged.")
    ] = None
    undeclared: Annotated[EnvironmentRules | None, RULES] = None
    deletion_policy: Annotated[
        Literal["Orphan", "Delete"],
        doc("What deleting this object does: leave the environment, or delete it and its secrets."),
    ] = "Orphan"

    @property
    def external_name(self) -> str:
        return self.name

    @property
    def declares_protection(self) -> bool:
        rules = (self.wait_timer, self.reviewers, self.deployment_branch_policy)
        return any(
            each is not None for each in (*rules, self.prevent_self_review, self.can_admins_bypass)
        )

    @property
    def guards_children(self) -> bool:
        return self.declares_protection

    def uses(self, namespace: str) -> Iterator[Ref]:
        return team_slug_refs(self.reviewers)

    def without_effect(self, in_effect: InEffect) -> Iterator[str]:
        yield from super().without_effect(in_effect)
        if self.prevent_self_review and self.reviewers == ():
            yield "spec.preventSelfReview: has no effect; with no reviewers, nothing is reviewed"

    def problem(self) -> str | None:
        policy = self.deployment_branch_policy
        if policy and policy.protected_branches and policy.by_pattern:
            return "spec.deploymentBranchPolicy: set protectedBranches or patterns, not both"
        if len(self.name) > MAX_NAME or not self.name.strip():
            return f"spec.name: use 1 to {MAX_NAME} characters"
        return None


class EnvironmentStatus(InRepositoryStatus, frozen=True, kw_only=True):
    environment_id: Annotated[int, doc("The environment's ID in GitHub.")] = 0
    environment: Annotated[str, doc("Its name, as last seen.")] = ""
    reviewer_ids: Annotated[
        dict[str, int] | None,
        PINNED,
        doc("The ID that each reviewer's slug or login first stood for."),
    ] = field(default=None, name="reviewerIDs")
    undeclared: Annotated[Undeclared | None, FINDINGS] = None

    @property
    def has_identity(self) -> bool:
        return bool(self.environment_id)

    @property
    def external_id(self) -> int:
        return self.environment_id

    @property
    def scope_name(self) -> str:
        return self.environment


MODEL = Model(
    kind=ENVIRONMENT,
    plural="githubenvironments",
    short_name="ghenv",
    description="A deployment environment. A protection rule that is omitted is left as it is.",
    finalizer_name="environment-finalizer",
    spec=EnvironmentSpec,
    status=EnvironmentStatus,
    core=True,
    generable=True,
    reasons=ReadyReasons.of("Environment"),
    columns=(
        REPOSITORY_COLUMN,
        Column("Environment", ".spec.name"),
        POLICY_COLUMN,
        UNDECLARED_COLUMN,
    ),
)
