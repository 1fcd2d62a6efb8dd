"""The `target` of a kind that can live in a repository or in the organisation."""

from typing import Annotated, ClassVar, Self

import msgspec

from controller.api.base import InRepositoryStatus, ScopeRef
from controller.api.fields import Validation, Value, doc, exactly_one_of
from controller.api.model import Column
from controller.api.references import (
    PROVIDER,
    REPOSITORY,
    ObjectRef,
    ProviderName,
    Ref,
    RepositoryRef,
    provider_ref,
)
from controller.lifecycle.permissions import When

SCOPE_COLUMN = Column("Scope", ".status.targetScope")
TARGET = doc("Where it is stored. Changing it applies the deletion policy to the old place.")
ORGANIZATION = doc("Store it in the organisation.")

IN_REPOSITORY = When(
    "`target.repositoryRef`", lambda spec: bool(spec.target.repository_ref), REPOSITORY
)
IN_ORGANIZATION = When(
    "`target.organization`", lambda spec: bool(spec.target.organization), PROVIDER
)


class InOrganization(Value, frozen=True, kw_only=True):
    provider_config_ref: ProviderName = "default"


class Target(Value, frozen=True, kw_only=True):
    validations: ClassVar[tuple[Validation, ...]] = (
        exactly_one_of("repositoryRef", "organization"),
    )

    repository_ref: Annotated[RepositoryRef | None, doc("Store it in a repository.")] = None
    organization: Annotated[InOrganization | None, ORGANIZATION] = None

    def __post_init__(self) -> None:
        if sum(each is not None for each in msgspec.structs.astuple(self)) != 1:
            raise ValueError(self.validations[0].message)

    def parent(self, namespace: str) -> Ref:
        [place] = (each for each in msgspec.structs.astuple(self) if each is not None)
        if isinstance(place, ObjectRef):
            return place.within(namespace)
        return provider_ref(place.provider_config_ref)


class TargetStatus(InRepositoryStatus, frozen=True, kw_only=True):
    target_scope: Annotated[str, doc("`repository` or `organization`.")] = ""

    def in_scope(self, scope_ref: ScopeRef) -> Self:
        within = "repository" if scope_ref.repository else "organization"
        return msgspec.structs.replace(super().in_scope(scope_ref), target_scope=within)
