"""Lists the grants that a repository gives to the organisation's teams."""

from collections.abc import Iterator, Mapping
from functools import partial

from controller.api.references import RepositoryRef
from controller.github import state
from controller.kinds.shared.access.remote import Grant, TeamGrant, list_team_grants
from controller.kinds.team_access import organization_roles
from controller.kinds.team_access.model import TeamAccessSpec
from controller.lifecycle.discovery import Discovered, Discovery, Search, Why


async def find(search: Search) -> list[Discovered]:
    repository, found = search.scope.in_repository, []
    teams: Mapping[int, state.Team] = {}
    with search.reading("teams of the organisation"):
        teams = await search.github.teams.all()
    listed = await list_team_grants(search.github, repository)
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
            spec = partial(_spec, grant, label, source)
            found.append(Discovered(grant.slug, grant.id, label, spec))
    return found


async def _from_a_role(search: Search, grant: TeamGrant) -> Grant | None:
    with search.reading("the organisation's roles, from which a team's grant may come"):
        return await organization_roles.source_of(search.github, grant.id, grant.role)
    return None


async def _spec(
    grant: TeamGrant, label: str, source: state.TeamLink | None, search: Search
) -> TeamAccessSpec | None:
    """`source` is a team above this one that has the same role, and so may be where it is from."""
    role = grant.role
    if role == "pull" and search.scope.in_repository.archived:
        search.skip(Why.HIDDEN_ROLE, f"{label}: archiving makes any role read as pull")
        return None
    if source and role != "pull":  # No lower role could be behind `pull`.
        search.skip(
            Why.HIDDEN_ROLE, f"{label}: it has {role} through the parent team {source.slug}"
        )
        return None
    parent = RepositoryRef(name=search.parent_name)
    return TeamAccessSpec(repository_ref=parent, team_slug=grant.slug, permission=role)


def _above(team_id: int, teams: Mapping[int, state.Team]) -> Iterator[state.TeamLink]:
    seen = set()  # Pages that were read while teams moved could show a cycle.
    while team_id not in seen and (team := teams.get(team_id)) and team.parent:
        seen.add(team_id)
        yield team.parent
        team_id = team.parent.id


DISCOVERY = Discovery("teams", find)
