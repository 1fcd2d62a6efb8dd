"""The types of a kind's `discover`, which lists its external resources in a scope for `import`.

Listing is apart from describing, which may take further requests: `import` does both, while a
search for what nobody declared needs only the names and IDs.
"""

from collections.abc import Awaitable, Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import Enum
from typing import Any, Protocol

from controller.api.base import ManagedSpec
from controller.api.references import RepositoryRef
from controller.github.reader import Reader
from controller.github.state import Scope

# With more repositories than this, a request for each is made only if it can yield a manifest.
MOST_SEARCHED_THOROUGHLY = 500


class Why(Enum):
    """Why something is left out of an import, as the heading of a list."""

    SECRET = "Secrets, because GitHub never shows their values"
    PRIVATE_URL = "URLs that may hold a credential. Put each in its Secret before you apply"
    INVITATION = "Open invitations, because nobody has accepted them yet"
    NOT_ASKED_FOR = "What only --all or --kind writes"
    DEFAULT = "What GitHub gives every new repository"
    INHERITED = "What is inherited from the organisation or the enterprise"
    NO_KIND = "What no kind manages"
    TEMPORARY = "Temporary forks of security advisories, because GitHub deletes them"
    HIDDEN_ROLE = "Grants whose own role GitHub hides"
    HIDDEN_MEMBER = "Team members who may only be in a child team, which takes GraphQL to tell"
    UNREADABLE = "What the credential may not read, or the organisation's plan lacks"
    INEXPRESSIBLE = "What a manifest cannot express"
    UNLISTABLE = "Lists that cannot hold their entries, which are written as objects"


class Search(Protocol):
    """One scope that is being searched, and where to report what is left out."""

    github: Reader
    scope: Scope
    # The name of the object that stands for the scope. For the organisation, the provider's.
    parent_name: str
    # Whether the organisation is small enough for requests that only serve the report.
    thorough: bool

    def wants(self, attribute: str) -> bool:
        """Whether to describe this attribute of a spec, which a plain `import` does not read."""

    def skip(self, why: Why, what: str) -> None: ...

    def reading(self, what: str) -> AbstractContextManager[None]:
        """Reports a refusal inside the block as unreadable, and goes on after the block."""

    def object_name(self, name: str) -> str:
        """The name of the object for the resource of this name in the scope."""

    async def refer_to(self, repository_ids: Iterable[int]) -> tuple[RepositoryRef, ...]:
        """References to all of these repositories, or to none if any is left out."""


@dataclass(frozen=True, slots=True)
class Discovered:
    """One external resource."""

    # What its object is named after. No other of its kind in the scope has the same.
    name: str
    # 0 if it goes by name.
    id: int
    # For people: "team platform".
    label: str
    # Returns a spec that would change nothing, or else reports to the search why there is none.
    spec: Callable[[Search], Awaitable[ManagedSpec | None]]
    # Of a parent or a holder of lists: a spec that only names it,
    # for when its children alone are imported.
    stand_in: ManagedSpec | None = None
    # What GitHub has listed, for the kind's inventory.
    held: Any = None


@dataclass(frozen=True, slots=True)
class Extra:
    """An attribute of a spec that is described only for a search that `wants` it."""

    attribute: str
    # For people: "labels".
    noun: str


@dataclass(frozen=True, slots=True)
class Listing:
    """How a kind's objects are written as entries of lists. It undoes the holder's `lists`."""

    # The kind that has the lists.
    holder: str
    # Gives the list for a spec, and the value of its entry if that list is a map.
    place: Callable[[Any], tuple[str, str | None]]
    # Reports the entries that the credential might not be shown, where `find` does not.
    report_unseen: Callable[[Search], Awaitable[None]] | None = None


@dataclass(frozen=True, slots=True)
class Discovery:
    # What the resources are called, in the plural.
    noun: str
    # Returns them in the order in which they are to be written.
    find: Callable[[Search], Awaitable[Iterable[Discovered]]]
    # Where `import` writes those of the organisation itself: a file, or for a parent a folder.
    path: str = ""
    # Whether a plain `import`, which does not write them, names the organisation's. That takes a
    # request which a plain `import` may not newly make, so it is not for a new kind.
    named_when_left: bool = False
    extras: tuple[Extra, ...] = ()
    # False if `import` can only list them, so that `--all` is no way to have them written.
    writes: bool = True
    listing: Listing | None = None
