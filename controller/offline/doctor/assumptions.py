"""Whether what the operator assumes of GitHub holds on the sample."""

from collections.abc import Iterator
from typing import NamedTuple

from controller.github.errors import Refused
from controller.github.reader import Reader
from controller.offline.doctor.credential import Identity, Sort
from controller.offline.doctor.findings import Check, Finding, Outcome
from controller.offline.doctor.sample import Sample
from controller.offline.doctor.traffic import Listing, Traffic

# Each takes two requests.
LISTS_PAGED = 3


class Conditional(NamedTuple):
    # Whether reading something again is free.
    works: bool
    finding: Finding


async def of_etags(github: Reader, traffic: Traffic, identity: Identity) -> Conditional:
    # The organisation has been read before, so the client makes this read conditional.
    again = await github.cache.client.get_response(github.priority, github.org_path())
    if again.status != 304:
        summary = "a repeated read is not answered with 304, so every check would spend quota"
        return Conditional(False, Finding(Check.ETAGS, Outcome.WARNING, summary))
    computable, tagged = traffic.etags.count(True), len(traffic.etags) - traffic.etags.count(None)
    figures = {"computable": computable, "etags": tagged}
    summary = f"repeated reads are free, and {computable} of {tagged} ETags can be recomputed"
    # Only an App's token changes by itself.
    costly = computable < tagged and identity.sort is Sort.APP
    summary += ", so the others are paid for again with each hour's token" if costly else ""
    outcome = Outcome.WARNING if costly else Outcome.OK
    return Conditional(True, Finding(Check.ETAGS, outcome, summary, figures=figures))


def of_bulk_reads(github: Reader, traffic: Traffic, sample: Sample) -> Iterator[Finding]:
    if why := github.cache.graphql.why_off:
        summary = "bulk reads are off, so each repository takes several requests"
        yield Finding(Check.BULK, Outcome.WARNING, summary, why)
    elif shortfall := github.cache.bulk_shortfall:
        summary = "not all can be read in bulk, so checks take more requests"
        yield Finding(Check.BULK, Outcome.WARNING, summary, shortfall)
    elif traffic.queries:
        yield Finding(Check.BULK, Outcome.OK, "bulk reads work")
    for (kind, what), where in sample.disagreements.items():
        summary = f"GraphQL and REST disagree on {kind}: {what}"
        yield Finding(Check.AGREEMENT, Outcome.FAILURE, summary, where)
    if not sample.compared:
        summary = "whether GraphQL and REST agree: nothing was read in bulk"
        yield Finding(Check.AGREEMENT, Outcome.UNKNOWN, summary)
    elif not sample.disagreements:
        summary = f"GraphQL and REST agree on {sample.compared} resources"
        yield Finding(Check.AGREEMENT, Outcome.OK, summary, figures={"compared": sample.compared})


def of_decoding(sample: Sample) -> Iterator[Finding]:
    for (kind, place), error in sample.undecodable.items():
        summary = f"an answer for {kind} has an unexpected shape at {place}"
        yield Finding(Check.DECODING, Outcome.FAILURE, summary, error)
    if not sample.undecodable:
        summary = f"every answer decodes, for {len(sample.read)} kinds"
        yield Finding(Check.DECODING, Outcome.OK, summary)


async def of_paging(github: Reader, traffic: Traffic) -> list[Finding]:
    """Holds each list against its stated total, and reads some short ones again in two pages."""
    lists = list(traffic.lists)
    counts = [(it, it.items, it.first.total) for it in lists if it.first.total is not None]
    long = [each for each in lists if len(each.pages) > 1]
    short = {each.noun: each for each in lists if len(each.pages) == 1 and each.items > 1}
    # Those that are wrapped in an object first, since GitHub is less sure to link their pages.
    paged = sorted(short.values(), key=lambda each: not each.first.within)[:LISTS_PAGED]
    for each in paged:
        expected = each.items
        counts.append((each, await _count_in_two_pages(github, each), expected))
    failures = {
        each.noun: Finding(
            Check.PAGING,
            Outcome.FAILURE,
            f"a list of {each.noun} gives {got:,} of its {expected:,} items",
            each.url,
        )
        for each, got, expected in counts
        if got < expected
    }
    if failures:
        return list(failures.values())
    if not (tried := len(long) + len(paged)):
        return [Finding(Check.PAGING, Outcome.UNKNOWN, "whether lists page: none is long enough")]
    return [Finding(Check.PAGING, Outcome.OK, f"lists page as expected, in {tried} tried")]


async def _count_in_two_pages(github: Reader, listing: Listing) -> int:
    try:
        target = github.cache.client.endpoint.path_of(listing.url)
        size = listing.items - 1
        return len(
            await github.get_all(target, object, within=listing.first.within, page_size=size)
        )
    except Refused:
        return 0  # Such as for a link that leads away from the API address.
