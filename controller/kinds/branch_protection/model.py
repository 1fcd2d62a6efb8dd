"""The GitHubBranchProtection resource."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, field

from controller.api.base import InEffect, InRepositorySpec, InRepositoryStatus
from controller.api.fields import PINNED, Text, Validation, Value, doc, exactly_one_of
from controller.api.model import POLICY_COLUMN, REPOSITORY_COLUMN, Column, Model, ReadyReasons
from controller.api.references import Ref
from controller.kinds.branch_protection import patterns
from controller.kinds.branch_protection.settings import (
    ACTOR_LISTS,
    CHECKS,
    DISMISSERS,
    FORCE_PUSHERS,
    FORCE_PUSHES,
    RESTRICT_DISMISSALS,
    SETTINGS,
    Settings,
)
from controller.kinds.shared.actors import Nameable, team_slug_refs

# GitHub's limits.
MOST_ACTORS = 100
MOST_APPROVALS = 6


class NamedActor(Value, frozen=True, kw_only=True):
    validations: ClassVar[tuple[Validation, ...]] = (
        exactly_one_of("teamSlug", "username", "appSlug"),
    )

    team_slug: Annotated[Text | None, doc("A team that can write to the repository.")] = None
    username: Annotated[Text | None, doc("A user who can.")] = None
    app_slug: Annotated[Text | None, doc("An installed App that can.")] = None

    def __post_init__(self) -> None:
        if (self.team_slug, self.username, self.app_slug).count(None) != 2:
            raise ValueError(self.validations[0].message)


class NamedCheck(Value, frozen=True, kw_only=True):
    # Only an App can be tied to a check.
    team_slug: ClassVar[None] = None
    username: ClassVar[None] = None

    context: Annotated[Text, doc("The check's name.")]
    app_slug: Annotated[Text | None, doc("The App that must report it. Omitted: unmanaged.")] = None


NamedActors = Annotated[tuple[NamedActor, ...], Meta(max_length=MOST_ACTORS)] | None


class Section(Value, frozen=True, kw_only=True):
    enabled: Annotated[
        bool, Meta(extra_json_schema={"default": True}), doc("`false` turns the section off.")
    ] = True


class Reviews(Section, frozen=True, kw_only=True):
    required_approving_review_count: Annotated[
        Annotated[int, Meta(ge=0, le=MOST_APPROVALS)] | None,
        doc("How many approvals it takes. A section that is switched on starts with 1."),
    ] = None
    dismiss_stale_reviews: Annotated[bool | None, doc("A push dismisses approvals.")] = None
    require_code_owner_reviews: Annotated[bool | None, doc("Code owners must approve.")] = None
    require_last_push_approval: Annotated[
        bool | None, doc("Someone else must approve the last push.")
    ] = None
    restrict_dismissals: Annotated[
        bool | None, doc("Not everyone who can write may dismiss a review.")
    ] = None
    dismissal_actors: Annotated[
        NamedActors, doc("Everyone who may. It implies `restrictDismissals: true`.")
    ] = None
    bypass_actors: Annotated[NamedActors, doc("Everyone who may push without one.")] = None


class StatusChecks(Section, frozen=True, kw_only=True):
    strict: Annotated[bool | None, doc("A branch must be up to date to be merged.")] = None
    checks: Annotated[tuple[NamedCheck, ...] | None, doc("All of the checks.")] = None


class PushRestrictions(Section, frozen=True, kw_only=True):
    actors: Annotated[
        NamedActors, doc("Everyone who may push, besides administrators. Empty: nobody else.")
    ] = None
    block_creations: Annotated[bool | None, doc("Only they may create a matching branch.")] = None


class Deployments(Section, frozen=True, kw_only=True):
    environments: Annotated[
        tuple[Text, ...] | None, doc("All of the environments, by their names in GitHub.")
    ] = None


class BranchProtectionSpec(InRepositorySpec, frozen=True, kw_only=True):
    name_field: ClassVar[str] = "pattern"

    pattern: Annotated[
        Text, doc("A branch's name, or a pattern such as `release/*`. It is edited in place.")
    ]
    enforce_admins: Annotated[bool | None, doc("The rule binds administrators too.")] = None
    required_signatures: Annotated[bool | None, doc("Commits must be signed.")] = None
    required_linear_history: Annotated[bool | None, doc("Merge commits are refused.")] = None
    required_conversation_resolution: Annotated[
        bool | None, doc("Review threads must be resolved before a merge.")
    ] = None
    allow_force_pushes: Annotated[bool | None, doc("Whoever may push may force-push.")] = None
    force_push_actors: Annotated[
        NamedActors, doc("Everyone who may force-push. It implies `allowForcePushes: false`.")
    ] = None
    allow_deletions: Annotated[bool | None, doc("Whoever may push may delete the branch.")] = None
    lock_branch: Annotated[bool | None, doc("The branch is read-only.")] = None
    allow_fork_syncing: Annotated[
        bool | None, doc("A fork's locked branch can still be synced with its upstream.")
    ] = None
    required_pull_request_reviews: Annotated[
        Reviews | None, doc("Changes take a pull request.")
    ] = None
    required_status_checks: Annotated[
        StatusChecks | None, doc("Checks must pass before a merge.")
    ] = None
    required_deployments: Annotated[
        Deployments | None, doc("Deployments must succeed before a merge.")
    ] = None
    push_restrictions: Annotated[PushRestrictions | None, doc("Not everyone may push.")] = None
    deletion_policy: Annotated[
        Literal["Orphan", "Delete"],
        doc("What deleting this object does: leave the rule, or delete it."),
    ] = "Orphan"

    @property
    def external_name(self) -> str:
        return patterns.as_name(self.pattern)

    @property
    def shown_name(self) -> str:
        return self.pattern

    @property
    def declared(self) -> Settings:
        """Each managed setting, without those that the spec itself switches off."""
        given = self._given()
        return {name: value for name, value in given.items() if not _idle_because(name, given)}

    @property
    def named(self) -> list[Nameable]:
        """The teams, users and Apps of those settings."""
        declared = self.declared
        actors = [each for name in ACTOR_LISTS for each in declared.get(name, ())]
        return actors + [each for each in declared.get(CHECKS, ()) if each.app_slug]

    def uses(self, namespace: str) -> Iterator[Ref]:
        return team_slug_refs(self.named)

    def without_effect(self, in_effect: InEffect) -> Iterator[str]:
        yield from super().without_effect(in_effect)
        given = self._given()
        for name in given:
            if (switch := _idle_because(name, given)) and given[name]:
                yield f"spec.{name}: has no effect while {switch} is {str(given[switch]).lower()}"

    def problem(self) -> str | None:
        mistake = patterns.mistake_in(self.pattern)
        return mistake and f"spec.pattern: {mistake}"

    def _given(self) -> Settings:
        given = {name: value for name, value in _flattened(self) if name in SETTINGS}
        if DISMISSERS in given:
            given.setdefault(RESTRICT_DISMISSALS, True)
        if FORCE_PUSHERS in given:
            given.setdefault(FORCE_PUSHES, False)
        return given


def _flattened(value: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each field that is not omitted, by its path."""
    for attribute, name in zip(
        value.__struct_fields__, value.__struct_encode_fields__, strict=True
    ):
        if isinstance(held := getattr(value, attribute), Section):
            yield from _flattened(held, f"{name}.")
        elif held is not None:
            yield prefix + name, held


def _idle_because(name: str, given: Settings) -> str:
    """The switch that is set so that this setting does not count, if there is one."""
    setting = SETTINGS[name]
    if not setting.needs:
        return ""
    off = given.get(setting.needs) is (not setting.position)
    return setting.needs if off else _idle_because(setting.needs, given)


class BranchProtectionStatus(InRepositoryStatus, frozen=True, kw_only=True):
    rule_id: Annotated[int, doc("The rule's ID in GitHub.")] = field(default=0, name="ruleID")
    pattern: Annotated[str, doc("Its pattern, as last seen.")] = ""
    actor_ids: Annotated[
        dict[str, int] | None, PINNED, doc("The ID that each slug or login first stood for.")
    ] = field(default=None, name="actorIDs")

    @property
    def has_identity(self) -> bool:
        return bool(self.rule_id)

    @property
    def external_id(self) -> int:
        return self.rule_id


MODEL = Model(
    kind="GitHubBranchProtection",
    plural="githubbranchprotections",
    short_name="ghprotection",
    description="A classic branch protection rule. A setting that is omitted is left as it is.",
    finalizer_name="branch-protection-finalizer",
    renameable=True,
    spec=BranchProtectionSpec,
    status=BranchProtectionStatus,
    generable=True,
    reasons=ReadyReasons.of("BranchProtection"),
    columns=(REPOSITORY_COLUMN, Column("Pattern", ".spec.pattern"), POLICY_COLUMN),
)
