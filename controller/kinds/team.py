"""GitHubTeam: a team of the organisation."""

from collections.abc import Iterator
from dataclasses import dataclass

from controller.api.base import Named
from controller.api.reasons import Reason
from controller.api.team import MODEL, Team
from controller.github import state
from controller.github.reader import Reader
from controller.github.writes import people
from controller.kinds.shared.actors import namesake
from controller.lifecycle.change import Change, Difference, FromResponse, Verb, differences
from controller.lifecycle.kind import ABSENT, Kind, Observation, Site, names_to_try
from controller.lifecycle.problems import Stalled, Waiting


@dataclass(frozen=True, slots=True)
class Observed:
    team: state.Team | None
    # Another team that has the declared name.
    namesake: state.Team | None = None
    # The credential's user, whom GitHub puts in a team that they create.
    creator: state.User | None = None
    children: tuple[state.Team, ...] = ()


async def observe(obj: Team, site: Site, github: Reader) -> Observed:
    team = await _find(obj, site, github)
    if team is None:
        return Observed(None)
    if site.deleting:
        return Observed(team, children=tuple(await github.teams.children(team)))
    renamed = not state.same_name(team.name, obj.spec.name)
    other = await github.teams.by_name(obj.spec.name) if renamed else None
    # If the answer to the create was lost, only the intent says that the team was made here.
    made_here = obj.status.creator_pending or obj.status.pending_create
    creator = await _creator(team, github) if made_here else None
    return Observed(team, other if other and other.id != team.id else None, creator)


async def _find(obj: Team, site: Site, github: Reader) -> state.Team | None:
    status = obj.status
    if status.team_id:
        team = await github.teams.by_id(status.team_id, maybe_secret=status.privacy != "closed")
        if team:
            return team
    for name in names_to_try(obj, site):
        if team := await github.teams.by_name(name):
            expected = status.team_id in (0, team.id) or name == status.pending_create
            if expected or site.requested:
                return team
            raise namesake(team)
    return None


async def _creator(team: state.Team, github: Reader) -> state.User | None:
    """Anyone but an owner has to stay, or the credential could no longer manage the team."""
    credential_role = await github.people.credential_role()
    if credential_role.user is None or not credential_role.owner:
        return None
    membership = await github.teams.member(
        team, state.Who(credential_role.user.login, credential_role.user.id)
    )
    return membership.user if membership else None


def describe(obj: Team, site: Site, observed: Observed) -> Observation:
    if (team := observed.team) is None:
        return ABSENT
    return Observation(
        {
            "team_id": team.id,
            "name": team.name,
            "slug": team.slug,
            "description": team.description or "",
            "privacy": team.privacy,
            "parent_team_id": team.parent.id if team.parent else 0,
            "creator_pending": observed.creator is not None,
        }
    )


def diff(obj: Team, site: Site, observed: Observed) -> Iterator[Change]:
    spec, team, name = obj.spec, observed.team, obj.spec.name.strip()
    wanted = {"description": spec.description and spec.description.strip(), "privacy": spec.privacy}
    if team is None:
        drifts = differences({**wanted, "privacy": spec.privacy or "closed"}, {})
        body = {
            "name": name,
            **_values(drifts),
            **({"parent_team_id": site.above.id} if site.above else {}),
        }
        drifts += differences({"parentTeamRef": site.above.name if site.above else None}, {})
        request = people.create_team(site.organization, body)
        records = {"team_id": FromResponse.ID, "creator_pending": True}
        yield Change(Verb.CREATE, f"team {name}", request, drifts, records)
        return
    if observed.namesake:
        raise Stalled(
            Reason.NAME_TAKEN,
            f"the name {name} belongs to another team (ID {observed.namesake.id}), and the one "
            f"that this object manages is now called {team.name}",
        )
    if creator := observed.creator:
        drifts = (Difference("members", [creator.login], []),)
        request = people.remove_team_member(team, creator)
        yield Change(Verb.UPDATE, f"team {name}", request, drifts, {"creator_pending": False})
    wanted["name"] = None if state.same_name(team.name, name) else name
    description = (team.description or "").strip()
    actual = {"name": team.name, "description": description, "privacy": team.privacy}
    drifts = differences(wanted, actual)
    body = _values(drifts)
    if nesting := _nesting(obj, site, team):
        drifts += (nesting,)
        body["parent_team_id"] = site.above.id if site.above else None
    if drifts:
        yield Change(Verb.UPDATE, f"team {name}", people.edit_team(team, body), drifts)


def _nesting(obj: Team, site: Site, team: state.Team) -> Difference | None:
    held = Named(team.parent.id, team.parent.slug) if team.parent else Named(0, "")
    wanted = site.above or Named(0, "")
    if obj.spec.parent_team_ref is None or held.id == wanted.id:
        return None
    return Difference("parentTeamRef", held.name, wanted.name)


def delete(obj: Team, site: Site, observed: Observed) -> Iterator[Change]:
    if observed.children:
        slugs = ", ".join(sorted(child.slug for child in observed.children))
        raise Waiting(Reason.TEAM_IN_USE, f"GitHub would also delete the child teams {slugs}")
    if team := observed.team:
        yield Change(Verb.DELETE, f"team {team.name}", people.remove_team(team))


def _values(drifts: tuple[Difference, ...]) -> dict[str, object]:
    return {each.field: each.new for each in drifts}


KIND = Kind(
    model=MODEL,
    observe=observe,
    describe=describe,
    diff=diff,
    delete=delete,
    in_use=Reason.TEAM_IN_USE,
)
