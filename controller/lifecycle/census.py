"""What policies need to know of every repository in GitHub, and how its kind supplies that."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from typing import Any, NamedTuple

from controller.api.base import ManagedStatus
from controller.github.reader import Reader
from controller.lifecycle.permissions import Permissions

# The values of each property, all in lower case. Only one that takes several has more than one.
Properties = Mapping[str, frozenset[str]]


class Seen(NamedTuple):
    """One repository in GitHub's list."""

    id: int
    name: str
    # False if it is archived, or the fork of a security advisory.
    adoptable: bool = True
    properties: Properties | None = None

    @property
    def hidden(self) -> bool:
        """The credential cannot see it, nor prove that it is gone. Only the ID is known."""
        return not self.name


# Every repository of one organisation, by ID.
Census = Mapping[int, Seen]


class CensusTaker(NamedTuple):
    """The flag that each takes says whether custom properties are wanted."""

    # All that the credential is shown. It also takes the IDs that were there before: one of them
    # is left out only if it is provably gone, and is otherwise `hidden`.
    whole: Callable[[Reader, bool, Collection[int]], Awaitable[Census]]
    # `None` if it is gone, or has another owner. It too may be `hidden`.
    one: Callable[[Reader, bool, int], Awaitable[Seen | None]]
    # Given a policy's spec.
    permissions: Permissions
    # For the commands that have no stored status. How a repository will be listed once a spec is
    # applied to it, and what the status of its object will then say of that.
    foreseen: Callable[[Seen, Any], Seen]
    recorded: Callable[[Seen, Any], ManagedStatus]
