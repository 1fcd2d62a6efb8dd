"""Follows the objects that lists and policies yield or govern, for the status of those.

It also knows when too many repositories have refused a policy for its roll-out to go on.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import NamedTuple

from controller.api.base import AnyObject
from controller.api.policy import DEFAULT_MAX_FAILURES
from controller.api.provenance import HAND_WRITTEN, Need
from controller.api.reasons import Reason
from controller.api.references import POLICY, Ref
from controller.kube.errors import KubeError
from controller.lifecycle.decide.progress import has_accepted, has_refused, may_have_refused
from controller.lifecycle.expansion.view import Expansion

# A status that counts objects follows them this far behind, or further where the count takes long.
COUNT_DELAY = 1.0
COUNT_DELAY_PER_OBJECT = 0.0005


class Refusal(NamedTuple):
    """Why the API server would not take a generated object."""

    ref: Ref
    error: KubeError


class _Witnesses:
    """Counts the objects of which a test holds, by policy and by repository."""

    def __init__(self, test: Callable[[AnyObject], bool]) -> None:
        self._test = test
        self._counts: dict[Ref, Counter[str]] = {}

    def of(self, governor: Ref) -> Collection[str]:
        return self._counts.get(governor, ())

    def follow(self, old: AnyObject | None, new: AnyObject | None) -> None:
        for obj, step in ((new, 1), (old, -1)):
            if obj and obj.provenance.subject and self._test(obj):
                for governor in obj.provenance.governors:
                    self._add(governor, obj.provenance.subject, step)

    def _add(self, governor: Ref, subject: str, step: int) -> None:
        counts = self._counts.setdefault(governor, Counter())
        counts[subject] += step
        if not counts[subject]:
            del counts[subject]
        if not counts:
            del self._counts[governor]


class Offspring:
    def __init__(
        self,
        expansion: Expansion,
        wake: Callable[[Ref, float], None],
        refresh: Callable[[Ref], None],
    ) -> None:
        self._cache, self._policies = expansion.cache, expansion.policies
        self._wake, self._refresh = wake, refresh
        self._governed: dict[Ref, set[Ref]] = defaultdict(set)
        self._refusing = _Witnesses(lambda obj: obj.provenance.trusted and has_refused(obj))
        # What an owner has asked for must halt nobody else, so these count only until a stand-in
        # has had the policies' values accepted.
        self._suspected = _Witnesses(may_have_refused)
        self._accepting = _Witnesses(has_accepted)
        self._refusals: dict[Ref, dict[Ref, KubeError]] = defaultdict(dict)
        for kind, store in self._cache.stores.items():
            store.subscribe(partial(self._on_object, kind))

    def of(self, governor: Ref) -> Iterator[tuple[Ref, AnyObject]]:
        refs = self._governed.get(governor, ())
        return ((ref, obj) for ref in refs if (obj := self._cache.get(ref)))

    def refusal(self, governor: Ref) -> Refusal | None:
        refusals = self._refusals.get(governor)
        return Refusal(first := min(refusals), refusals[first]) if refusals else None

    def is_refused(self, ref: Ref, obj: AnyObject) -> bool:
        return any(ref in self._refusals.get(each, ()) for each in obj.provenance.governors)

    def note_refusal(self, ref: Ref, obj: AnyObject, error: KubeError) -> None:
        current = self._cache.get(ref)
        if current and current.provenance.need is obj.provenance.need:
            for governor in current.provenance.governors:
                if governor not in self._refusals:
                    self._refresh(governor)
                self._refusals[governor][ref] = error.with_traceback(None)

    def is_halted(self, governor: Ref) -> bool:
        policy = self._policies.in_force.get(governor.key.name) if governor.kind == POLICY else None
        most = policy and (policy.spec.max_failures or DEFAULT_MAX_FAILURES)
        suspected = (it for it in self._suspected.of(governor) if self.suspects(governor, it))
        return bool(most and len({*self._refusing.of(governor), *suspected}) >= most)

    def suspects(self, governor: Ref, subject: str) -> bool:
        """Whether a repository counts as refusing only until its stand-in has been tried."""
        suspected = subject in self._suspected.of(governor)
        return suspected and subject not in self._accepting.of(governor)

    def resume(self, governor: Ref) -> None:
        """Wakes whatever still waits for a halt that is over."""
        for ref, obj in self.of(governor):
            if obj.status.reason == Reason.ROLLOUT_HALTED:
                self._wake(ref, 0)

    def _on_object(self, kind: str, old: AnyObject | None, new: AnyObject | None) -> None:
        before, after = (each.provenance if each else HAND_WRITTEN for each in (old, new))
        if before is HAND_WRITTEN and after is HAND_WRITTEN:
            return
        ref = Ref(kind, next(each.metadata.key for each in (new, old) if each))
        for witnesses in (self._refusing, self._suspected, self._accepting):
            witnesses.follow(old, new)
        for governor in before.governors:
            self._governed[governor].discard(ref)
            if after.need is not before.need or after.need is Need.NOTHING or not new:
                self._forget_refusal(governor, ref)
        for governor in after.governors:
            self._governed[governor].add(ref)
        for governor in before.governors | after.governors:
            self._tidy(governor)
            counted = len(self._governed.get(governor, ()))
            self._wake(governor, max(COUNT_DELAY, counted * COUNT_DELAY_PER_OBJECT))

    def _forget_refusal(self, governor: Ref, ref: Ref) -> None:
        refusals = self._refusals.get(governor)
        if refusals and refusals.pop(ref, None) and not refusals:
            del self._refusals[governor]
            self._refresh(governor)

    def _tidy(self, governor: Ref) -> None:
        if not self._governed[governor]:
            del self._governed[governor]
