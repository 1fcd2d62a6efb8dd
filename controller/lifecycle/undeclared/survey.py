"""Reads one collection of one scope, and picks out what no object declares."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from controller.api.references import RepositoryRef
from controller.api.undeclared import Rules
from controller.github.errors import Refused
from controller.github.reader import Reader
from controller.github.state import Scope
from controller.lifecycle.discovery import Why
from controller.lifecycle.inventory import Spared, Thing
from controller.lifecycle.undeclared.declarations import Claim
from controller.lifecycle.undeclared.listings import Listing

# What an import leaves out for these causes may be missing from the list.
_GAPS = (Why.UNREADABLE, Why.HIDDEN_MEMBER)

Claims = Callable[[Listing, Thing], Claim | None]


class Finding(NamedTuple):
    thing: Thing
    # Set if `Remove` leaves it.
    spared: Spared | None = None

    @property
    def reported(self) -> bool:
        return self.spared is None or self.spared.reported


class Surveyed(NamedTuple):
    listing: Listing
    # By name. Some are not `reported`.
    findings: tuple[Finding, ...] = ()
    # Why the list may not be whole. Nothing is removed from such a list.
    gap: str = ""
    # The names in it that `except` leaves alone, or the kind does at first sight.
    excepted: frozenset[str] = frozenset()

    @property
    def reported(self) -> list[Finding]:
        return [each for each in self.findings if each.reported]


@dataclass
class ListingSearch:
    """A search that only lists. No spec is asked for, so nothing here needs a name."""

    github: Reader
    scope: Scope
    gaps: list[str] = field(default_factory=list)
    parent_name: str = ""
    thorough: bool = True

    def wants(self, attribute: str) -> bool:
        return False

    def skip(self, why: Why, what: str) -> None:
        if why is Why.HIDDEN_MEMBER:
            what = "without GraphQL, a child team's members cannot be told from the team's own"
        if why in _GAPS:
            self.gaps.append(what)

    @contextmanager
    def reading(self, what: str) -> Iterator[None]:
        try:
            yield
        except Refused as refusal:
            self.gaps.append(f"{what}: {refusal}" if what else str(refusal))

    def object_name(self, name: str) -> str:
        return name

    async def refer_to(self, repository_ids: Iterable[int]) -> tuple[RepositoryRef, ...]:
        return ()


async def survey(
    listing: Listing,
    scope: Scope,
    github: Reader,
    claims: Claims,
    rules: Rules | None = None,
) -> Surveyed:
    """A refusal by GitHub is a gap in the result. Any other failure is raised."""
    search, findings = ListingSearch(github, scope), []
    excepted: frozenset[str] = frozenset()
    with search.reading(""):
        found = list(await listing.inventory.find(search))
        names = (each.name for each in found)
        excepted = frozenset(it for it in names if rules and rules.excepts(listing.collection, it))
        listed = [each for each in found if each.name not in excepted]
        excepted |= {each.name for each in listed if isinstance(each.spared, Spared)}
        left = [it for each in listed if (it := await _unclaimed(listing, each, github, claims))]
        going = frozenset(thing.id for thing, claim in left if claim is None)
        for thing, claim in left:
            spared = await _spared(thing, claim, github, going)
            if not (spared and spared.for_good and not spared.reported):
                findings.append(Finding(thing, spared))
    findings.sort(key=lambda each: (each.thing.name.casefold(), each.thing.key, each.thing.id))
    return Surveyed(listing, tuple(findings), "; ".join(dict.fromkeys(search.gaps)), excepted)


def why_not_removed(scope: Scope, *, observing: bool) -> str:
    """Why `Remove` only reports in this scope. Empty if it does remove."""
    if scope.repository and scope.repository.archived:
        return "the repository is archived"
    return "it is only observed" if observing else ""


async def _unclaimed(
    listing: Listing, thing: Thing, github: Reader, claims: Claims
) -> tuple[Thing, Claim | None] | None:
    """`None` if the thing is declared. Otherwise the thing, and any object that keeps it."""
    claim = claims(listing, thing)
    if claim and not claim.keeps:
        return (thing, claim) if claim.guessed else None
    if thing.identify:
        return await _unclaimed(listing, await thing.identify(github), github, claims)
    return thing, claim


async def _spared(
    thing: Thing, claim: Claim | None, github: Reader, going: frozenset[int]
) -> Spared | None:
    if claim and claim.guessed:
        # No finding, but remembered: it must not count as new if the guess turns out wrong.
        return Spared(f"{claim.ref} may declare it", reported=False)
    own = thing.spared
    if not (own is None or isinstance(own, Spared)):
        own = await own(github, going)
    return own or (claim and Spared(claim.keeps))
