"""The GitHubOrganizationMember resource."""

from collections.abc import Hashable, Iterator
from typing import Annotated, ClassVar, Literal

from msgspec.structs import force_setattr

from controller.api.base import ORPHAN
from controller.api.fields import Validation, doc
from controller.api.model import ORGANIZATION_COLUMN, Model, ReadyReasons
from controller.api.references import ProviderName, Ref, provider_ref
from controller.kinds.shared.people.model import (
    ABSENT,
    MEMBERSHIP_COLUMNS,
    MembershipSpec,
    MembershipStatus,
)
from controller.kinds.shared.people.tags import ACCESS, MEMBER, user_tags


class MemberStatus(MembershipStatus, frozen=True, kw_only=True):
    state: Annotated[
        str,
        doc(
            "`active`, or `pending` while an invitation is open. Under `spec.absent`, `absent` "
            "once it is neither."
        ),
    ] = ""
    searched: Annotated[
        str,
        doc(
            "Under `spec.absent`: fingerprint of the spec and request for which every repository "
            "was seen to have no invitation."
        ),
    ] = ""

    @property
    def has_identity(self) -> bool:
        return bool(self.role) or self.state == ABSENT

    def tags(self) -> Iterator[Hashable]:
        return user_tags(MEMBER, self.username, self.user_id)


class MemberSpec(MembershipSpec, frozen=True, kw_only=True):
    vouches: ClassVar[bool] = True
    validations: ClassVar[tuple[Validation, ...]] = (
        Validation(
            "has(self.role) || (has(self.absent) && self.absent)",
            "role is required, unless absent is true",
            lambda given: "role" in given or given.get("absent") is True,
        ),
    )

    provider_config_ref: ProviderName = "default"
    role: Annotated[
        Literal["member", "admin"] | None,
        doc("`admin` makes the user an owner. Required, unless `absent` is true."),
    ] = None
    absent: Annotated[
        bool,
        doc(
            "Keeps the user out: no membership, no grant on any repository and no invitation. "
            "`role` and `deletionPolicy` then have no effect."
        ),
    ] = False

    def __post_init__(self) -> None:
        if self.role is None and not self.absent:
            raise ValueError(self.validations[0].message)
        if self.absent:
            # Otherwise, deleting the object would be a way round a hold on the offboarding.
            force_setattr(self, "deletion_policy", ORPHAN)

    @property
    def declares(self) -> bool:
        return not self.absent

    def parent(self, namespace: str) -> Ref:
        return provider_ref(self.provider_config_ref)

    def tags(self) -> Iterator[Hashable]:
        return user_tags(MEMBER, self.username, self.pin if self.absent else 0)

    def tags_to_wake(self, status: MemberStatus) -> Iterator[Hashable]:
        for role in (ACCESS, MEMBER) if self.absent else (ACCESS,):
            yield from user_tags(role, self.username, self.pin, status.username, status.user_id)


MODEL = Model(
    kind="GitHubOrganizationMember",
    plural="githuborganizationmembers",
    short_name="ghorgmember",
    description="One user's membership of the organisation. An outsider is invited.",
    finalizer_name="organization-member-finalizer",
    spec=MemberSpec,
    status=MemberStatus,
    core=True,
    generable=True,
    reasons=ReadyReasons.of("OrganizationMembership", created="Configured"),
    columns=(ORGANIZATION_COLUMN, *MEMBERSHIP_COLUMNS),
)
