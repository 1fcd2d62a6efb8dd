"""How a parent's kind makes its deletion, or archiving, wait for the objects that live in it."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from controller.api.base import ORPHAN, AnyObject, Managed, ManagedSpec
from controller.api.reasons import Reason
from controller.api.references import Ref
from controller.lifecycle.problems import Waiting


class Child(NamedTuple):
    """An object that lives in the parent, directly or not."""

    ref: Ref
    obj: AnyObject
    # It has a write to GitHub still to make, and nothing but time keeps it from that.
    writing: bool

    @property
    def cleans_up(self) -> bool:
        """Whether deleting it would change GitHub."""
        spec = self.obj.spec
        return (
            isinstance(spec, ManagedSpec) and spec.deletion_policy != ORPHAN and not spec.observes
        )


@dataclass(frozen=True, slots=True)
class Children:
    each: tuple[Child, ...]
    # Asks the API server whether their namespace is being deleted.
    namespace_terminating: Callable[[], Awaitable[bool]]
    # For how many more seconds the parent counts as just created, so that more may be on the way.
    new_for: float


@dataclass(frozen=True, kw_only=True)
class Parent:
    """Each function raises a `Problem` for as long as the parent has to wait."""

    # Called before the deletion policy of a deleted object is applied.
    before_delete: Callable[[Managed, Children], Awaitable[None]]
    # Called before a change that `freezes` the parent.
    before_freeze: Callable[[Children], None] = lambda _: None

    @classmethod
    def held_while_used(cls, reason: Reason) -> "Parent":
        """A parent that is not deleted while any object lives in it."""

        async def before_delete(_obj: Managed, children: Children) -> None:
            refuse_while_used(reason, (child.ref for child in children.each))

        return cls(before_delete=before_delete)


def refuse_while_used(reason: Reason, users: Iterable[Ref]) -> None:
    if first := min(users, default=None):
        raise Waiting(reason, f"deletion waits until nothing refers to it; {first} still does")
