"""The parts of a ruleset, as a spec gives them."""

from collections.abc import Hashable, Iterator
from typing import Annotated, Any, ClassVar, Literal, Protocol

from msgspec import Meta, field

from controller.api.fields import PINNED, Id, Text, Validation, Value, doc
from controller.api.model import Column, ReadyReasons
from controller.kinds.shared.people.tags import team_id_tag
from controller.kinds.shared.rulesets.findings import Severity, findings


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


def _unless_app(needs_id: Validation) -> Validation:
    holds = needs_id.holds
    assert holds
    return Validation(
        f"has(self.appSlug) || {needs_id.rule}",
        f"{needs_id.message}, or for an Integration appSlug",
        lambda it: "appSlug" in it or holds(it),
    )


_APP_OR_ID = Validation(
    "!has(self.appSlug) || !has(self.actorID)",
    "set appSlug or actorID, not both",
    lambda it: not ("appSlug" in it and "actorID" in it),
)


class BypassActor(Value, frozen=True, kw_only=True):
    validations: ClassVar[tuple[Validation, ...]] = (
        _needs("Team", "teamSlug"),
        _needs("User", "username"),
        _unless_app(_identified("Integration", "RepositoryRole", by_id=True)),
        _identified("OrganizationAdmin", "DeployKey", by_id=False),
        _only_for("teamSlug", "Team"),
        _only_for("username", "User"),
        _only_for("appSlug", "Integration"),
        _APP_OR_ID,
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
    app_slug: Annotated[Text | None, doc("An installed App's slug, in place of its ID.")] = None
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
        # For the schema alone, so that `plan` can still read `pullRequest` and say what was meant.
        Meta(extra_json_schema={"pattern": r"^[a-z][a-z0-9_]*$"}),
        doc(
            "Any type that GitHub knows, such as `pull_request`, `deletion` or `non_fast_forward`."
        ),
    ]
    parameters: Annotated[
        Any, doc("Its parameters under GitHub's snake_case names. Omitted ones are unmanaged.")
    ] = None


RulesetName = Annotated[Text, doc("The ruleset's name. Editing it renames the ruleset.")]
Target = Annotated[Literal["branch", "tag", "push"], doc("What the rules apply to.")]
Enforcement = Annotated[
    Literal["disabled", "active", "evaluate"],
    doc("Whether the rules are enforced. `evaluate` needs GitHub Enterprise."),
]
BypassActors = Annotated[
    tuple[BypassActor, ...] | None,
    doc("Everyone who may bypass the rules. An empty list: nobody. Omitted: unmanaged."),
]
Rules = Annotated[
    tuple[Rule, ...], Meta(min_length=1), doc("All of the rules. Any other is removed.")
]
DeletionPolicy = Annotated[
    Literal["Orphan", "Delete"],
    doc("What deleting this object does: leave the ruleset, or delete it."),
]

RulesetId = Annotated[int, doc("The ruleset's ID in GitHub.")]
SeenName = Annotated[str, doc("Its name, as last seen.")]
SeenUrl = Annotated[str, doc("Its web address.")]
SeenTarget = Annotated[str, doc("Its target, as last seen.")]
SeenEnforcement = Annotated[str, doc("Its enforcement, as last seen.")]
BypassActorIds = Annotated[
    dict[str, int] | None, PINNED, doc("The ID that each slug and login first stood for.")
]

RULESET_REASONS = ReadyReasons.of("Ruleset")
RULESET_COLUMNS = (
    Column("Ruleset", ".spec.name"),
    Column("Target", ".spec.target"),
    Column("Enforcement", ".spec.enforcement"),
)


class Declared(Protocol):
    """The spec of a ruleset, at any level."""

    @property
    def name(self) -> str: ...

    @property
    def target(self) -> str: ...

    @property
    def enforcement(self) -> str: ...

    @property
    def bypass_actors(self) -> tuple[BypassActor, ...] | None: ...

    @property
    def conditions(self) -> Conditions | None: ...

    @property
    def rules(self) -> tuple[Rule, ...]: ...


def team_tags(spec: Declared) -> Iterator[Hashable]:
    """A tag for each team that the spec gives by its ID: to bypass the rules, or in a rule."""
    for actor in spec.bypass_actors or ():
        if actor.actor_type == "Team" and actor.actor_id:
            yield team_id_tag(actor.actor_id)
    left = [rule.parameters for rule in spec.rules]
    while left:
        value = left.pop()
        if isinstance(value, list):
            left += value
        elif isinstance(value, dict):
            left += value.values()
            if value.get("type") == "Team" and isinstance(value.get("id"), int):
                yield team_id_tag(value["id"])


def mistake_in(spec: Declared) -> str | None:
    """A mistake that the schema cannot catch, beginning with the field's path."""
    if not spec.name.strip():
        return "spec.name: must not be blank"
    if spec.target == "push" and spec.conditions and spec.conditions.ref_name:
        return "spec.conditions.refName: a push ruleset covers every ref; remove this field"
    first: dict[str, Rule] = {}
    for index, rule in enumerate(spec.rules):
        if not isinstance(rule.parameters, dict | None):
            return f"spec.rules[{index}].parameters: must be an object"
        if first.setdefault(rule.type, rule) != rule:
            return f"spec.rules[{index}]: {rule.type} is listed twice, with other parameters"
    # The other findings depend on what GitHub holds, and are left to `review`.
    found = findings(((rule.type, rule.parameters) for rule in spec.rules), {})
    return next((str(each) for each in found if each.severity is Severity.RESPELT), None)
