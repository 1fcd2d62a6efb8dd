"""Lists the organisation's teams."""

from functools import partial
from typing import Any

from controller.github import state
from controller.kinds.shared.people import users
from controller.kinds.team.model import ParentTeamRef, TeamSpec
from controller.lifecycle.discovery import Discovered, Discovery, Search, Why


async def find(search: Search) -> list[Discovered]:
    await users.report_unseen_teams(search)
    await users.report_invitations(search)
    teams = await search.github.teams.all()
    for each in await search.github.teams.of_the_enterprise():
        search.skip(Why.INHERITED, f"enterprise team {each.slug}")
    return [
        Discovered(
            each.slug,
            each.id,
            f"team {each.slug}",
            partial(_spec, each),
            TeamSpec(provider_config_ref=search.parent_name, name=each.name),
            held=each,
        )
        for each in teams.values()
    ]


async def _spec(held: state.Team, search: Search) -> TeamSpec:
    privacy: Any = held.privacy or None
    above = held.parent
    return TeamSpec(
        provider_config_ref=search.parent_name,
        name=held.name,
        description=(held.description or "").strip() or None,
        privacy=privacy,
        parent_team_ref=ParentTeamRef(name=search.object_name(above.slug)) if above else None,
    )


DISCOVERY = Discovery("teams", find, "teams")
