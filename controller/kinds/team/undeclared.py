"""The organisation's teams, for `spec.undeclared.teams`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from functools import partial

from controller.api.base import Access
from controller.api.identity import TEAM_ACTOR
from controller.api.reasons import Reason
from controller.api.references import TEAM, team_slug_ref
from controller.github.reader import Reader
from controller.github.state import Team
from controller.kinds.shared.access.remote import repositories_of
from controller.kinds.shared.people import users
from controller.kinds.shared.people.tags import team_id_tag
from controller.kinds.team import remote
from controller.kinds.team.model import name_tag
from controller.lifecycle.discovery import Search
from controller.lifecycle.inventory import AtStake, Clue, Cut, Inventory, Spared, Thing
from controller.lifecycle.object_cache import actor_tag, inside_tag
from controller.lifecycle.problems import Waiting

_ANCESTOR = Spared("a team under it stays", reported=False, for_good=True)


async def _find(search: Search) -> list[Thing]:
    await users.report_unseen_teams(search)
    teams = (await search.github.teams.all()).values()
    children = defaultdict(list)
    for each in teams:
        children[each.parent.id if each.parent else 0].append(each.id)
    return [_team(each, children) for each in teams]


def _team(team: Team, children: Mapping[int, list[int]]) -> Thing:
    async def spared(_github: Reader, going: Set[int]) -> Spared | None:
        return None if going >= set(_below(team.id, children)) else _ANCESTOR

    # A grant, a reviewer or a member would go with the team.
    naming = team_slug_ref(team.slug), actor_tag(TEAM_ACTOR, team.id), team_id_tag(team.id)
    inside = Clue(inside_tag(TEAM, team.id), inside=True)
    # A spec that gives the slug for a name is a mistake, and still means this team.
    misnamed = Clue(name_tag(team.slug), lambda obj: not obj.status.has_identity)
    return Thing(
        name=team.slug,
        id=team.id,
        declared_as=team.name,
        clues=(*map(Clue, naming), inside, misnamed),
        spared=spared,
        access=Access(),
        removal=partial(_removal, team),
    )


def _below(team_id: int, children: Mapping[int, list[int]]) -> Iterator[int]:
    seen, left = {team_id}, [team_id]  # Pages that were read while teams moved could show a cycle.
    while left:
        found = [each for each in children.get(left.pop(), ()) if each not in seen]
        seen.update(found)
        left += found
        yield from found


async def _removal(team: Team, github: Reader) -> Cut:
    if await github.teams.children(team):
        raise Waiting(Reason.TEAM_IN_USE, "GitHub would also delete its child teams")
    logins = tuple(each.user.login for each in (await github.teams.members(team)).all())
    return Cut(remote.remove_team(team), AtStake(logins, await repositories_of(github, team)))


TEAMS = Inventory(collection="teams", noun="team", find=_find)
