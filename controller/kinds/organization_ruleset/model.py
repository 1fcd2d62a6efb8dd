"""The GitHubOrganizationRuleset resource."""

from collections.abc import Hashable, Iterator
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, field

from controller.api.base import ManagedSpec, ManagedStatus
from controller.api.fields import Text, Validation, Value, doc, exactly_one_of, keyed_by
from controller.api.model import ORGANIZATION_COLUMN, POLICY_COLUMN, Model
from controller.api.references import ProviderName, Ref, RepositoryRef, provider_ref
from controller.kinds.shared.actors import team_slug_refs
from controller.kinds.shared.properties.model import definition_tag
from controller.kinds.shared.rulesets import model as shared

MAX_REPOSITORY_REFS = 1000


class RepositoryName(Value, frozen=True, kw_only=True):
    include: Annotated[
        tuple[Text, ...],
        Meta(min_length=1),
        doc("Name patterns to cover, such as `svc-*` or `~ALL`."),
    ]
    exclude: Annotated[tuple[Text, ...], doc("Name patterns to leave out.")] = ()
    protected: Annotated[
        bool | None, doc("A covered repository cannot be renamed. Omitted: unmanaged.")
    ] = None


class PropertyValues(Value, frozen=True, kw_only=True):
    name: Annotated[Text, doc("The property's name.")]
    property_values: Annotated[tuple[str, ...], Meta(min_length=1), doc("The values that match.")]
    source: Annotated[
        Literal["custom", "system"], doc("`system` is for GitHub's own, such as `visibility`.")
    ] = "custom"


class RepositoryProperty(Value, frozen=True, kw_only=True):
    include: Annotated[
        tuple[PropertyValues, ...], doc("A repository is covered if all of these match.")
    ] = ()
    exclude: Annotated[tuple[PropertyValues, ...], doc("It is left out if any of these does.")] = ()


class Conditions(shared.Conditions, frozen=True, kw_only=True):
    validations: ClassVar[tuple[Validation, ...]] = (
        exactly_one_of("repositoryName", "repositoryRefs", "repositoryProperty"),
    )

    repository_name: Annotated[RepositoryName | None, doc("Covers repositories by name.")] = None
    repository_refs: Annotated[
        Annotated[
            tuple[RepositoryRef, ...],
            Meta(min_length=1, max_length=MAX_REPOSITORY_REFS),
            keyed_by("name"),
        ]
        | None,
        doc("Covers these repositories, whatever they come to be called."),
    ] = None
    repository_property: Annotated[
        RepositoryProperty | None, doc("Covers repositories by their properties.")
    ] = None

    def __post_init__(self) -> None:
        if (self.repository_name, self.repository_refs, self.repository_property).count(None) != 2:
            raise ValueError(self.validations[0].message)


class OrganizationRulesetSpec(ManagedSpec, frozen=True, kw_only=True):
    provider_config_ref: ProviderName = "default"
    name: shared.RulesetName
    target: shared.Target = "branch"
    enforcement: shared.Enforcement
    bypass_actors: shared.BypassActors = None
    conditions: Annotated[Conditions, doc("Which repositories and refs the rules apply to.")]
    rules: shared.Rules
    deletion_policy: shared.DeletionPolicy = "Orphan"

    @property
    def external_name(self) -> str:
        return self.name

    def parent(self, namespace: str) -> Ref:
        return provider_ref(self.provider_config_ref)

    def uses(self, namespace: str) -> Iterator[Ref]:
        yield from team_slug_refs(self.bypass_actors)
        yield from (ref.within(namespace) for ref in self.conditions.repository_refs or ())

    def tags(self) -> Iterator[Hashable]:
        return shared.team_tags(self)

    def awaits(self) -> Iterator[Hashable]:
        by_property = self.conditions.repository_property or RepositoryProperty()
        named = (*by_property.include, *by_property.exclude)
        return (definition_tag(each.name) for each in named if each.source == "custom")

    def problem(self) -> str | None:
        if self.target != "push" and self.conditions.ref_name is None:
            # GitHub would take it, cover no ref, and leave everything unprotected.
            return f"spec.conditions.refName: a {self.target} ruleset needs it; `~ALL` is every ref"
        by_property = self.conditions.repository_property
        if by_property and not (by_property.include or by_property.exclude):
            return "spec.conditions.repositoryProperty: give include or exclude"
        for index, rule in enumerate(self.rules):
            if rule.type == "merge_queue":
                return (
                    f"spec.rules[{index}]: GitHub has merge_queue for a repository's ruleset alone"
                )
        return shared.mistake_in(self)


class OrganizationRulesetStatus(ManagedStatus, frozen=True, kw_only=True):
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
    kind="GitHubOrganizationRuleset",
    plural="githuborganizationrulesets",
    short_name="ghorgruleset",
    description="Rules for the branches, tags or pushes of many repositories.",
    finalizer_name="organization-ruleset-finalizer",
    renameable=True,
    spec=OrganizationRulesetSpec,
    status=OrganizationRulesetStatus,
    reasons=shared.RULESET_REASONS,
    columns=(ORGANIZATION_COLUMN, *shared.RULESET_COLUMNS, POLICY_COLUMN),
)
