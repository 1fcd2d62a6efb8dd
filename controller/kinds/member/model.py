"""The GitHubOrganizationMember resource."""

from collections.abc import Hashable, Iterator
from typing import Annotated, ClassVar, Literal

from controller.api.fields import doc
from controller.api.model import ORGANIZATION_COLUMN, Model, ReadyReasons
from controller.api.references import ProviderName, Ref, provider_ref
from controller.kinds.shared.people.model import (
    MEMBERSHIP_COLUMNS,
    MembershipSpec,
    MembershipStatus,
)
from controller.kinds.shared.people.tags import ACCESS, MEMBER, user_tags


class MemberStatus(MembershipStatus, frozen=True, kw_only=True):
    def tags(self) -> Iterator[Hashable]:
        return user_tags(MEMBER, self.username, self.user_id)


class MemberSpec(MembershipSpec, frozen=True, kw_only=True):
    vouches: ClassVar[bool] = True

    provider_config_ref: ProviderName = "default"
    role: Annotated[Literal["member", "admin"], doc("`admin` makes the user an owner.")]

    def parent(self, namespace: str) -> Ref:
        return provider_ref(self.provider_config_ref)

    def tags(self) -> Iterator[Hashable]:
        return user_tags(MEMBER, self.username)

    def tags_to_wake(self, status: MemberStatus) -> Iterator[Hashable]:
        return user_tags(ACCESS, self.username, status.username, status.user_id)


MODEL = Model(
    kind="GitHubOrganizationMember",
    plural="githuborganizationmembers",
    short_name="ghorgmember",
    description="One user's membership of the organisation. An outsider is invited.",
    finalizer_name="organization-member-finalizer",
    spec=MemberSpec,
    status=MemberStatus,
    core=True,
    reasons=ReadyReasons.of("OrganizationMembership", created="Configured"),
    columns=(ORGANIZATION_COLUMN, *MEMBERSHIP_COLUMNS),
)
