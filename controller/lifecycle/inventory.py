"""What a kind supplies so that its undeclared resources can be reported and removed.

An inventory is one collection of `spec.undeclared`. It lists through the kind's `discover`, and
says of each thing what would declare it, whether it has to stay, and how it is removed.
"""

from collections.abc import Awaitable, Callable, Hashable, Iterable, Set
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from controller.api.base import Access
from controller.github.bulk.prefetch import Bulk
from controller.github.messages import Request
from controller.github.reader import Reader
from controller.lifecycle.discovery import Search
from controller.lifecycle.permissions import Permissions


class Among(Enum):
    """Objects that are found by where they are."""

    # Those of the inventory's kind in the scope.
    SIBLINGS = auto()
    # Those that stand for the scope.
    PARENTS = auto()


class Clue(NamedTuple):
    """Objects that speak for a thing, other than those of its kind that give its name or ID."""

    # A tag, a reference that they make, or `Among`.
    among: Hashable
    when: Callable[[Any], bool] = lambda _: True
    # If set, they do not declare it, and only keep it from being removed. `{}` is the object.
    keeps: str = ""
    # True if they stand for what is in the thing, so that their IDs say nothing about its own.
    inside: bool = False


class Spared(NamedTuple):
    """Why an undeclared thing has to stay."""

    why: str
    # False if it is not anybody's to declare, and so is no finding.
    reported: bool = True
    # True if that will always be so.
    for_good: bool = False


def exempt(why: str) -> Spared:
    return Spared(why, reported=False, for_good=True)


class AtStake(NamedTuple):
    """Whose access a removal ends, and where. Their declared grants are checked first."""

    logins: tuple[str, ...] = ()
    repository_ids: tuple[int, ...] = ()


class Cut(NamedTuple):
    """How one thing is removed."""

    request: Request
    at_stake: AtStake = AtStake()


# Given the IDs of all that is undeclared in the list, and not excepted.
Judge = Callable[[Reader, Set[int]], Awaitable[Spared | None]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Thing:
    """One entry of a list in GitHub."""

    # What people call it, and what `except` is matched with. It holds nothing private.
    name: str
    # 0 if it has none, or if a bulk read does not give it.
    id: int = 0
    # Tells it from others where there is no ID and the name does not.
    key: str = ""
    invited: bool = False
    # The `external_name` of a spec that declares it, if that is not `name`, and its `facet`.
    declared_as: str = ""
    facet: Hashable = None
    clues: tuple[Clue, ...] = ()
    # Finds its ID, where the list lacks that. It is asked only if nothing declares it by name.
    identify: Callable[[Reader], Awaitable["Thing"]] | None = None
    # Why it has to stay, or else a function that finds out. That is asked at every check.
    spared: Spared | Judge | None = None
    # The access that it gives, if another grant could take its place.
    access: Access | None = None
    # Asked with fresh reads once its turn has come, unless it is a plain request. It raises
    # `Stalled` to refuse for good, and `Waiting` if something else has to go first.
    removal: Request | Callable[[Reader], Awaitable[Cut]] | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Inventory:
    # Its field in `spec.undeclared`.
    collection: str
    # For people, in the singular: "deploy key".
    noun: str
    # Reports to the search as unreadable whatever keeps the list from being whole.
    find: Callable[[Search], Awaitable[Iterable[Thing]]]
    # The kinds that stand for the scopes which have it. Omitted: those that its kind lives in.
    within: tuple[str, ...] = ()
    # False if its things are not the kind's own resources, so that only clues can declare them.
    own: bool = True
    # What `find` reads that GraphQL can give.
    bulk: tuple[Bulk | None, ...] = ()
    # What it takes to remove and to list. Omitted: what any object of its kind takes in the scope.
    permissions: Permissions | None = None
    # If GitHub refuses one removal, it would refuse the others too.
    refused_whole: bool = False
