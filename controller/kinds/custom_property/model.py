"""The GitHubCustomProperty resource."""

from collections.abc import Hashable, Iterator
from typing import Annotated, Literal

from msgspec import Meta

from controller.api.base import ManagedSpec, ManagedStatus
from controller.api.fields import FIXED, SET, Text, doc
from controller.api.model import ORGANIZATION_COLUMN, POLICY_COLUMN, Column, Model, ReadyReasons
from controller.api.references import ProviderName, Ref, provider_ref
from controller.kinds.shared.properties.definitions import SELECTS, Definition, PropertyValue
from controller.kinds.shared.properties.matching import objection
from controller.kinds.shared.properties.model import (
    CUSTOM_PROPERTY,
    definition_tag,
    name_mistake,
    value_mistake,
)

MAX_ALLOWED_VALUES = 200


class PropertySpec(ManagedSpec, frozen=True, kw_only=True):
    provider_config_ref: ProviderName = "default"
    name: Annotated[
        Text, Meta(max_length=75), FIXED, doc("The property's name. GitHub cannot rename one.")
    ]
    value_type: Annotated[
        Literal["string", "single_select", "multi_select", "true_false", "url"],
        doc("What its values are. GitHub cannot change the type of a property that exists."),
    ]
    required: Annotated[
        bool | None, doc("Every repository has a value: its own, or else `defaultValue`.")
    ] = None
    default_value: Annotated[
        PropertyValue | None,
        doc("Of a required property: a string, or a list for a `multi_select`. Empty clears it."),
    ] = None
    description: Annotated[str | None, doc("One line about it. An empty string clears it.")] = None
    allowed_values: Annotated[
        Annotated[tuple[Text, ...], Meta(min_length=1, max_length=MAX_ALLOWED_VALUES), SET] | None,
        doc("All the choices of a `single_select` or a `multi_select`, in order."),
    ] = None
    values_editable_by: Annotated[
        Literal["org_actors", "org_and_repo_actors"] | None,
        doc("Who may set it on a repository. Omitted: created as `org_actors`, then unmanaged."),
    ] = None
    require_explicit_values: Annotated[
        bool | None, doc("A new repository has to be given a value of its own.")
    ] = None
    deletion_policy: Annotated[
        Literal["Orphan", "Delete"],
        doc("What deleting this object does: leave the property, or delete it and all its values."),
    ] = "Orphan"

    @property
    def external_name(self) -> str:
        return self.name

    def parent(self, namespace: str) -> Ref:
        return provider_ref(self.provider_config_ref)

    def tags(self) -> Iterator[Hashable]:
        yield definition_tag(self.name)

    def problem(self) -> str | None:
        shape = Definition(self.name, self.value_type, allowed_values=self.allowed_values)
        misplaced = self.allowed_values and self.value_type not in SELECTS
        mistakes = (
            ("name", name_mistake(self.name)),
            ("allowedValues", misplaced and f"a {self.value_type} has none"),
            ("allowedValues", value_mistake(self.allowed_values)),
            ("defaultValue", value_mistake(self.default_value)),
            ("defaultValue", objection(shape, self.default_value)),
        )
        return next((f"spec.{field}: {mistake}" for field, mistake in mistakes if mistake), None)


class PropertyStatus(ManagedStatus, frozen=True, kw_only=True):
    property_name: Annotated[str, doc("The property's name, as GitHub spells it.")] = ""
    value_type: Annotated[str, doc("Its type, as last seen.")] = ""
    values_editable_by: Annotated[str, doc("Who may set it, as last seen.")] = ""
    source_type: Annotated[str, doc("Who defines it: `organization` or `enterprise`.")] = ""

    @property
    def has_identity(self) -> bool:
        return bool(self.property_name)


MODEL = Model(
    kind=CUSTOM_PROPERTY,
    plural="githubcustomproperties",
    short_name="ghproperty",
    description="The definition of a custom property, of which each repository can have a value.",
    finalizer_name="custom-property-finalizer",
    spec=PropertySpec,
    status=PropertyStatus,
    reasons=ReadyReasons.of("CustomProperty"),
    columns=(
        ORGANIZATION_COLUMN,
        Column("Property", ".spec.name"),
        Column("Type", ".spec.valueType"),
        POLICY_COLUMN,
    ),
)
