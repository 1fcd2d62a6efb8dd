"""The GitHubTeamMembership resource."""

from collections.abc import Hashable, Iterator
from typing import Annotated, Literal, Self

import msgspec

from controller.api.base import Access, Named, ScopeRef
from controller.api.fields import PINNED, doc
from controller.api.model import Column, Model, ReadyReasons
from controller.api.references import Ref, TeamRef
from controller.kinds.shared.people.model import (
    MEMBERSHIP_COLUMNS,
    MembershipSpec,
    MembershipStatus,
)
from controller.kinds.shared.people.tags import ACCESS, user_tags


class TeamMembershipSpec(MembershipSpec, frozen=True, kw_only=True):
    team_ref: Annotated[
        TeamRef, doc("The team. Changing it applies the deletion policy to the old one.")
    ]
    role: Annotated[Literal["member", "maintainer"], doc("The user's role in the team.")]

    def parent(self, namespace: str) -> Ref:
        return self.team_ref.within(namespace)

    @property
    def access(self) -> Access:
        return Access(self.username)

    def tags(self) -> Iterator[Hashable]:
        return user_tags(ACCESS, self.username)


class TeamMembershipStatus(MembershipStatus, frozen=True, kw_only=True):
    state: Annotated[
        str,
        doc(
            "`active`, or `pending` while an invitation is open. Outside the team: `absent` for a "
            "present or former member of the organisation, `invited` if another has invited them."
        ),
    ] = ""
    invitations_sent: Annotated[
        int,
        PINNED,
        doc("Invitations in a row that nobody accepted. 0 if no team membership caused the first."),
    ] = 0
    team: Annotated[str, doc("Name of the GitHubTeam object.")] = ""
    team_slug: Annotated[str, doc("The team's slug, as last seen.")] = ""
    team_id: Annotated[int, doc("The team's ID in GitHub.")] = 0

    def tags(self) -> Iterator[Hashable]:
        return user_tags(ACCESS, self.username, self.user_id)

    @property
    def scope_ref(self) -> ScopeRef:
        return ScopeRef(team=Named(self.team_id, self.team_slug) if self.team_slug else None)

    def in_scope(self, scope_ref: ScopeRef) -> Self:
        team_id, slug = scope_ref.team or (0, "")
        return msgspec.structs.replace(self, team_slug=slug, team_id=team_id)


MODEL = Model(
    kind="GitHubTeamMembership",
    plural="githubteammemberships",
    short_name="ghteammember",
    description="One user's direct membership of one team. An outsider is invited.",
    finalizer_name="team-membership-finalizer",
    spec=TeamMembershipSpec,
    status=TeamMembershipStatus,
    core=True,
    generable=True,
    reasons=ReadyReasons.of("TeamMembership", created="Configured"),
    columns=(Column("Team", ".status.teamSlug"), *MEMBERSHIP_COLUMNS),
)
