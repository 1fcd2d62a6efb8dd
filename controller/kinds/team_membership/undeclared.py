"""A team's direct members and its invitations, for `spec.undeclared.members`."""

from functools import partial

from controller.api.base import Access
from controller.github.directory.teams import TEAM_INVITEES, TEAM_MEMBERS
from controller.github.reader import Reader
from controller.github.state import Team, User
from controller.kinds.shared.access.remote import repositories_of
from controller.kinds.shared.people import undeclared as people
from controller.kinds.shared.people.remote import remove_team_member
from controller.kinds.team_membership import discover
from controller.lifecycle.discovery import Search
from controller.lifecycle.inventory import AtStake, Cut, Inventory, Thing


async def _find(search: Search) -> list[Thing]:
    team = search.scope.in_team
    # First, so that one which is accepted between the two reads shows in both.
    invited = await search.github.read(TEAM_INVITEES, team)
    members = [_member(team, each.held.user) for each in await discover.find(search)]
    waiting = invited.keys() - {each.name.casefold() for each in members}
    return [*members, *(people.invitee(login, partial(_invitation, team)) for login in waiting)]


def _member(team: Team, user: User) -> Thing:
    return Thing(
        name=user.login,
        id=user.id,
        spared=partial(people.unless_own, user),
        access=Access(user.login),
        removal=partial(_removal, team, user),
    )


async def _removal(team: Team, user: User, github: Reader) -> Cut:
    at_stake = AtStake((user.login,), await repositories_of(github, team))
    return Cut(remove_team_member(team, user), at_stake)


def _invitation(team: Team, user: User) -> Thing:
    return Thing(name=user.login, id=user.id, invited=True, removal=remove_team_member(team, user))


MEMBERS = Inventory(
    collection="members",
    noun="member",
    find=_find,
    bulk=(TEAM_MEMBERS.bulk,),
    # So GitHub answers for a team that follows an identity provider.
    refused_whole=True,
)
