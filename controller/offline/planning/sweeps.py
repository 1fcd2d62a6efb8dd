"""Plans what `spec.undeclared` would report and remove, once the rest of the change is made.

It surveys as the operator does, against the objects that stay. The base stands in for the stored
status, and says which collections are armed.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Set
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from msgspec import structs

from controller.api.base import Managed
from controller.api.references import PROVIDER, REPOSITORY, Ref
from controller.api.removals import Ledger
from controller.api.undeclared import Rules, rules_of
from controller.github.errors import Refused
from controller.github.state import Scope, is_planned
from controller.lifecycle.change import Danger, Risk, Verb
from controller.lifecycle.comparison import ParentGone, locate
from controller.lifecycle.decide.location import ParentChain, parent_chain
from controller.lifecycle.inventory import Thing
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.problems import Problem
from controller.lifecycle.undeclared.admission import denial, not_admitted
from controller.lifecycle.undeclared.declarations import Claim, Declarations, PastDeclarations
from controller.lifecycle.undeclared.entries import arming, merged
from controller.lifecycle.undeclared.listings import Listing, inner_scope, scope_kind, watched
from controller.lifecycle.undeclared.survey import Surveyed, survey, why_not_removed
from controller.offline.claims import NotedClaims
from controller.offline.planning.entries import Asked, Entry, Found, Mode, Outcome, Step, described
from controller.offline.planning.holds import Holds
from controller.offline.planning.session import Session

STEP = "Looking for what nobody declared"
WITHOUT_BASE = (
    "whether pruning needs approval: it does not where the collection is set to Remove already, "
    "which only --base shows"
)
DENIED = "pruning also needs approval for what is declared by an object that spec.access now denies"

_RISKS = {
    Outcome.PRUNE: Risk(Danger.REMOVAL, "no object declares it"),
    Outcome.APPROVE: Risk(Danger.REMOVAL, "once approved, as it was there before Remove"),
}


class _Watch(NamedTuple):
    """One object's `undeclared`, at its place in GitHub."""

    rules: Rules
    chain: ParentChain
    scope: Scope
    listings: list[Listing]
    denied: list[Listing]
    # Why `Remove` only reports here.
    why_not: str

    def removes(self, collection: str) -> bool:
        return self.rules.removes(collection) and not self.why_not

    @property
    def armings(self) -> dict[str, Hashable]:
        """What has to stay the same for each collection that removes to stay armed."""
        place = self.chain.provider.spec.home, self.scope.ids
        names = (each.collection for each in self.listings if self.removes(each.collection))
        return {name: (place, arming(self.rules, name, Ledger())) for name in names}


class Sweeps:
    def __init__(
        self,
        session: Session,
        before: ObjectCache,
        after: ObjectCache,
        holds: Holds,
        *,
        has_base: bool,
    ) -> None:
        self._session = session
        self._before = before
        self._after = after
        self._holds = holds
        self._has_base = has_base
        self._armings: dict[Ref, dict[str, Hashable]] = {}
        self._compared: set[Ref] = set()

    async def recall(self) -> None:
        """Notes what the base has armed. It has to come before any change is predicted."""

        async def armings(ref: Ref, obj: Managed) -> dict[str, Hashable]:
            try:
                return (await self._watch(self._before, ref, obj)).armings
            except (Problem, Refused, ParentGone):
                return {}

        refs = [ref for ref, obj in self._before if rules_of(obj.spec) and obj.status.has_identity]
        self._armings = await self._session.visit(STEP, self._before, refs, armings)

    def note_compared(self, ref: Ref) -> None:
        """The operator sweeps only for an object that gets as far as its comparison."""
        self._compared.add(ref)

    async def swept(
        self, entries: Mapping[Ref, Entry], removed: Mapping[Ref, Entry], *, organization: bool
    ) -> dict[Ref, Entry]:
        """The entries of those that watch the organisation, or else of those that watch a part."""
        leaving = {it.ref for it in (*entries.values(), *removed.values()) if _takes_its_own(it)}

        async def sweep(ref: Ref, obj: Managed) -> Entry:
            entry = replace(entries[ref], undeclared=())
            if ref not in self._compared or entry.mode is Mode.SUSPENDED:
                return entry
            try:
                return await self._sweep(entry, obj, leaving) if obj.status.has_identity else entry
            except (Problem, Refused, ParentGone) as error:
                doubt = f"what is undeclared: {error}"
                return replace(entry, unknowns=(*entry.unknowns, doubt))

        kinds = self._session.kinds
        watching = (ref for ref, obj in self._after if rules_of(obj.spec))
        refs = [it for it in watching if (scope_kind(kinds[it.kind]) == PROVIDER) is organization]
        return await self._session.visit(STEP, self._after, refs, sweep)

    async def _watch(self, cache: ObjectCache, ref: Ref, obj: Managed) -> _Watch:
        kinds, rules, chain = self._session.kinds, rules_of(obj.spec), parent_chain(cache, obj)
        assert rules
        github = self._session.reader(chain.provider)
        organization = chain.provider.spec.organization
        scope = await locate(organization, inner_scope(kinds[ref.kind], obj), github)
        listings = watched(kinds, ref.kind, obj)
        denied = not_admitted(listings, obj, chain)
        why_not = why_not_removed(self._once_applied(scope), observing=chain.observes(obj))
        admitted = [each for each in listings if each not in denied]
        return _Watch(rules, chain, scope, admitted, denied, why_not)

    def _once_applied(self, scope: Scope) -> Scope:
        if scope.repository and self._holds.is_frozen(REPOSITORY, scope.repository.id):
            return scope._replace(repository=structs.replace(scope.repository, archived=True))
        return scope

    async def _sweep(self, entry: Entry, obj: Managed, leaving: Set[Ref]) -> Entry:
        watch = await self._watch(self._after, entry.ref, obj)
        if watch.denied and not entry.error:
            entry = replace(entry, error=described(denial(watch.denied, watch.chain)))
        if is_planned(watch.scope):
            return entry
        earlier = self._armings.get(entry.ref, {})
        unarmed = [name for name, held in watch.armings.items() if earlier.get(name) != held]
        found: list[Found] = []
        unknowns: list[str] = []
        past = PastDeclarations(self._after, watch.chain.provider.spec.home, watch.scope)
        for listing in watch.listings:
            claims = _Claims(self._before, self._after, leaving, watch)
            github = self._session.reader(watch.chain.provider)
            surveyed = await survey(listing, watch.scope, github, claims, watch.rules)
            armed = listing.collection not in unarmed
            found += _found(surveyed, watch, partial(past.claim, listing), armed=armed)
            unknowns += _unknowns(surveyed, watch, claims)
        if not self._has_base and any(each.outcome is Outcome.APPROVE for each in found):
            unknowns.append(WITHOUT_BASE)
        notes = [*map(_switching_on, unarmed)] if self._has_base else []
        if any(it.outcome is Outcome.APPROVE and it.collection not in unarmed for it in found):
            notes.append(DENIED)
        going = [each for each in found if each.outcome is not Outcome.REPORT]
        return replace(
            entry,
            steps=(*entry.steps, *(_step(each) for each in going)),
            unknowns=(*entry.unknowns, *unknowns),
            policy_notes=(*entry.policy_notes, *notes),
            undeclared=tuple(found),
            prunings=tuple(_asked(each, watch) for each in going),
        )


class _Claims:
    """Those of the objects that stay, and of those that take their own resource with them."""

    def __init__(
        self, before: ObjectCache, after: ObjectCache, leaving: Set[Ref], watch: _Watch
    ) -> None:
        home = watch.chain.provider.spec.home
        self._staying = NotedClaims(after, home, watch.scope)
        self._leaving = Declarations(before, home, watch.scope, lambda ref, _: ref in leaving)
        # What may turn out to be undeclared, and the object that this depends on.
        self._unsure: list[tuple[Thing, Ref]] = []

    def __call__(self, listing: Listing, thing: Thing) -> Claim | None:
        claim = self._staying(listing, thing)
        if claim and not claim.keeps:
            return claim
        going = self._leaving.claim(listing, thing)
        if going is None or going.keeps or going.ref.kind != listing.kind:
            return claim
        if not listing.inventory.own:
            # An outsider goes with their last grant, and may have one that nobody declared.
            self._unsure.append((thing, going.ref))
        return going

    def doubts(self) -> Iterator[tuple[Thing, str]]:
        for claim, things in self._staying.guessed.items():
            yield from (
                (each, f"it depends on the value that {claim.ref} reads") for each in things
            )
        for thing, ref in self._unsure:
            yield thing, f"it depends on what is left once {ref} is removed"


def _takes_its_own(entry: Entry) -> bool:
    """Whether a deletion policy removes the resource, or waits to. Archiving leaves it there."""
    only_edits = entry.steps and all(step.verb is Verb.UPDATE for step in entry.steps)
    return entry.removal is not None and not only_edits


def _found(
    surveyed: Surveyed, watch: _Watch, was_declared: Callable[[Thing], object], *, armed: bool
) -> Iterator[Found]:
    collection, findings = surveyed.listing.collection, surveyed.reported
    prunings = merged(collection, (), findings, armed=armed, was_declared=was_declared)
    why_not = watch.why_not or (surveyed.gap and "its list cannot be read whole")
    for (thing, spared), (pruning, _) in zip(findings, prunings, strict=True):
        outcome, kept = Outcome.REPORT, ""
        if watch.rules.removes(collection):
            kept = spared.why if spared else why_not
            if pruning.counts and not why_not:
                outcome = Outcome.APPROVE if pruning.needs_approval else Outcome.PRUNE
        subject = _subject(surveyed.listing, thing, watch)
        yield Found(collection, thing.name, subject, thing.invited, outcome, kept)


def _unknowns(surveyed: Surveyed, watch: _Watch, claims: _Claims) -> Iterator[str]:
    listing = surveyed.listing
    if surveyed.gap:
        # The operator's credential may see more than the plan's.
        yield f"what is undeclared in {listing.collection}: {surveyed.gap}"
    if watch.removes(listing.collection):
        for thing, why in claims.doubts():
            yield f"whether the {_subject(listing, thing, watch)} is pruned: {why}"


def _subject(listing: Listing, thing: Thing, watch: _Watch) -> str:
    noun = f"invited {listing.inventory.noun}" if thing.invited else listing.inventory.noun
    return f"{noun} {thing.name} of {watch.scope.label}"


def _step(found: Found) -> Step:
    return Step(Verb.DELETE, f"undeclared {found.subject}", risks=(_RISKS[found.outcome],))


def _asked(found: Found, watch: _Watch) -> Asked:
    needs_approval = found.outcome is Outcome.APPROVE
    return Asked(
        watch.chain.provider,
        is_repository=False,
        needs_approval=needs_approval,
        always_limited=True,
    )


def _switching_on(collection: str) -> str:
    return (
        f"undeclared.{collection} begins to remove, or does under other exceptions: what is there "
        "now needs approval, and what turns up later does not"
    )
