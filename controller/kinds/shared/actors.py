"""Teams, users and Apps that a spec gives by slug or login.

A name finds its actor once. From then on the recorded ID does, so that a name which changes hands
never lets a stranger in.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Protocol

from controller.api.base import Managed, Named
from controller.api.identity import TEAM_ACTOR, USER_ACTOR, actor_label
from controller.api.reasons import Reason
from controller.api.references import TEAM, Ref, team_slug_ref
from controller.github.reader import Reader
from controller.github.state import Team, User, Who, same_name
from controller.kinds.shared.apps import App, find_app
from controller.kinds.shared.people import users
from controller.lifecycle.cluster import Cluster
from controller.lifecycle.kind import AnyResolved
from controller.lifecycle.problems import Stalled


class Nameable(Protocol):
    """An entry of a spec that may name a team, a user or an App."""

    @property
    def team_slug(self) -> str | None: ...

    @property
    def username(self) -> str | None: ...

    @property
    def app_slug(self) -> str | None: ...


@dataclass(frozen=True, slots=True)
class ManagedTeams:
    """The teams that objects in the cluster stand for."""

    cluster: Cluster

    def manages(self, team: Team) -> bool:
        """Whether an object owns the team, and knows it by this slug."""
        statuses = (each.status for each in self.cluster.recording(TEAM, team.id))
        return any(each.claimed and same_name(each.scope_name, team.slug) for each in statuses)

    def slug_of(self, team_id: int) -> str:
        return next((it.status.scope_name for it in self.cluster.recording(TEAM, team_id)), "")


def managed_teams(_obj: Managed, cluster: Cluster) -> ManagedTeams:
    """The `resolve` of a kind that refers to nothing else."""
    return ManagedTeams(cluster)


@dataclass(frozen=True, slots=True)
class Actors:
    """The actors that a spec names, each under a label such as "team platform"."""

    # `None` where GitHub has no such actor.
    found: Mapping[str, Team | User | App | None]
    # For status. An actor that has gone keeps its ID.
    ids: dict[str, int] | None
    note: str

    @property
    def missing(self) -> list[str]:
        return [label for label, actor in self.found.items() if actor is None]

    @property
    def stale(self) -> dict[str, str]:
        """The present login of each user whom the spec names by an earlier one."""
        logins = ((label, it.login) for label, it in self.found.items() if isinstance(it, User))
        return {label: now for label, now in logins if label != actor_label(USER_ACTOR, now)}

    def id_of(self, named: Nameable) -> int | None:
        actor = self.found.get(label_of(named))
        return actor.id if actor else None

    def name_of(self, sort: str, number: str) -> str:
        """The slug or login that the spec gives for the actor of this type and ID."""
        labels = (label for label, each in (self.ids or {}).items() if str(each) == number)
        prefix = "app " if sort == "Integration" else f"{sort.lower()} "
        return next((it.removeprefix(prefix) for it in labels if it.startswith(prefix)), "")


async def find_team(
    github: Reader, obj: AnyResolved, managed: ManagedTeams | None, recorded_id: int, slug: str
) -> Team | None:
    """The recorded team while it exists, whatever it is called now.

    After that, another with its slug counts only if a GitHubTeam manages it or a person asks.
    """
    if recorded_id and (team := await github.teams.by_id(recorded_id)):
        return team
    team = await github.teams.by_slug(slug) if slug else None
    vouched = obj.requested or (team and managed and managed.manages(team))
    if team is None or not recorded_id or team.id == recorded_id or vouched:
        return team
    if obj.deleting:
        return None
    raise namesake(team)


async def find_slug(github: Reader, named: Named) -> Named | None:
    team = await github.teams.by_slug(named.name)
    return Named(team.id, team.slug) if team else None


def namesake(team: Team) -> Stalled:
    return Stalled(
        Reason.NAME_TAKEN,
        f"the team that {team.slug} stood for is gone, and another (ID {team.id}) has its name; "
        "to accept that one, edit this object or request a reconcile",
    )


async def find_actors(
    github: Reader,
    obj: AnyResolved,
    managed: ManagedTeams,
    declared: Iterable[Nameable],
    recorded: Mapping[str, int] | None,
) -> Actors:
    """`recorded` is what `Actors.ids` gave the last time."""
    found: dict[str, Team | User | App | None] = {}
    ids, notes = {}, []
    for named in declared:
        label = label_of(named)
        earlier = (recorded or {}).get(label, 0)
        if named.team_slug:
            found[label] = await find_team(github, obj, managed, earlier, named.team_slug)
        elif named.username:
            user = found[label] = await github.people.user(Who(named.username, earlier))
            notes.append(users.login_note(named.username, user) if user else "")
        elif named.app_slug:
            # GitHub finds no App by ID, so a recorded one is taken on trust.
            found[label] = App(earlier) if earlier else await find_app(github, named.app_slug)
        actor = found.get(label)
        if number := actor.id if actor else earlier:
            ids[label] = number
    return Actors(found, ids or None, users.joined(*notes))


def team_slug_refs(declared: Iterable[Nameable] | None) -> Iterator[Ref]:
    """For `spec.uses`, so that a team's arrival wakes the objects that wait for it."""
    return (team_slug_ref(each.team_slug) for each in declared or () if each.team_slug)


def logins_of(declared: Iterable[Nameable] | None) -> Iterator[str]:
    return (each.username for each in declared or () if each.username)


def label_of(named: Nameable) -> str:
    if named.app_slug:
        return f"app {named.app_slug}".casefold()
    if named.team_slug:
        return actor_label(TEAM_ACTOR, named.team_slug)
    return actor_label(USER_ACTOR, named.username or "")
