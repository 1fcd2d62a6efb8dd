"""GitHubOrganizationMember and GitHubTeamMembership: who belongs where."""

from typing import Annotated, Literal, Self

import msgspec

from controller.api.base import (
    InvitationPending,
    InvitationsSent,
    ManagedSpec,
    ManagedStatus,
    Named,
    Object,
    ScopeRef,
    UserId,
)
from controller.api.fields import FIXED, Text, doc
from controller.api.model import (
    ORGANIZATION_COLUMN,
    PENDING_COLUMN,
    POLICY_COLUMN,
    USERNAME_COLUMN,
    Column,
    Model,
    ReadyReasons,
)
from controller.api.references import ProviderName, Ref, TeamRef, provider_ref

_COLUMNS = (USERNAME_COLUMN, Column("Role", ".status.role"), PENDING_COLUMN, POLICY_COLUMN)


class MembershipSpec(ManagedSpec, frozen=True, kw_only=True):
    username: Annotated[Text, FIXED, doc("The user's login, in any letter case.")]
    deletion_policy: Annotated[
        Literal["Orphan", "Revoke"],
        doc("What deleting this object does: leave the membership, or end it."),
    ] = "Orphan"

    @property
    def external_name(self) -> str:
        return self.username


class MembershipStatus(ManagedStatus, frozen=True, kw_only=True):
    username: Annotated[str, doc("The user's login, as last seen.")] = ""
    user_id: UserId = 0
    state: Annotated[str, doc("`active`, or `pending` while an invitation is open.")] = ""
    role: Annotated[str, doc("The user's role, as last seen.")] = ""
    invitation_pending: InvitationPending = False
    invitations_sent: InvitationsSent = 0

    @property
    def has_identity(self) -> bool:
        return bool(self.role)

    @property
    def external_id(self) -> int:
        return self.user_id


class MemberSpec(MembershipSpec, frozen=True, kw_only=True):
    provider_config_ref: ProviderName = "default"
    role: Annotated[Literal["member", "admin"], doc("`admin` makes the user an owner.")]

    def parent(self, namespace: str) -> Ref:
        return provider_ref(self.provider_config_ref)


class TeamMembershipSpec(MembershipSpec, frozen=True, kw_only=True):
    team_ref: Annotated[
        TeamRef, doc("The team. Changing it applies the deletion policy to the old one.")
    ]
    role: Annotated[Literal["member", "maintainer"], doc("The user's role in the team.")]

    def parent(self, namespace: str) -> Ref:
        return self.team_ref.within(namespace)


class TeamMembershipStatus(MembershipStatus, frozen=True, kw_only=True):
    team: Annotated[str, doc("Name of the GitHubTeam object.")] = ""
    team_slug: Annotated[str, doc("The team's slug, as last seen.")] = ""
    team_id: Annotated[int, doc("The team's ID in GitHub.")] = 0

    @property
    def scope_ref(self) -> ScopeRef:
        return ScopeRef(team=Named(self.team_id, self.team_slug) if self.team_slug else None)

    def in_scope(self, scope_ref: ScopeRef) -> Self:
        team_id, slug = scope_ref.team or (0, "")
        return msgspec.structs.replace(self, team_slug=slug, team_id=team_id)


Member = Object[MemberSpec, MembershipStatus]
TeamMembership = Object[TeamMembershipSpec, TeamMembershipStatus]

MEMBER = Model(
    kind="GitHubOrganizationMember",
    plural="githuborganizationmembers",
    short_name="ghorgmember",
    description="One user's membership of the organisation. An outsider is invited.",
    finalizer_name="organization-member-finalizer",
    spec=MemberSpec,
    status=MembershipStatus,
    reasons=ReadyReasons.of("OrganizationMembership", created="Configured"),
    columns=(ORGANIZATION_COLUMN, *_COLUMNS),
)

TEAM_MEMBERSHIP = Model(
    kind="GitHubTeamMembership",
    plural="githubteammemberships",
    short_name="ghteammember",
    description="One user's direct membership of one team. An outsider is invited.",
    finalizer_name="team-membership-finalizer",
    spec=TeamMembershipSpec,
    status=TeamMembershipStatus,
    reasons=ReadyReasons.of("TeamMembership", created="Configured"),
    columns=(Column("Team", ".status.teamSlug"), *_COLUMNS),
)
