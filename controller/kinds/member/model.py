"""The GitHubOrganizationMember resource."""

from typing import Annotated, Literal

from controller.api.fields import doc
from controller.api.model import ORGANIZATION_COLUMN, Model, ReadyReasons
from controller.api.references import ProviderName, Ref, provider_ref
from controller.kinds.shared.people.model import (
    MEMBERSHIP_COLUMNS,
    MembershipSpec,
    MembershipStatus,
)


class MemberSpec(MembershipSpec, frozen=True, kw_only=True):
    provider_config_ref: ProviderName = "default"
    role: Annotated[Literal["member", "admin"], doc("`admin` makes the user an owner.")]

    def parent(self, namespace: str) -> Ref:
        return provider_ref(self.provider_config_ref)


MODEL = Model(
    kind="GitHubOrganizationMember",
    plural="githuborganizationmembers",
    short_name="ghorgmember",
    description="One user's membership of the organisation. An outsider is invited.",
    finalizer_name="organization-member-finalizer",
    spec=MemberSpec,
    status=MembershipStatus,
    core=True,
    reasons=ReadyReasons.of("OrganizationMembership", created="Configured"),
    columns=(ORGANIZATION_COLUMN, *MEMBERSHIP_COLUMNS),
)
