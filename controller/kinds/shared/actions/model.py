"""The fields that secrets and variables have in common."""

from typing import Annotated, ClassVar, Literal, Self

import msgspec
from msgspec import Meta

from controller.api.base import ManagedSpec, Named, ScopeRef
from controller.api.fields import FIXED, Text, Validation, doc, exactly_one_of, keyed_by
from controller.api.model import POLICY_COLUMN, REPOSITORY_COLUMN, Column
from controller.api.references import (
    EnvironmentRef,
    Ref,
    RepositoryRef,
    SourceRef,
)
from controller.kinds.shared.sources import FromSecret, sources_in
from controller.kinds.shared.targets import (
    ORGANIZATION,
    SCOPE_COLUMN,
    TARGET,
    InOrganization,
    Target,
    TargetStatus,
)
from controller.kinds.shared.uploads import Upload

# The field that names a value's source.
SOURCE = "valueFrom"


class OrganizationTarget(InOrganization, frozen=True, kw_only=True):
    visibility: Annotated[
        Literal["all", "private", "selected"], doc("Which repositories may use the value.")
    ] = "private"
    selected_repository_refs: Annotated[
        tuple[RepositoryRef, ...],
        Meta(max_length=100),
        keyed_by("name"),
        doc("All of the repositories that may use it under `selected`. Empty or omitted: none."),
    ] = ()


class SharedTarget(Target, frozen=True, kw_only=True):
    """A repository, or the organisation with the repositories that may use the value."""

    organization: Annotated[OrganizationTarget | None, ORGANIZATION] = None


class ActionsTarget(SharedTarget, frozen=True, kw_only=True):
    validations: ClassVar[tuple[Validation, ...]] = (
        exactly_one_of("repositoryRef", "environmentRef", "organization"),
    )

    environment_ref: Annotated[EnvironmentRef | None, doc("Store it in an environment.")] = None


class ActionsSpec(ManagedSpec, frozen=True, kw_only=True):
    name: Annotated[
        Text,
        Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$"),
        FIXED,
        doc("Its name in GitHub, where it is upper-cased. It may not begin with `GITHUB_`."),
    ]
    target: Annotated[SharedTarget, TARGET]
    deletion_policy: Annotated[
        Literal["Orphan", "Revoke"],
        doc("What deleting this object does: leave the value in GitHub, or remove it."),
    ] = "Orphan"

    @property
    def external_name(self) -> str:
        return self.name

    def parent(self, namespace: str) -> Ref:
        return self.target.parent(namespace)

    def uses(self, namespace: str) -> tuple[Ref, ...]:
        shared = self.target.organization
        refs = shared.selected_repository_refs if shared else ()
        return tuple(ref.within(namespace) for ref in refs)

    def problem(self) -> str | None:
        if self.name.upper().startswith("GITHUB_"):
            return "spec.name: GitHub reserves names that begin with GITHUB_"
        return None


VALUE_FROM = doc("Where the value comes from. GitHub follows its changes.")


class ActionsStatus(TargetStatus, frozen=True, kw_only=True):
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
        placed = super().in_scope(scope_ref)
        return msgspec.structs.replace(
            placed,
            target_scope="environment" if scope_ref.environment else placed.target_scope,
            environment=environment,
            environment_id=environment_id,
        )


class SecretSpec(ActionsSpec, frozen=True, kw_only=True):
    value_from: Annotated[FromSecret, VALUE_FROM]

    def sources(self, namespace: str) -> dict[str, SourceRef]:
        return sources_in(namespace, {SOURCE: self.value_from})


class SecretStatus(ActionsStatus, frozen=True, kw_only=True):
    secret_name: Annotated[str, doc("The secret's name.")] = ""
    source_secret_key: Annotated[str, doc("The key whose value GitHub holds.")] = ""
    value_digest: Annotated[
        str, doc("A digest of that value, keyed by the credential so that it cannot be guessed.")
    ] = ""
    uploaded_at: Annotated[str, doc("When the operator last uploaded it, by GitHub's clock.")] = ""

    @property
    def has_identity(self) -> bool:
        return bool(self.secret_name)

    @property
    def upload(self) -> Upload:
        source = *self.source_versions[SOURCE], self.source_secret_key
        return Upload(self.value_digest, source, self.uploaded_at, self.remote_updated_at)


def columns(noun: str) -> tuple[Column, ...]:
    return (
        SCOPE_COLUMN,
        REPOSITORY_COLUMN,
        Column("Environment", ".status.environment"),
        Column(noun, ".spec.name"),
        POLICY_COLUMN,
    )
