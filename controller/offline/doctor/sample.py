"""Reads a little of each kind as `import` would: in bulk, and then again through REST.

One full batch of repositories and one of teams is read in bulk, so that its response time is that
of a drift check. Only the few with most in them are gone through. What a plain `import` does
not read, such as a repository's labels, is read where a manifest declares it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec
from msgspec.json import encode

from controller.api.base import Named, ScopeRef
from controller.api.references import PROVIDER, RepositoryRef
from controller.github.bulk.batches import LARGEST_BATCH, SMALLEST_BATCH
from controller.github.bulk.prefetch import Bulk, PrefetchItem, PrefetchPlan, Subject
from controller.github.cache import keys
from controller.github.cache.view import ANY_AGE
from controller.github.errors import Refused, Undecodable
from controller.github.messages import CacheKey
from controller.github.reader import Reader
from controller.github.state import Scope
from controller.lifecycle.comparison import ParentGone, locate
from controller.lifecycle.discovery import Discovered, Why
from controller.lifecycle.kind import AnyKind
from controller.lifecycle.problems import Problem
from controller.lifecycle.watch.prefetch import SUBJECTS
from controller.offline.doctor.declared import Declared

# Of repositories, and of teams. In all but the first, only what GraphQL gives is read.
PARENTS = 2
# Of each kind in each scope.
RESOURCES = 2
# How many parents are looked at for a private one, where each look is a request.
CANDIDATES = 4


@dataclass
class Sample:
    """What the sample has shown. Kinds are given by name."""

    # A repository and an environment in it, if there are any, to try permissions on.
    scope: Scope
    # The names of all repositories and teams that GitHub lists, case-folded.
    listed: dict[Subject, frozenset[str]] = field(default_factory=dict)
    # The parts that no bulk read gave. A subject stands for the settings of such a parent.
    not_in_bulk: set[Bulk | Subject] = field(default_factory=set)
    # How many resources were read both ways.
    compared: int = 0
    # The kind and the field in which the two differ, and one resource where they do.
    disagreements: dict[tuple[str, str], str] = field(default_factory=dict)
    # The kind and the place in the answer, and the error.
    undecodable: dict[tuple[str, str], str] = field(default_factory=dict)
    read: set[str] = field(default_factory=set)


@dataclass
class _Search:
    """What a kind's `discover` is given. Nothing is written, so nothing is reported as left out."""

    github: Reader
    scope: Scope
    scope_ref: ScopeRef
    parent_name: str = "sample"
    thorough: bool = True
    wanted: frozenset[str] = frozenset()

    def wants(self, attribute: str) -> bool:
        return attribute in self.wanted

    def skip(self, why: Why, what: str) -> None:
        pass

    def reading(self, what: str) -> AbstractContextManager[None]:
        return suppress(Refused)

    def object_name(self, name: str) -> str:
        return name

    async def refer_to(self, repository_ids: Iterable[int]) -> tuple[RepositoryRef, ...]:
        return tuple(RepositoryRef(name=str(each)) for each in sorted(repository_ids))


class Sampler:
    def __init__(self, kinds: Iterable[AnyKind]) -> None:
        self._kinds = list(kinds)
        self._ahead: dict[Subject, list[PrefetchItem]] = {"repository": [], "team": []}
        self.prefetch = PrefetchPlan(lambda: self._ahead["repository"], lambda: self._ahead["team"])

    async def take(self, cached: Reader, fresh: Reader, declared: Sequence[Declared]) -> Sample:
        """With `declared` objects, only what they would read is sampled."""
        used = {each.kind for each in declared}
        self._kinds = [kind for kind in self._kinds if kind in used or not declared]
        self._declared = declared
        self._cached, self._fresh = cached, fresh
        self._sample = Sample(Scope(cached.organization))
        top = _Search(cached, self._sample.scope, ScopeRef())
        for kind in self._inside(PROVIDER):
            with self._reading(kind):
                found = list(await kind.discover.find(top))
                if kind.model.kind in SUBJECTS:
                    await self._parents(kind, found, top)
                elif found:
                    await found[0].spec(top)
        return self._sample

    def _inside(self, parent: str) -> list[AnyKind]:
        return [kind for kind in self._kinds if parent in kind.lives_in]

    @contextmanager
    def _reading(self, kind: AnyKind) -> Iterator[None]:
        name = kind.model.kind
        try:
            yield
            self._sample.read.add(name)
        except (Refused, ParentGone, Problem):
            pass  # The permissions are reported on their own.
        except Undecodable as error:
            self._sample.undecodable[name, error.field] = str(error)
        except (LookupError, TypeError, AttributeError) as error:
            # GraphQL's answers are taken apart by hand.
            self._sample.undecodable[name, "a bulk read"] = repr(error)

    async def _parents(self, kind: AnyKind, found: list[Discovered], top: _Search) -> None:
        subject, parts = SUBJECTS[kind.model.kind], self._parts(kind)
        self._sample.listed[subject] = frozenset(each.name.casefold() for each in found)
        names = {it.obj.spec.external_name.casefold() for it in self._declared if it.kind is kind}
        examples = self._examples(kind, found)
        # The declared ones first, and then the newest, which are the likeliest to be in use.
        batch = sorted(found, key=lambda it: (it.name.casefold() not in names, -it.id))
        batch = [*examples, *(it for it in batch if it not in examples)][:LARGEST_BATCH]
        self._ahead[subject] = [PrefetchItem(each.name, each.id, parts) for each in batch]
        for position, (parent, inside) in enumerate(await self._chosen(kind, batch, parts, top)):
            if position == 0 and inside.scope.repository:
                self._sample.scope = inside.scope
            await self._both_ways(kind, top, [parent], inside)
            await self._children(kind, inside, all_kinds=position == 0)
        for parent, wanted in examples.items():
            with self._reading(kind):
                inside = await _entered(kind, parent, top)
                await self._both_ways(kind, replace(top, wanted=wanted), [parent], inside)

    def _examples(self, kind: AnyKind, found: list[Discovered]) -> dict[Discovered, frozenset[str]]:
        """Where to read each extra that is declared: in the parent that says most about it."""
        by_name = {each.name.casefold(): each for each in found}
        specs = (each.obj.spec for each in self._declared if each.kind is kind)
        existing = [spec for spec in specs if spec.external_name.casefold() in by_name]
        wanted: dict[Discovered, frozenset[str]] = defaultdict(frozenset)
        for attribute in (each.attribute for each in kind.discover.extras):
            if declaring := [spec for spec in existing if getattr(spec, attribute)]:
                best = max(declaring, key=lambda it: len(encode(getattr(it, attribute))))
                wanted[by_name[best.external_name.casefold()]] |= {attribute}
        return wanted

    def _parts(self, parent: AnyKind) -> frozenset[Bulk]:
        """What bulk reads would fetch of such a parent, for itself and for what lives in it."""
        return frozenset(
            read.bulk
            for kind in (parent, *self._inside(parent.model.kind))
            for read in kind.reads
            if read.bulk and not read.owner
            if (read.core and not self._declared)
            or any(read.when(each.obj) for each in self._declared if each.kind is kind)
        )

    async def _chosen(
        self, kind: AnyKind, batch: list[Discovered], parts: frozenset[Bulk], top: _Search
    ) -> list[tuple[Discovered, _Search]]:
        """Makes the bulk read, and picks the parents that can show most."""
        if not batch:
            return []
        first = (await _entered(kind, batch[0], top)).scope
        for part in parts:
            await self._cached.prefetch(part, first.repository or first.in_team)
        given = {it.id: {part for part in parts if self._in_bulk(part.key(it.id))} for it in batch}
        settled = [it for it in batch if first.team or self._in_bulk(keys.repository(it.id))]
        if len(batch) >= SMALLEST_BATCH:
            self._sample.not_in_bulk |= parts.difference(*given.values())
            self._sample.not_in_bulk |= set() if settled else {SUBJECTS[kind.model.kind]}
        entered = [(it, await _entered(kind, it, top)) for it in settled or batch[:CANDIDATES]]

        def rank(candidate: tuple[Discovered, _Search]) -> tuple[bool, int]:
            number, repository = candidate[0].id, candidate[1].scope.repository
            # A public one shows much without any permission, and an archived one hides settings.
            telling = bool(repository and repository.private and not repository.archived)
            return telling, sum(bool(self._in_bulk(it.key(number)).value) for it in given[number])

        return sorted(entered, key=rank, reverse=True)[:PARENTS]

    def _in_bulk(self, key: CacheKey) -> Any:
        """The entry, if a bulk read has given it."""
        held = self._cached.cache.snapshots.since(key, ANY_AGE)
        return held if held and held.approximate else None

    async def _children(self, parent: AnyKind, search: _Search, *, all_kinds: bool) -> None:
        for kind in self._inside(parent.model.kind):
            in_bulk = any(read.bulk and not read.owner for read in kind.reads)
            if not (in_bulk or all_kinds):
                continue
            with self._reading(kind):
                found = list(await kind.discover.find(search))
                await self._both_ways(kind, search, found, search, described=all_kinds)
                if found and kind.parent and all_kinds:
                    inside = await _entered(kind, found[0], search)
                    self._sample.scope = inside.scope
                    await self._children(kind, inside, all_kinds=True)

    async def _both_ways(
        self,
        kind: AnyKind,
        search: _Search,
        found: Sequence[Discovered],
        where: _Search,
        *,
        described: bool = True,
    ) -> None:
        """Reads some of what was `found`. If that came from a bulk read, compares it with REST."""
        chosen = found[:RESOURCES] if described else ()
        is_parent, owner = kind.model.kind in SUBJECTS, where.scope.ids[0]
        entries = [read.bulk.key(owner) for read in kind.reads if read.bulk and not read.owner]
        from_bulk = any(map(self._in_bulk, (*entries, *[keys.repository(owner)] * is_parent)))
        specs = [await each.spec(search) for each in chosen]
        if not from_bulk:
            return
        exact = replace(search, github=self._fresh)
        again = {it.name: it for it in (found if is_parent else await kind.discover.find(exact))}
        self._sample.compared += len(again)
        if again.keys() != {each.name for each in found}:
            self._sample.disagreements[kind.model.kind, "which there are"] = where.scope.label
        for each, spec in zip(chosen, specs, strict=True):
            other = await again[each.name].spec(exact) if each.name in again else None
            for name in _differences(msgspec.to_builtins(spec), msgspec.to_builtins(other)):
                self._sample.disagreements[kind.model.kind, name] = each.label


async def _entered(kind: AnyKind, parent: Discovered, around: _Search) -> _Search:
    scope_ref = around.scope_ref.inside(kind.model.kind, Named(parent.id, parent.name))
    scope = await locate(around.scope.organization, scope_ref, around.github)
    return replace(around, scope=scope, scope_ref=scope_ref)


def _differences(one: Any, other: Any) -> list[str]:
    """The fields of two specs that differ. What either source leaves unsaid is no difference."""
    both = (name for name in one or {} if name in (other or {}))
    return [name for name in both if not _agree(one[name], other[name])]


def _agree(one: Any, other: Any) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return not _differences(one, other)
    return one is None or other is None or bool(one == other)
