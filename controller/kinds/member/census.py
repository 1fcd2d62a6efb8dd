"""Who has an open invitation to which repository, in the whole organisation.

GitHub has no such list, so each repository takes a request. All leavers share what has been read,
and the operator reads a slice at a time, so that no reconcile holds a worker for long.
"""

import asyncio
import heapq
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import NamedTuple

from cachetools import LRUCache

from controller.clock import now
from controller.github.cache.view import ANY_AGE, Consistency
from controller.github.errors import Moved, NotFound, Refused
from controller.github.reader import Reader
from controller.github.state import Repository, User
from controller.kinds.shared.collaborators.remote import INVITATIONS, RepositoryInvitation

# How many repositories one reconcile reads, and how many of them at once.
SLICE = 50
AT_ONCE = 5
MAX_SEARCHES = 10_000


class _Entry(NamedTuple):
    name: str
    read_at: float = ANY_AGE
    invitees: frozenset[int] = frozenset()
    # GitHub's answer, if it has refused the list.
    refusal: str = ""


class Census:
    """One organisation's. It has an entry for each repository that the credential sees."""

    def __init__(self) -> None:
        self._entries: dict[int, _Entry] = {}
        self._listed_at = self._turned_at = ANY_AGE
        self._searches: LRUCache[Hashable, float] = LRUCache(MAX_SEARCHES)
        self._reading = asyncio.Lock()
        self.sees_all = True

    @property
    def busy(self) -> bool:
        return self._reading.locked()

    @property
    def refusals(self) -> dict[str, str]:
        """By the repository's name."""
        return {each.name: each.refusal for each in self._entries.values() if each.refusal}

    def __len__(self) -> int:
        return len(self._entries)

    def begin(self, search: Hashable, moment: float) -> float:
        """When a search began, which is at `moment` if it is new."""
        return self._searches.setdefault(search, moment)

    def covers(self, since: float) -> bool:
        """Whether every repository has been read since then."""
        return self._listed_at >= since and not self._stalest(since, 1)

    def inviting(self, user: User) -> dict[int, float]:
        """By its ID, each repository that had an invitation for the user, and when it was read."""
        return {key: it.read_at for key, it in self._entries.items() if user.id in it.invitees}

    async def search(self, github: Reader, since: float) -> None:
        """Reads one slice of what is older than `since`.

        The repositories are listed last, so that searches which overlap share that too.
        """
        async with self._reading:
            if self._listed_at < since and len(self._stalest(since, SLICE)) < SLICE:
                await self._list(github, max(since, github.not_before))
            await self._read(github, self._stalest(since, SLICE))

    async def turn(self, github: Reader, since: float) -> None:
        """Reads the next slice of an endless round, unless one has been read since then."""
        async with self._reading:
            if self._turned_at >= since:
                return
            if self._listed_at < since and not self._stalest(self._listed_at, 1):
                await self._list(github, since)
            await self._read(github, self._stalest(since, SLICE))
            self._turned_at = now()

    def _stalest(self, before: float, most: int) -> list[int]:
        stale = (
            (it.read_at, number) for number, it in self._entries.items() if it.read_at < before
        )
        return [number for _, number in heapq.nsmallest(most, stale)]

    async def _list(self, github: Reader, not_before: float) -> None:
        repositories = reading_since(github, not_before).repositories
        listed, known = await repositories.listed(), self._entries
        self.sees_all = await repositories.sees_all()
        self._entries = {
            it.id: known.get(it.id, _Entry(""))._replace(name=it.name) for it in listed
        }
        self._listed_at = not_before

    async def _read(self, github: Reader, numbers: Sequence[int]) -> None:
        for start in range(0, len(numbers), AT_ONCE):
            reads = (self._read_one(github, each) for each in numbers[start : start + AT_ONCE])
            for error in filter(None, await asyncio.gather(*reads, return_exceptions=True)):
                raise error

    async def _read_one(self, github: Reader, number: int) -> None:
        entry = _Entry(self._entries[number].name, now())
        repository = Repository(number, entry.name, User(0, github.organization))
        try:
            listed = await _invitations(github, repository)
        except Refused as refusal:
            entry = entry._replace(refusal=str(refusal))
        else:
            invitees = (each.invitee.id for each in listed if each.invitee and not each.expired)
            entry = entry._replace(invitees=frozenset(invitees))
        self._entries[number] = entry


def reading_since(github: Reader, not_before: float) -> Reader:
    """A reader of answers of another age. They are never from a bulk read."""
    return Reader(github.cache, github.priority, Consistency.FRESH, not_before)


async def still_here(github: Reader, number: int) -> Repository | None:
    """The repository under its present name, unless it has been deleted or transferred."""
    here = await github.repositories.is_here(number)
    return await github.repositories.by_id(number) if here else None


async def _invitations(github: Reader, listed: Repository) -> list[RepositoryInvitation]:
    """The name that it was listed under may be out of date, so the answer is not shared."""
    with suppress(Moved, NotFound):
        return await INVITATIONS.load(github, listed)
    repository = await still_here(reading_since(github, now()), listed.id)
    return await INVITATIONS.load(github, repository) if repository else []
