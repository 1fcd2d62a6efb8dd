"""The GitHubRepositoryTeamAccess resource."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Self

from msgspec.structs import replace

from controller.api.base import Access, Named
from controller.api.fields import PINNED, Text, doc
from controller.api.identity import TEAM_ACTOR
from controller.api.model import POLICY_COLUMN, REPOSITORY_COLUMN, Column, Model
from controller.api.references import Ref, team_slug_ref
from controller.kinds.shared.access.model import (
    ACCESS_REASONS,
    PERMISSION_COLUMN,
    AccessSpec,
    AccessStatus,
)


class TeamAccessSpec(AccessSpec, frozen=True, kw_only=True):
    actor_sort: ClassVar[str] = TEAM_ACTOR

    team_slug: Annotated[
        Text,
        doc("Any team's slug, with or without a GitHubTeam. An edit must mean the same team."),
    ]

    @property
    def external_name(self) -> str:
        return self.team_slug

    def naming(self, name: str) -> Self:
        return replace(self, team_slug=name)

    @property
    def access(self) -> Access:
        return Access(to_its_repository=True)

    def uses(self, namespace: str) -> Iterator[Ref]:
        yield team_slug_ref(self.team_slug)


class TeamAccessStatus(AccessStatus, frozen=True, kw_only=True):
    team_slug: Annotated[str, PINNED, doc("The team's slug, as last seen.")] = ""
    team_id: Annotated[int, PINNED, doc("The team's ID in GitHub. It outlives a rename.")] = 0

    @property
    def external_id(self) -> int:
        return self.team_id

    @property
    def actor(self) -> Named:
        return Named(self.team_id, self.team_slug)

    def with_actor(self, actor: Named) -> Self:
        return replace(self, team_id=actor.id, team_slug=actor.name)


MODEL = Model(
    kind="GitHubRepositoryTeamAccess",
    plural="githubrepositoryteamaccesses",
    short_name="ghteamaccess",
    description="One team's role on one repository.",
    finalizer_name="team-access-finalizer",
    spec=TeamAccessSpec,
    status=TeamAccessStatus,
    core=True,
    generable=True,
    reasons=ACCESS_REASONS,
    columns=(
        REPOSITORY_COLUMN,
        Column("Team", ".spec.teamSlug"),
        PERMISSION_COLUMN,
        POLICY_COLUMN,
    ),
)
