"""Walks an organisation from the outside in, and asks each kind what it has in each scope.

Each repository and each team is a file, with all that is in it. A file's reading starts afresh if
it meets a rate limit.
"""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial

from controller.api.base import Named, ScopeRef
from controller.api.references import PROVIDER, REPOSITORY, RepositoryRef
from controller.clock import now
from controller.github.bulk.prefetch import PrefetchItem, PrefetchPlan, Subject
from controller.github.cache.view import Consistency
from controller.github.priority import RequestPriority
from controller.github.reader import Reader
from controller.github.state import Scope
from controller.lifecycle.comparison import ParentGone, locate
from controller.lifecycle.discovery import MOST_SEARCHED_THOROUGHLY, Discovered, Why
from controller.lifecycle.kind import AnyKind
from controller.lifecycle.problems import Stalled
from controller.lifecycle.watch.prefetch import SUBJECTS
from controller.offline.access import Access, for_each
from controller.offline.importing import unmanaged
from controller.offline.importing.findings import Findings, Request
from controller.offline.importing.names import file_name, object_name

# Enough to keep up with the pace of reads. GitHub asks for few requests at a time.
WORKERS = 4


@dataclass
class _Search:
    """What a kind's `discover` is given: one scope, and the file that its findings go in."""

    survey: "Survey"
    found: Findings
    github: Reader
    scope: Scope
    parent_name: str
    thorough: bool = True
    scope_ref: ScopeRef = ScopeRef()  # noqa: RUF009 (it is frozen)

    def wants(self, attribute: str) -> bool:
        return self.found.request.everything

    def skip(self, why: Why, what: str) -> None:
        self.found.skip(why, what)

    def reading(self, what: str) -> AbstractContextManager[None]:
        return self.found.reading(what)

    def object_name(self, name: str) -> str:
        return object_name(*self.scope.names, name)

    async def refer_to(self, repository_ids: Iterable[int]) -> tuple[RepositoryRef, ...]:
        return await self.survey.refer_to(frozenset(repository_ids))


class Survey:
    def __init__(
        self, kinds: Sequence[AnyKind], access: Access, organization: str, request: Request
    ) -> None:
        self._kinds = {kind.model.kind: kind for kind in kinds}
        self._access = access
        self._request = request
        self._ahead: dict[Subject, list[PrefetchItem]] = {"repository": [], "team": []}
        prefetch = PrefetchPlan(lambda: self._ahead["repository"], lambda: self._ahead["team"])
        client = access.connect(organization, lambda: prefetch)
        self._verify = client.verify
        self._github = client.reader(RequestPriority(), Consistency.CACHED, now())
        self._organization = organization
        # By the path of the file. What concerns no file is under the empty path.
        self._found = {"": Findings(request)}
        self._parents: dict[str, list[Discovered]] = {}

    async def read(self) -> dict[str, Findings]:
        """Returns the content of each file, by its path."""
        access = self._access
        access.begin(f"Listing {self._organization}")
        await access.patiently(self._verify)
        for name in sorted(self._request.mentioned):
            await access.patiently(partial(self._mention, self._kinds[name]))
        if self._request.lists_the_rest:
            await access.patiently(partial(unmanaged.report, self._search(self._found[""])))
        # Parents first, since the others may refer to repositories.
        for kind in sorted(self._needed_in(PROVIDER), key=lambda kind: not kind.parent):
            if kind.parent:
                await self._read_folder(kind)
            else:
                found = await access.patiently(partial(self._read_file, kind))
                self._file(kind.discover.path).take(found)
        if self._request.compact:
            await access.patiently(self._join_holders)
        return self._found

    async def refer_to(self, ids: frozenset[int]) -> tuple[RepositoryRef, ...]:
        """References to all of these repositories, or to none. Adds any stand-in that they need."""
        kind = self._kinds[REPOSITORY]
        chosen = [each for each in await self._list_parents(kind) if each.id in ids]
        if len(chosen) < len(ids):
            return ()
        for each in chosen:
            if each.stand_in and not (found := self._file(_path(kind, each))).manifests:
                spec = self._request.pinned(each.stand_in, each.id)
                found.add_stand_in(kind.model, object_name(each.name), spec, 0)
        return tuple(RepositoryRef(name=n) for n in sorted(object_name(it.name) for it in chosen))

    def _file(self, path: str) -> Findings:
        return self._found.setdefault(path, Findings(self._request))

    def _search(self, found: Findings) -> _Search:
        return _Search(self, found, self._github, Scope(self._organization), self._request.provider)

    def _needed_in(self, parent: str) -> list[AnyKind]:
        """The kinds to search a scope for: those asked for, and the parents that they live in."""
        return [
            kind
            for name, kind in self._kinds.items()
            if parent in kind.lives_in and (name in self._request.kinds or self._needed_in(name))
        ]

    async def _mention(self, kind: AnyKind) -> None:
        if kind.discover.named_when_left:
            for each in await _discovered(kind, self._search(self._found[""])):
                self._found[""].skip(Why.NOT_ASKED_FOR, each.label)

    async def _read_file(self, kind: AnyKind) -> Findings:
        search = self._search(Findings(self._request))
        await self._add_each(kind, search)
        return search.found

    async def _join_holders(self) -> None:
        """Moves objects that have a file of their own to the file of the holder of their lists."""
        for kind in self._needed_in(PROVIDER):
            if (listing := kind.discover.listing) and self._file(kind.discover.path).manifests:
                found = await self._file_with(self._kinds[listing.holder])
                if found.manifests:
                    found.take(self._found.pop(kind.discover.path))

    async def _file_with(self, kind: AnyKind) -> Findings:
        """The file of a kind, with a stand-in if nothing else is in it."""
        found = self._file(kind.discover.path)
        if not found.manifests:
            for each in await _discovered(kind, self._search(found)):
                if each.stand_in:
                    found.add_stand_in(kind.model, object_name(each.name), each.stand_in, 0)
        return found

    async def _list_parents(self, kind: AnyKind) -> list[Discovered]:
        """The organisation's repositories or teams, without those that the globs leave out."""
        if kind.model.kind not in self._parents:
            listed = await _discovered(kind, self._search(self._found[""]))
            self._parents[kind.model.kind] = list(filter(self._matches, listed))
        return self._parents[kind.model.kind]

    def _matches(self, parent: Discovered) -> bool:
        name = parent.stand_in and parent.stand_in.repository_name
        return not name or self._request.matches(name)

    async def _read_folder(self, kind: AnyKind) -> None:
        parents = await self._access.patiently(partial(self._list_parents, kind))
        self._read_ahead(kind, parents)

        async def read(index: int) -> Findings:
            search = self._search(Findings(self._request))
            search.thorough = len(parents) <= MOST_SEARCHED_THOROUGHLY
            await self._add(kind, parents[index], search)
            return search.found

        if parents:
            self._access.begin(f"Reading {kind.discover.noun}", len(parents))
        read_by_index = await for_each(self._access, range(len(parents)), read, workers=WORKERS)
        for index, found in read_by_index.items():
            self._file(_path(kind, parents[index])).take(found)

    def _read_ahead(self, kind: AnyKind, parents: Iterable[Discovered]) -> None:
        """Tells the bulk reads which parts of these repositories or teams are going to be read."""
        name = kind.model.kind
        readers = [*([kind] if name in self._request.kinds else ()), *self._needed_in(name)]
        reads = (read for each in readers for read in each.reads if not read.owner)
        everything = self._request.everything
        parts = frozenset(read.bulk for read in reads if read.bulk and (read.core or everything))
        self._ahead[SUBJECTS[name]] += (PrefetchItem(it.name, it.id, parts) for it in parents)

    async def _add(self, kind: AnyKind, resource: Discovered, search: _Search) -> None:
        """Adds one resource to the file, and then all that is in it."""
        found, name = search.found, search.object_name(resource.name)
        wanted, position = kind.model.kind in self._request.kinds, len(found.manifests)
        with found.reading(resource.label):
            inside = await _enter(kind, resource, search) if kind.parent else None
            if kind.parent and inside is None:
                return
            if wanted:
                spec = await resource.spec(search)
                spec = spec and self._request.pinned(spec, resource.id)
                if not (spec and found.add(kind.model, name, spec, resource.label)):
                    return
            if inside:
                await self._add_children(kind, inside)
        if not wanted and resource.stand_in and len(found.manifests) > position:
            stand_in = self._request.pinned(resource.stand_in, resource.id)
            found.add_stand_in(kind.model, name, stand_in, position)

    async def _add_children(self, parent: AnyKind, inside: _Search) -> None:
        # Parents last, so that each is directly followed by its own children.
        for kind in sorted(self._needed_in(parent.model.kind), key=lambda kind: bool(kind.parent)):
            await self._add_each(kind, inside)

    async def _add_each(self, kind: AnyKind, search: _Search) -> None:
        listing = kind.discover.listing if self._request.compact else None
        with search.found.listing(kind.model.kind):
            if listing and listing.report_unseen:
                await listing.report_unseen(search)
            for each in await _discovered(kind, search):
                await self._add(kind, each, search)


async def _discovered(kind: AnyKind, search: _Search) -> list[Discovered]:
    with search.reading(f"{kind.discover.noun} of {search.scope.label}"):
        return list(await kind.discover.find(search))
    return []


async def _enter(kind: AnyKind, parent: Discovered, around: _Search) -> _Search | None:
    """The search inside a parent. `None` if that was deleted or transferred since it was listed."""
    scope_ref = around.scope_ref.inside(kind.model.kind, Named(parent.id, parent.name))
    try:
        scope = await locate(around.scope.organization, scope_ref, around.github)
    except (ParentGone, Stalled):
        return None
    name = around.object_name(parent.name)
    return replace(around, scope=scope, scope_ref=scope_ref, parent_name=name)


def _path(kind: AnyKind, parent: Discovered) -> str:
    return f"{kind.discover.path}/{file_name(parent.name)}"
