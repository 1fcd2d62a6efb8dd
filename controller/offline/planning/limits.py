"""Counts a change's removals for each organisation, and says whether its limits would hold them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set

from controller.api.provider import Home
from controller.api.references import provider_ref
from controller.lifecycle.decide.limits import Count, Limits, excess, strictest, unlimited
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
    asked: dict[Home, list[Asked]] = defaultdict(list)
    for entry in entries:
        for each in filter(None, (entry.removal, *entry.removing_edits)):
            asked[each.provider.spec.home].append(each)
    for home, removals in sorted(asked.items()):
        provider = removals[0].provider
        count = Count.of([each.is_repository for each in removals])
        limits = strictest(after.providers(), home)
        over = excess(limits, count) if limits else ""
        unseen = any(each.provider.metadata.name in assumed for each in removals)
        held = None if unseen and not over else bool(over)
        tally = Tally(provider.spec.organization, count, limits, held, over)
        yield Entry(provider_ref(provider.metadata.name), tally=tally)
    for provider in unlimited(after):
        if provider.metadata.name not in assumed:
            yield Entry(provider_ref(provider.metadata.name), warnings=(UNLIMITED,))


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
