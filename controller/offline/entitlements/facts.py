"""What `access` is asked, and what it has read. It grows with the grants, and not with the rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from controller.github.state import ROLES
from controller.lifecycle.grants import Given

# GitHub has this one for collaborators, beside the five.
_BUILT_IN = {"triage_plus": "triage"}
# No custom role can build on more.
_MOST_FOR_UNKNOWN = "maintain"


@dataclass(frozen=True, kw_only=True)
class Question:
    # Logins or e-mail addresses, in lower case. Empty for everyone.
    users: frozenset[str] = frozenset()
    # Names or globs. Empty for all.
    repositories: tuple[str, ...] = ()
    min_role: str = ROLES[0]

    def is_about(self, login: str) -> bool:
        return not self.users or login.casefold() in self.users


@dataclass(frozen=True)
class Ranks:
    """Orders roles. A custom role sits just above the role that it builds on."""

    custom: Mapping[str, str] = field(default_factory=dict)

    def knows(self, role: str) -> bool:
        return role in ROLES or role in self.custom or role in _BUILT_IN

    def of(self, role: str) -> float:
        if role in ROLES:
            return ROLES.index(role)
        base = self.custom.get(role) or _BUILT_IN.get(role, "")
        return ROLES.index(base if base in ROLES else _MOST_FOR_UNKNOWN) + 0.5


class Person(NamedTuple):
    """A member of the organisation, or someone who is invited to become one."""

    login: str
    owner: bool = False
    invited: bool = False


class Team(NamedTuple):
    slug: str
    parent_id: int | None = None
    # Its own members and invitees, without those of the teams below it.
    logins: tuple[str, ...] = ()


class Effective(NamedTuple):
    """GitHub's own word on each user's highest role, where it hides the teams' roles."""

    roles: Mapping[str, str]
    # Whoever is not listed has no more than this.
    otherwise: str


class Repository(NamedTuple):
    name: str
    grants: Sequence[Given] = ()
    effective: Effective | None = None


@dataclass(frozen=True, kw_only=True)
class Facts:
    ranks: Ranks = field(default_factory=Ranks)
    # Empty if there is none, or if GitHub does not show it.
    base_permission: str = ""
    people: Sequence[Person] = ()
    teams: Mapping[int, Team] = field(default_factory=dict)
    # The grants that hold on every repository.
    everywhere: Sequence[Given] = ()
    repositories: Sequence[Repository] = ()
    unread: Sequence[str] = ()


def lineage(teams: Mapping[int, Team], team_id: int | None) -> Iterator[int]:
    """A team, and then those above it. Teams that moved while they were listed can form a ring."""
    seen = set()
    while team_id is not None and team_id in teams and team_id not in seen:
        seen.add(team_id)
        yield team_id
        team_id = teams[team_id].parent_id
