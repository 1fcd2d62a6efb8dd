"""Lists the grants that a repository gives to the organisation's teams."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from controller.api.references import REPOSITORY, RepositoryRef
from controller.github import state
from controller.kinds.shared.access.remote import TEAM_GRANTS, Grant, TeamGrant
from controller.kinds.shared.people import users
from controller.kinds.team_access import organization_roles
from controller.kinds.team_access.model import TeamAccessSpec
from controller.lifecycle.discovery import Discovered, Discovery, Listing, Search, Why


class Listed(NamedTuple):
    grant: TeamGrant
    # A team above this one that has the same role, and so may be where it is from.
    source: state.TeamLink | None

    def why_hidden(self, repository: state.Repository) -> str:
        """Why the role of the grant itself is not known. Empty if it is."""
        role = self.grant.role
        if role == "pull":  # No lower role could be behind it.
            return "archiving makes any role read as pull" if repository.archived else ""
        return f"it has {role} through the parent team {self.source.slug}" if self.source else ""


async def find(search: Search) -> list[Discovered]:
    repository, found = search.scope.in_repository, []
    teams: Mapping[int, state.Team] = {}
    with search.reading("teams of the organisation"):
        teams = await search.github.teams.all()
    listed = await search.github.read(TEAM_GRANTS, repository)
    roles = {each.id: each.role for each in listed}
    for grant in sorted(listed, key=lambda each: each.slug):
        label = f"team {grant.slug} on {repository.name}"
        if not grant.maybe_direct:
            search.skip(Why.INHERITED, f"{label}, granted by the {grant.access_source}")
        elif everywhere := await _from_a_role(search, grant):
            search.skip(Why.INHERITED, f"{label}, through {everywhere.inherited_from}")
        elif teams and grant.id not in teams:
            search.skip(Why.INHERITED, f"{label}, which is not a team of the organisation")
        else:
            source = next(
                (t for t in _above(grant.id, teams) if roles.get(t.id) == grant.role), None
            )
            held = Listed(grant, source)
            spec = partial(_spec, held, label)
            found.append(Discovered(grant.slug, grant.id, label, spec, held=held))
    return found


async def _from_a_role(search: Search, grant: TeamGrant) -> Grant | None:
    with search.reading("the organisation's roles, from which a team's grant may come"):
        return await organization_roles.source_of(search.github, grant.id, grant.role)
    return None


async def _spec(held: Listed, label: str, search: Search) -> TeamAccessSpec | None:
    if hidden := held.why_hidden(search.scope.in_repository):
        search.skip(Why.HIDDEN_ROLE, f"{label}: {hidden}")
        return None
    parent, grant = RepositoryRef(name=search.parent_name), held.grant
    return TeamAccessSpec(repository_ref=parent, team_slug=grant.slug, permission=grant.role)


def _above(team_id: int, teams: Mapping[int, state.Team]) -> Iterator[state.TeamLink]:
    seen = set()  # Pages that were read while teams moved could show a cycle.
    while team_id not in seen and (team := teams.get(team_id)) and team.parent:
        seen.add(team_id)
        yield team.parent
        team_id = team.parent.id


_LISTING = Listing(REPOSITORY, lambda spec: ("teams", spec.permission), users.report_unseen_teams)
DISCOVERY = Discovery("teams", find, listing=_LISTING)
