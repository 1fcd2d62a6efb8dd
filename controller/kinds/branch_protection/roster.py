"""Finds the teams, users and Apps that a spec names, and whether GitHub would keep each.

GitHub accepts an actor that cannot write to the repository, and drops it without a word.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from controller.api.reasons import Reason
from controller.github import aliases
from controller.github.errors import Refused
from controller.github.messages import path
from controller.github.reader import Reader
from controller.github.state import State, Team, User
from controller.kinds.branch_protection.model import BranchProtectionSpec, BranchProtectionStatus
from controller.kinds.branch_protection.settings import ACTOR_LISTS, CHECKS, Actor, Settings
from controller.kinds.shared.access.remote import can_write
from controller.kinds.shared.actors import Actors, ManagedTeams, find_actors
from controller.kinds.shared.apps import App
from controller.lifecycle.kind import Resolved
from controller.lifecycle.problems import Polling

BranchProtection = Resolved[BranchProtectionSpec, BranchProtectionStatus, ManagedTeams]


@dataclass(frozen=True, slots=True)
class Roster:
    """Each actor of a spec goes by a label, such as "team platform"."""

    named: Actors = field(default_factory=lambda: Actors({}, None, ""))
    # Those that a write can name.
    usable: Mapping[str, Actor] = field(default_factory=dict)
    without_access: tuple[str, ...] = ()

    @property
    def missing(self) -> list[str]:
        known = (*self.usable, *self.without_access)
        return [label for label in self.named.found if label not in known]

    @property
    def problem(self) -> Polling | None:
        faults = [*map(_not_found, self.missing)]
        faults += (f"the {label} cannot write to the repository" for label in self.without_access)
        message = f"the rule is applied without some of its actors: {'; '.join(faults)}"
        # A plan cannot rule out access that its own changes would give through a team.
        unknown = "" if self.missing else message
        return Polling(Reason.DEPENDENCY_UNAVAILABLE, message, unknown=unknown) if faults else None


class _Node(State, frozen=True):
    id: int
    node_id: str


async def find_roster(obj: BranchProtection, held: Settings, github: Reader) -> Roster:
    """An actor that the rule has already takes no further request."""
    named = await find_actors(github, obj, obj.inputs, obj.spec.named, obj.status.actor_ids)
    present = {each: each for each in actors_in(held)}
    by_label = {str(each).casefold(): each for each in present}
    usable, without_access = {}, []
    for label, found in named.found.items():
        if found is None:
            # An enterprise's team is known only while the rule has it.
            actor = by_label.get(label)
        elif not (actor := present.get(_actor(label, found))):
            repository = obj.scope.in_repository
            if isinstance(found, App) or await can_write(github, repository, found):
                actor = await _with_node_id(label, found, github)
            else:
                without_access.append(label)
        if actor:
            usable[label] = actor
    return Roster(named, usable, tuple(without_access))


def actors_in(settings: Settings) -> Iterator[Actor]:
    for name in ACTOR_LISTS:
        yield from settings.get(name, ())
    yield from (each.app for each in settings.get(CHECKS, ()) if each.app)


def _actor(label: str, found: Team | User | App, node_id: str = "") -> Actor:
    sort, _, name = label.partition(" ")
    if not isinstance(found, App):
        name = found.slug if isinstance(found, Team) else found.login
    return Actor(sort, found.id, name, node_id)


async def _with_node_id(label: str, found: Team | User | App, github: Reader) -> Actor | None:
    actor = _actor(label, found)
    # No write rests on a cached read. Of an App, this request also tells whether it is hidden.
    if not isinstance(found, App) and (not github.exact or found.id < 0):
        return actor
    try:
        node = await github.cached(("node", label, found.id), lambda: _node(actor, found, github))
    except Refused:
        if not isinstance(found, App):
            raise
        return None
    return _actor(label, found, node.node_id) if node.id == found.id else None


async def _node(actor: Actor, found: Team | User | App, github: Reader) -> _Node:
    if isinstance(found, Team):
        return await aliases.read(github, found, lambda at: github.get(at, _Node))
    target = path("apps", actor.name) if isinstance(found, App) else path("user", found.id)
    return await github.get(target, _Node)


def _not_found(label: str) -> str:
    hides = ", or hides it from this credential" if label.startswith("app ") else ""
    return f"GitHub has no {label}{hides}"
