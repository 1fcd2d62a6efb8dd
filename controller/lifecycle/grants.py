"""What a kind supplies so that `access` can say who has which role on a repository, and why.

A kind lists grants as GitHub shows them, and says how far each can be believed. GitHub often shows
the highest role from any source, and only `access` sees all the sources.
"""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import NamedTuple, Protocol

from controller.github.bulk.prefetch import Bulk
from controller.github.reader import Reader
from controller.github.state import Repository, TeamLink


class Means(IntEnum):
    """How a role is given. Of equal roles, the earlier is named first."""

    OWNERSHIP = auto()
    DIRECT = auto()
    TEAM = auto()
    ORGANIZATION_ROLE = auto()
    ENTERPRISE_ROLE = auto()
    BASE_PERMISSION = auto()
    INVITATION = auto()


class Doubt(Enum):
    NONE = auto()
    # There is such a grant, but the role that is shown may come from another.
    ROLE = auto()
    # It may be no more than the reflection of another.
    GRANT = auto()


class Given(NamedTuple):
    """One role, given to a login or to a team."""

    to: str | TeamLink
    role: str
    means: Means
    # Of the organisation role. Empty if GitHub does not say.
    name: str = ""
    doubt: Doubt = Doubt.NONE


class Inquiry(Protocol):
    @property
    def github(self) -> Reader: ...

    def wants(self, role: str) -> bool:
        """Whether grants of this role are asked about."""

    def reading(self, what: str, repository: str = "") -> AbstractContextManager[None]:
        """Names a refusal as unread, and goes on."""


@dataclass(frozen=True, kw_only=True)
class Grants:
    # Those that hold on every repository.
    everywhere: Callable[[Inquiry], Awaitable[Iterable[Given]]] | None = None
    on_repository: Callable[[Inquiry, Repository], Awaitable[Iterable[Given]]] | None = None
    # What `on_repository` reads that GraphQL can give.
    bulk: Bulk | None = None
    # It lists nothing but teams, so it is of no use where none of the users' teams reaches.
    teams_only: bool = False
    # The role that each custom role builds on.
    custom_roles: Callable[[Reader], Awaitable[Mapping[str, str]]] | None = None
