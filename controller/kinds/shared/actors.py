"""Teams and users that a spec gives by slug or login.

A name finds its actor once. From then on the recorded ID does, so that a name which changes hands
never lets a stranger in.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Protocol

from controller.api.reasons import Reason
from controller.github.reader import Reader
from controller.github.state import Team, User, Who
from controller.kinds.shared import people
from controller.lifecycle.kind import Site
from controller.lifecycle.problems import Stalled


class Nameable(Protocol):
    @property
    def team_slug(self) -> str | None: ...

    @property
    def username(self) -> str | None: ...


@dataclass(frozen=True, slots=True)
class Actors:
    # `None` where GitHub has no such actor.
    found: Mapping[str, Team | User | None]
    # For status. An actor that has gone keeps its ID.
    ids: dict[str, int] | None
    note: str

    @property
    def missing(self) -> list[str]:
        return [label for label, actor in self.found.items() if actor is None]

    def id_of(self, named: Nameable) -> int | None:
        actor = self.found.get(_label(named))
        return actor.id if actor else None


async def find_team(github: Reader, site: Site, recorded_id: int, slug: str) -> Team | None:
    """The recorded team while it exists, whatever it is called now.

    After that, another with its slug counts only if a GitHubTeam manages it or a person asks.
    """
    if recorded_id and (team := await github.teams.by_id(recorded_id)):
        return team
    team = await github.teams.by_slug(slug) if slug else None
    vouched = site.requested or (team is not None and team.id in site.managed_teams)
    if team is None or not recorded_id or team.id == recorded_id or vouched:
        return team
    if site.deleting:
        return None
    raise namesake(team)


def namesake(team: Team) -> Stalled:
    return Stalled(
        Reason.NAME_TAKEN,
        f"the team that {team.slug} stood for is gone, and another (ID {team.id}) has its name; "
        "to accept that one, edit this object or request a reconcile",
    )


async def find_actors(
    github: Reader, site: Site, declared: Iterable[Nameable], recorded: Mapping[str, int] | None
) -> Actors:
    found: dict[str, Team | User | None] = {}
    ids, notes = {}, []
    for named in declared:
        label = _label(named)
        earlier = (recorded or {}).get(label, 0)
        if named.team_slug:
            found[label] = await find_team(github, site, earlier, named.team_slug)
        elif named.username:
            user = found[label] = await github.people.user(Who(named.username, earlier))
            notes.append(people.login_note(named.username, user) if user else "")
        actor = found.get(label)
        if number := actor.id if actor else earlier:
            ids[label] = number
    return Actors(found, ids or None, people.joined(*notes))


def _label(named: Nameable) -> str:
    label = f"team {named.team_slug}" if named.team_slug else f"user {named.username}"
    return label.casefold()
