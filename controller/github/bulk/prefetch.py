"""What is managed, so that a bulk read fetches that and nothing else."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from typing import NamedTuple


class Facet(Flag):
    # Of a repository.
    SETTINGS = auto()
    ALERTS = auto()
    RULESETS = auto()
    ENVIRONMENTS = auto()
    COLLABORATORS = auto()
    # Of a team.
    MEMBERS = auto()
    GRANTS = auto()


class PrefetchItem(NamedTuple):
    """A repository's name or a team's slug, with its ID if that is known."""

    name: str
    id: int
    facets: Facet


@dataclass(frozen=True, slots=True)
class PrefetchPlan:
    """Each list is in the order in which its entries will be asked for, round and round."""

    repositories: Callable[[], Sequence[PrefetchItem]] = tuple
    teams: Callable[[], Sequence[PrefetchItem]] = tuple
