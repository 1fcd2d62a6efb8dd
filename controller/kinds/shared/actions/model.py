"""The fields that Actions secrets and variables have in common."""

from typing import Annotated, ClassVar, Literal, Self

import msgspec
from msgspec import Meta

from controller.api.base import InRepositoryStatus, ManagedSpec, Named, ScopeRef
from controller.api.fields import FIXED, Text, Validation, Value, doc, exactly_one_of, keyed_by
from controller.api.model import POLICY_COLUMN, REPOSITORY_COLUMN, Column
from controller.api.references import EnvironmentRef, ProviderName, Ref, RepositoryRef, provider_ref

# The field that names a value's source.
SOURCE = "valueFrom"


class OrganizationTarget(Value, frozen=True, kw_only=True):
    provider_config_ref: ProviderName = "default"
    visibility: Annotated[
        Literal["all", "private", "selected"], doc("Which repositories may use the value.")
    ] = "private"
    selected_repository_refs: Annotated[
        tuple[RepositoryRef, ...],
        Meta(max_length=100),
        keyed_by("name"),
        doc("All of the repositories that may use it under `selected`. Empty or omitted: none."),
    ] = ()


class Target(Value, frozen=True, kw_only=True):
    validations: ClassVar[tuple[Validation, ...]] = (
        exactly_one_of("repositoryRef", "environmentRef", "organization"),
    )

    repository_ref: Annotated[RepositoryRef | None, doc("Store it in a repository.")] = None
    environment_ref: Annotated[EnvironmentRef | None, doc("Store it in an environment.")] = None
    organization: Annotated[OrganizationTarget | None, doc("Store it in the organisation.")] = None

    def __post_init__(self) -> None:
        if (self.repository_ref, self.environment_ref, self.organization).count(None) != 2:
            raise ValueError(self.validations[0].message)


class ActionsSpec(ManagedSpec, frozen=True, kw_only=True):
    name: Annotated[
        Text,
        Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$"),
        FIXED,
        doc("Its name in GitHub, where it is upper-cased. It may not begin with `GITHUB_`."),
    ]
    target: Annotated[
        Target, doc("Where it is stored. Changing it applies the deletion policy to the old place.")
    ]
    deletion_policy: Annotated[
        Literal["Orphan", "Revoke"],
        doc("What deleting this object does: leave the value in GitHub, or remove it."),
    ] = "Orphan"

    @property
    def external_name(self) -> str:
        return self.name

    def parent(self, namespace: str) -> Ref:
        if self.target.organization:
            return provider_ref(self.target.organization.provider_config_ref)
        parent = self.target.repository_ref or self.target.environment_ref
        assert parent
        return parent.within(namespace)

    def uses(self, namespace: str) -> tuple[Ref, ...]:
        shared = self.target.organization
        refs = shared.selected_repository_refs if shared else ()
        return tuple(ref.within(namespace) for ref in refs)

    def problem(self) -> str | None:
        if self.name.upper().startswith("GITHUB_"):
            return "spec.name: GitHub reserves names that begin with GITHUB_"
        return None


VALUE_FROM = doc("Where the value comes from. GitHub follows its changes.")


class ActionsStatus(InRepositoryStatus, frozen=True, kw_only=True):
    target_scope: Annotated[str, doc("`repository`, `environment` or `organization`.")] = ""
    environment: Annotated[str, doc("The environment's name in GitHub.")] = ""
    environment_id: Annotated[int, doc("The environment's ID in GitHub.")] = 0
    source_secret_uid: Annotated[
        str, doc("UID of the Secret or ConfigMap whose value GitHub holds.")
    ] = ""
    source_secret_resource_version: Annotated[str, doc("The version of that object.")] = ""
    remote_updated_at: Annotated[str, doc("When GitHub says it last changed, in UTC.")] = ""

    @property
    def scope_ref(self) -> ScopeRef:
        return ScopeRef(
            Named(self.repository_id, self.repository) if self.repository else None,
            Named(self.environment_id, self.environment) if self.environment else None,
        )

    @property
    def source_versions(self) -> dict[str, tuple[str, str]]:
        return {SOURCE: (self.source_secret_uid, self.source_secret_resource_version)}

    def in_scope(self, scope_ref: ScopeRef) -> Self:
        environment_id, environment = scope_ref.environment or (0, "")
        within = "repository" if scope_ref.repository else "organization"
        return msgspec.structs.replace(
            super().in_scope(scope_ref),
            target_scope="environment" if scope_ref.environment else within,
            environment=environment,
            environment_id=environment_id,
        )


def columns(noun: str) -> tuple[Column, ...]:
    return (
        Column("Scope", ".status.targetScope"),
        REPOSITORY_COLUMN,
        Column("Environment", ".status.environment"),
        Column(noun, ".spec.name"),
        POLICY_COLUMN,
    )
