"""GitHubRepositoryTeamAccess: one team's role on one repository."""

from collections.abc import Iterator
from dataclasses import dataclass

from controller.api.access import TEAM_ACCESS, TeamAccess
from controller.api.reasons import Reason
from controller.github.reader import Reader
from controller.github.state import Grant, Team, same_name
from controller.github.writes import access
from controller.kinds.shared import grants, people
from controller.kinds.shared.actors import find_team
from controller.lifecycle.change import Change, Difference, Verb
from controller.lifecycle.kind import ABSENT, Kind, Observation, Site, names_to_try
from controller.lifecycle.problems import Waiting


@dataclass(frozen=True, slots=True)
class Observed:
    team: Team | None
    grant: Grant | None


async def observe(obj: TeamAccess, site: Site, github: Reader) -> Observed:
    by_slug = not obj.status.team_id or names_to_try(obj, site)
    team = await find_team(github, site, obj.status.team_id, obj.spec.team_slug if by_slug else "")
    grant = await github.access.team_grant(site.in_repository, team) if team else None
    # On an archived repository every team's role can read as pull, and that is not drift.
    if grant and grant.role == "pull" and site.in_repository.archived and obj.status.permission:
        grant = Grant(obj.status.permission, obj.status.permission)
    return Observed(team, grant)


def describe(obj: TeamAccess, site: Site, observed: Observed) -> Observation:
    team, grant = observed.team, observed.grant
    if team is None or grant is None:
        return ABSENT
    renamed = "" if same_name(team.slug, obj.spec.team_slug) else f"the team is now {team.slug}"
    return Observation(
        {"team_id": team.id, "team_slug": team.slug, "permission": grants.granted_role(obj, grant)},
        people.joined(renamed, grants.inheritance_note(obj, grant)),
        doubt=grants.doubt(obj, grant),
    )


def diff(obj: TeamAccess, site: Site, observed: Observed) -> Iterator[Change]:
    team = observed.team
    if team is None:
        message = f"{site.organization} has no team with the slug {obj.spec.team_slug}"
        raise Waiting(Reason.RECONCILIATION_FAILED, message)
    held = grants.granted_role(obj, observed.grant) if observed.grant else None
    role = grants.wanted_role(obj, held)
    if held != role:
        yield Change(
            Verb.UPDATE if held else Verb.CREATE,
            _subject(team, site),
            access.grant_team(site.in_repository, team, role),
            (Difference("permission", held, role),),
            {"team_id": team.id, "team_slug": team.slug, "permission": role},
        )


def delete(obj: TeamAccess, site: Site, observed: Observed) -> Iterator[Change]:
    if observed.team and observed.grant:
        request = access.revoke_team(site.in_repository, observed.team)
        yield Change(Verb.DELETE, _subject(observed.team, site), request)


def _subject(team: Team, site: Site) -> str:
    return f"access of the team {team.slug} to {site.in_repository.name}"


KIND = Kind(
    model=TEAM_ACCESS,
    observe=observe,
    describe=describe,
    diff=diff,
    delete=delete,
    parent_unavailable=Reason.REPOSITORY_UNAVAILABLE,
)
