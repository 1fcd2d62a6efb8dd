"""GitHubRepositoryRuleset: rules for a repository's branches, tags or pushes."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, field

from controller.api.base import InRepositorySpec, InRepositoryStatus, Object
from controller.api.fields import Id, Text, Validation, Value, doc
from controller.api.model import REPOSITORY_COLUMN, Column, Model, ReadyReasons
from controller.api.references import Ref, team_slug_ref


def _needs(actor_type: str, alternative: str) -> Validation:
    return Validation(
        f"self.actorType != '{actor_type}' || has(self.actorID) != has(self.{alternative})",
        f"a {actor_type} needs actorID or {alternative}, not both",
        lambda it: it.get("actorType") != actor_type or ("actorID" in it) != (alternative in it),
    )


def _only_for(field_name: str, actor_type: str) -> Validation:
    return Validation(
        f"!has(self.{field_name}) || self.actorType == '{actor_type}'",
        f"{field_name} is for a {actor_type}",
        lambda it: field_name not in it or it.get("actorType") == actor_type,
    )


def _identified(one: str, other: str, *, by_id: bool) -> Validation:
    return Validation(
        f"!(self.actorType in ['{one}', '{other}']) || {'' if by_id else '!'}has(self.actorID)",
        f"an {one} or {other} {'needs' if by_id else 'takes no'} actorID",
        lambda it: it.get("actorType") not in (one, other) or ("actorID" in it) == by_id,
    )


class BypassActor(Value, frozen=True, kw_only=True):
    validations: ClassVar[tuple[Validation, ...]] = (
        _needs("Team", "teamSlug"),
        _needs("User", "username"),
        _identified("Integration", "RepositoryRole", by_id=True),
        _identified("OrganizationAdmin", "DeployKey", by_id=False),
        _only_for("teamSlug", "Team"),
        _only_for("username", "User"),
    )

    actor_type: Annotated[
        Literal["Integration", "OrganizationAdmin", "RepositoryRole", "Team", "DeployKey", "User"],
        doc("What sort of actor this is."),
    ]
    actor_id: Annotated[
        Id | None, doc("Its ID in GitHub. Repository roles: 2 maintain, 4 write, 5 admin.")
    ] = field(default=None, name="actorID")
    team_slug: Annotated[Text | None, doc("A team's slug, in place of its ID.")] = None
    username: Annotated[Text | None, doc("A user's login, in place of their ID.")] = None
    bypass_mode: Annotated[
        Literal["always", "pull_request", "exempt"], doc("When the actor may bypass the rules.")
    ] = "always"


class RefName(Value, frozen=True, kw_only=True):
    include: Annotated[
        tuple[str, ...],
        Meta(min_length=1),
        doc("Ref patterns to cover, such as `refs/heads/v*`, `~DEFAULT_BRANCH` or `~ALL`."),
    ]
    exclude: Annotated[tuple[str, ...], doc("Ref patterns to leave out.")] = ()


class Conditions(Value, frozen=True, kw_only=True):
    ref_name: Annotated[RefName | None, doc("Which refs the rules cover.")] = None


class Rule(Value, frozen=True, kw_only=True):
    type: Annotated[
        str,
        Meta(pattern=r"^[a-z][a-z0-9_]*$"),
        doc(
            "Any type that GitHub knows, such as `pull_request`, `deletion` or `non_fast_forward`."
        ),
    ]
    parameters: Annotated[
        Any, doc("Its parameters under GitHub's snake_case names. Omitted ones are unmanaged.")
    ] = None


class RulesetSpec(InRepositorySpec, frozen=True, kw_only=True):
    name: Annotated[Text, doc("The ruleset's name. Editing it renames the ruleset.")]
    target: Annotated[Literal["branch", "tag", "push"], doc("What the rules apply to.")] = "branch"
    enforcement: Annotated[
        Literal["disabled", "active", "evaluate"],
        doc("Whether the rules are enforced. `evaluate` needs GitHub Enterprise."),
    ]
    bypass_actors: Annotated[
        tuple[BypassActor, ...] | None,
        doc("Everyone who may bypass the rules. An empty list: nobody. Omitted: unmanaged."),
    ] = None
    conditions: Annotated[
        Conditions | None, doc("Where the rules apply. Empty: no filter. Omitted: unmanaged.")
    ] = None
    rules: Annotated[
        tuple[Rule, ...], Meta(min_length=1), doc("All of the rules. Any other is removed.")
    ]
    deletion_policy: Annotated[
        Literal["Orphan", "Delete"],
        doc("What deleting this object does: leave the ruleset, or delete it."),
    ] = "Orphan"

    @property
    def external_name(self) -> str:
        return self.name

    def references(self, namespace: str) -> Iterator[Ref]:
        yield self.parent(namespace)
        for actor in self.bypass_actors or ():
            if actor.team_slug:
                yield team_slug_ref(actor.team_slug)

    def problem(self) -> str | None:
        if not self.name.strip():
            return "spec.name: must not be blank"
        if self.target == "push" and self.conditions and self.conditions.ref_name:
            return "spec.conditions.refName: a push ruleset covers every ref; remove this field"
        first: dict[str, Rule] = {}
        for index, rule in enumerate(self.rules):
            if not isinstance(rule.parameters, dict | None):
                return f"spec.rules[{index}].parameters: must be an object"
            if first.setdefault(rule.type, rule) != rule:
                return f"spec.rules[{index}]: {rule.type} is listed twice, with other parameters"
        return None


class RulesetStatus(InRepositoryStatus, frozen=True, kw_only=True):
    ruleset_id: Annotated[int, doc("The ruleset's ID in GitHub.")] = field(
        default=0, name="rulesetID"
    )
    ruleset_name: Annotated[str, doc("Its name, as last seen.")] = ""
    url: Annotated[str, doc("Its web address.")] = ""
    target: Annotated[str, doc("Its target, as last seen.")] = ""
    enforcement: Annotated[str, doc("Its enforcement, as last seen.")] = ""

    bypass_actor_ids: Annotated[
        dict[str, int] | None, doc("The ID that each team slug and login first stood for.")
    ] = field(default=None, name="bypassActorIDs")

    @property
    def has_identity(self) -> bool:
        return bool(self.ruleset_id)

    @property
    def external_id(self) -> int:
        return self.ruleset_id


Ruleset = Object[RulesetSpec, RulesetStatus]

MODEL = Model(
    kind="GitHubRepositoryRuleset",
    plural="githubrepositoryrulesets",
    short_name="ghruleset",
    description="Rules for the branches, tags or pushes of one repository.",
    finalizer_name="repository-ruleset-finalizer",
    spec=RulesetSpec,
    status=RulesetStatus,
    reasons=ReadyReasons.of("Ruleset"),
    columns=(
        REPOSITORY_COLUMN,
        Column("Ruleset", ".spec.name"),
        Column("Target", ".spec.target"),
        Column("Enforcement", ".spec.enforcement"),
    ),
)
