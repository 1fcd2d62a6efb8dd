"""Lists a team's direct members."""

from functools import partial
from typing import Any

from controller.api.references import TEAM, TeamRef
from controller.github import state
from controller.kinds.shared.people import users
from controller.kinds.team_membership.model import TeamMembershipSpec
from controller.lifecycle.discovery import Discovered, Discovery, Listing, Search, Why


async def find(search: Search) -> list[Discovered]:
    team, found = search.scope.in_team, []
    for each in users.by_login((await search.github.teams.members(team)).all()):
        label = f"{each.user.login} in {team.slug}"
        if each.direct is None:
            search.skip(Why.HIDDEN_MEMBER, label)
        elif each.direct:
            spec = partial(_spec, each)
            found.append(Discovered(each.user.login, each.user.id, label, spec, held=each))
    return found


async def _spec(held: state.Membership, search: Search) -> TeamMembershipSpec:
    role: Any = held.role
    team = TeamRef(name=search.parent_name)
    return TeamMembershipSpec(team_ref=team, username=held.user.login, role=role)


_LISTING = Listing(TEAM, lambda spec: (f"{spec.role}s", None))
DISCOVERY = Discovery("members", find, listing=_LISTING)
