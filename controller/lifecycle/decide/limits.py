"""Decides whether a removal may go: after a delay, within the limits, or once it is approved.

Each removal gets a ticket, whose number is the time at which it was first seen. The ledger then
needs only a few numbers to speak of any number of removals: all tickets up to `held_through` are
held, and a decision or a digest stands for all tickets up to its own. Whatever joins later has a
higher ticket, so an approval never covers more than was shown, and nobody can make it lapse.
"""

import hashlib
import math
import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from datetime import UTC, datetime
from enum import Enum, auto
from typing import NamedTuple

from msgspec.structs import replace

from controller.api.durations import seconds_in
from controller.api.provider import Home, Provider
from controller.api.removals import Decision, Ledger, RecentRemovals, RemovalLimits
from controller.lifecycle.decide.conditions import spell, stamp
from controller.lifecycle.object_cache import ObjectCache

MICROSECONDS = 1_000_000
# Past removals are summed in this many slices to a window, which bounds the ledger's size. One may
# therefore count for a slice longer than the window.
SLICES = 30
# Ten years. A longer window is the same for every purpose, and could not be written as a date.
LONGEST_WINDOW = 10 * 365 * 86_400.0

_DIGEST = re.compile("([0-9a-f]{1,16})-[0-9a-f]+")


class Limits(NamedTuple):
    removals: int
    repositories: int
    # In seconds.
    window: float
    delay: float


def limits_of(given: Collection[RemovalLimits]) -> Limits:
    """The strictest of each."""
    return Limits(
        min(each.limit for each in given),
        min(each.repository_limit for each in given),
        min(max(seconds_in(each.window) for each in given), LONGEST_WINDOW),
        max(seconds_in(each.delay) for each in given),
    )


# For the removals that are never without limits, where no provider sets any.
DEFAULT_LIMITS = limits_of([RemovalLimits()])


class Count(NamedTuple):
    removals: int = 0
    repositories: int = 0

    @classmethod
    def of(cls, are_repositories: Collection[bool]) -> "Count":
        return cls(len(are_repositories), sum(are_repositories))


class Fate(Enum):
    """What the ledger says of one ticket."""

    # The limits decide.
    OPEN = auto()
    HELD = auto()
    APPROVED = auto()
    CANCELLED = auto()


def strictest(providers: Iterable[Provider], home: Home) -> Limits | None:
    """The limits of an organisation, from all of its providers. `None` if none sets any."""
    given = [
        each.spec.removals for each in providers if each.spec.removals and each.spec.home == home
    ]
    return limits_of(given) if given else None


def unlimited(cache: ObjectCache) -> Iterator[Provider]:
    """The providers that have objects with a destructive policy, and no limits over them."""
    for each in cache.providers():
        destructive = not each.spec.observes and cache.has_destructive(each.metadata.name)
        if destructive and strictest(cache.providers(), each.spec.home) is None:
            yield each


def fate(ledger: Ledger, ticket: int) -> Fate:
    for decision in ledger.decisions:
        if ticket <= decision.through:
            return Fate.APPROVED if decision.approved else Fate.CANCELLED
    return Fate.HELD if ticket <= ledger.held_through else Fate.OPEN


def delay_left(limits: Limits, ticket: int, moment: float) -> float:
    return ticket / MICROSECONDS + limits.delay - moment


def excess(limits: Limits, waiting: Count, recent: Count = Count()) -> str:  # noqa: B008 (frozen)
    """Which limit these removals pass, together with the recent ones. Empty if they fit both."""
    within = f"in {spell(limits.window)}"
    if waiting.repositories + recent.repositories > limits.repositories:
        return f"repositoryLimit is {limits.repositories} {within}"
    if waiting.removals + recent.removals > limits.removals:
        return f"limit is {limits.removals} {within}"
    return ""


def recent(ledger: Ledger, moment: float) -> Count:
    """The removals that went without approval, and still count."""
    slices = _current(ledger, moment)
    return Count(sum(it.count for it in slices), sum(it.repositories for it in slices))


def with_removal(ledger: Ledger, limits: Limits, moment: float, *, repository: bool) -> Ledger:
    """Counts one more removal that has gone without approval."""
    step = math.ceil(limits.window / SLICES) or 1
    until = _stamp(math.ceil((moment + limits.window) / step) * step)
    slices = {each.until: each for each in _current(ledger, moment)}
    # Only edits of the window can make this many. Counting for longer errs on the safe side.
    if until not in slices and len(slices) > 2 * SLICES:
        latest = slices.pop(max(slices))
        until = max(until, latest.until)
        slices[until] = replace(latest, until=until)
    held = slices.get(until, RecentRemovals(until=until, count=0))
    slices[until] = replace(held, count=held.count + 1, repositories=held.repositories + repository)
    return replace(ledger, recent=tuple(slices.values()))


def with_hold(ledger: Ledger, through: int, new_salt: str) -> Ledger:
    """Holds every ticket up to `through`. A hold that is going on keeps its salt."""
    return replace(ledger, held_through=through, salt=ledger.salt or new_salt)


def digest(ledger: Ledger, through: int) -> str:
    """What stands for the held removals with a ticket up to `through`."""
    check = hashlib.sha256(f"{ledger.salt} {through}".encode()).hexdigest()[:12]
    return f"{through:x}-{check}"


def joined(digests: Iterable[str]) -> str:
    """One digest for the holds of several ledgers. Each part also works on its own."""
    return "+".join(digests)


def parts_of(given: str) -> list[str]:
    """The digests in a joined one. What is left after the second is no digest."""
    return given.split("+", 1)


def covered_by(ledger: Ledger, given: str) -> int | None:
    """The highest ticket that a digest stands for. `None` unless it is of this hold, and unused."""
    if not (ledger.salt and (match := _DIGEST.fullmatch(given.strip()))):
        return None
    through = int(match[1], 16)
    genuine = match[0] == digest(ledger, through)
    return through if genuine and ledger.decided_through < through <= ledger.held_through else None


def with_decision(ledger: Ledger, through: int, *, approved: bool) -> Ledger:
    decisions = (*ledger.decisions, Decision(through=through, approved=approved))
    return replace(ledger, decisions=decisions, decided_through=through)


def tidied(ledger: Ledger, tickets: Collection[int], moment: float) -> Ledger:
    """Drops what no longer matters to the removals that are left, which have these tickets."""
    ends = [each.through for each in ledger.decisions]
    # A ticket's decision is the first that reaches it. Without any such ticket, one can go.
    in_use = {bisect_left(ends, each) for each in tickets}
    decisions = tuple(each for index, each in enumerate(ledger.decisions) if index in in_use)
    holding = any(fate(ledger, each) is Fate.HELD for each in tickets)
    return replace(
        ledger,
        salt=ledger.salt if holding else "",
        decisions=decisions,
        recent=_current(ledger, moment),
    )


def _current(ledger: Ledger, moment: float) -> tuple[RecentRemovals, ...]:
    now = _stamp(moment)
    return tuple(each for each in ledger.recent if each.until > now)


def _stamp(moment: float) -> str:
    return stamp(datetime.fromtimestamp(moment, UTC))
