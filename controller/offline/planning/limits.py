"""Counts a change's removals for each organisation, and says whether its limits would hold them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set

from controller.api.provider import Home
from controller.api.references import provider_ref
from controller.lifecycle.decide.limits import (
    DEFAULT_LIMITS,
    Count,
    Limits,
    excess,
    strictest,
    unlimited,
)
from controller.lifecycle.object_cache import ObjectCache
from controller.offline.planning.entries import Asked, Entry, Tally

UNLIMITED = (
    "has objects with a destructive deletion policy and no spec.removals, so one bad commit can "
    "destroy them all at once"
)


def of_providers(
    after: ObjectCache, entries: Iterable[Entry], assumed: Set[str]
) -> Iterator[Entry]:
    """The entries that limits call for. The providers in `assumed` are not among the files."""
    declared: dict[Home, list[Asked]] = defaultdict(list)
    pruned: dict[Home, list[Asked]] = defaultdict(list)
    leavers: dict[Home, list[Asked]] = defaultdict(list)
    for entry in entries:
        for each in filter(None, (entry.removal, *entry.removing_edits)):
            (leavers if each.offboards else declared)[each.provider.spec.home].append(each)
        for each in entry.prunings:
            pruned[each.provider.spec.home].append(each)
    for home in sorted(declared.keys() | pruned.keys()):
        limits = strictest(after.providers(), home)
        yield _entry([*declared[home], *pruned[home]], pruned[home], limits, assumed)
    for home, removals in sorted(leavers.items()):
        yield _entry(removals, [], strictest(after.providers(), home) or DEFAULT_LIMITS, assumed)
    for provider in unlimited(after):
        if provider.metadata.name not in assumed:
            yield Entry(provider_ref(provider.metadata.name), warnings=(UNLIMITED,))


def _entry(
    removals: list[Asked], prunings: list[Asked], limits: Limits | None, assumed: Set[str]
) -> Entry:
    first = removals[0]
    unseen = any(each.provider.metadata.name in assumed for each in removals)
    tally = _tally(removals, prunings, limits, unseen=unseen)._replace(offboards=first.offboards)
    return Entry(provider_ref(first.provider.metadata.name), tally=tally)


def _tally(
    removals: Sequence[Asked], prunings: Sequence[Asked], limits: Limits | None, *, unseen: bool
) -> Tally:
    """Where no provider sets limits, some removals have the default ones. The rest go at once."""
    always = [each for each in removals if each.always_limited or each.needs_approval]
    limited = removals if limits else always
    in_force = limits or (None if unseen else DEFAULT_LIMITS)
    over = excess(in_force, _count(limited)) if in_force else ""
    approvals, of_prunings = (
        sum(it.needs_approval for it in some) for some in (removals, prunings)
    )
    organization, count = removals[0].provider.spec.organization, _count(removals)
    return Tally(
        organization,
        count,
        limits,
        unseen,
        over,
        held_count=len(limited) if over else approvals,
        prunings=len(prunings),
        always_limited=len(always),
        needing_approval=of_prunings,
        edits_needing_approval=approvals - of_prunings,
    )


def _count(removals: Sequence[Asked]) -> Count:
    return Count.of([each.is_repository for each in removals])


def loosenings(old: Limits | None, new: Limits | None) -> Iterator[str]:
    if old is None:
        return
    if new is None:
        yield "spec.removals is dropped: every deletion policy acts at once"
        return
    looser = {
        "a higher limit": new.removals > old.removals,
        "a higher repositoryLimit": new.repositories > old.repositories,
        "a shorter window": new.window < old.window,
        "a shorter delay": new.delay < old.delay,
    }
    if how := [words for words, holds in looser.items() if holds]:
        yield f"spec.removals is loosened by {' and '.join(how)}"
