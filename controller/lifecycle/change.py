"""A change to GitHub, as a frozen value: what a kind's `diff` and `delete` return.

The operator sends changes, Observe mode lists them in status, and `plan` prints them.
"""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Any

from controller.api.base import Access
from controller.github.classify import readable
from controller.github.messages import Request
from controller.lifecycle.contrast import briefly, encoded

MAX_SHOWN_VALUE = 80


class Verb(StrEnum):
    CREATE = "create"
    UPDATE = "update"
    DELETE = "delete"


class FromResponse(Enum):
    """Stands for a value that only GitHub's answer can give."""

    ID = auto()
    DATE = auto()


class Danger(StrEnum):
    """What a reviewer must not miss."""

    # Something is deleted or archived, or someone's access ends.
    REMOVAL = "removal"
    # Something can be seen or used more widely.
    EXPOSURE = "exposure"
    # Someone gets to administer something.
    ADMIN = "admin"
    # Protection becomes weaker.
    WEAKENING = "weakening"


@dataclass(frozen=True, slots=True)
class Risk:
    danger: Danger
    # What follows, in a few words. It holds no value, so that like changes can be shown as one.
    why: str = ""
    # False where it depends on what the comparison does not know.
    certain: bool = True


@dataclass(frozen=True, slots=True)
class Difference:
    """One field, under the name that it has in the spec."""

    field: str
    old: Any
    new: Any
    # The values are never shown. `new` is then a digest, which still tells changes apart.
    hidden: bool = False
    # Why the two sides cannot be compared. The operator writes anyway; `plan` prints this.
    unknown: str = ""
    # The old and the new value as `plan` prints them, where that is not as they are compared.
    display: tuple[Any, Any] | None = None
    # What GitHub will hold, where `new` declares only a part of that.
    outcome: Any = None
    # Filled in for `plan`, by the kind's `risks`.
    risks: tuple[Risk, ...] = ()

    @property
    def result(self) -> Any:
        return self.new if self.outcome is None else self.outcome

    @property
    def brief(self) -> tuple[str, str]:
        """The old and the new value as short, printable JSON. Empty where there is none to show."""
        if self.hidden:
            return "", ""
        old, new = briefly(self.old, self.result, MAX_SHOWN_VALUE)
        return "" if self.old is None else old, new

    def __str__(self) -> str:
        values = " -> ".join(filter(None, self.brief))
        return f"{self.field}: {values}" if values else self.field


@dataclass(frozen=True, slots=True)
class Removes:
    """What an edit takes away, which makes it a removal."""

    # In words that can follow "the removal of".
    subject: str
    # Set if a grant could take its place, and so has to go first.
    access: Access | None = None
    # A policy causes it, so it is held for approval, even where there are no limits.
    by_policy: bool = False


@dataclass(frozen=True, slots=True)
class Change:
    verb: Verb
    # What it changes, in words: "repository api". Status stores a hash of it, so do not reword it.
    subject: str
    request: Request
    differences: tuple[Difference, ...] = ()
    # Status fields that become true once GitHub has accepted the request, and not before.
    records: Mapping[str, Any] = field(default_factory=dict)
    # Later requests would be aimed wrongly after this one, so GitHub is read again first.
    reobserve_after: bool = False
    # It cannot be undone, so the spec is read again from the API server first. Deletes always are.
    irreversible: bool = False
    # Whether it is safe depends on others like it, so only one is decided and sent at a time.
    exclusive: bool = False
    # Nothing inside can be written afterwards, so `Parent.before_freeze` is asked first.
    freezes: bool = False
    # GitHub may refuse it for a while, so a refusal is not final at once.
    may_be_early: bool = False
    # If GitHub refuses or ignores it, the later changes are still sent, except one that freezes.
    independent: bool = False
    # It is in a repository that the others are not in, so that being archived stops this alone.
    elsewhere: bool = False
    # Of a change that `diff` returns: it waits under the removal limits, and the others go ahead.
    removes: Removes | None = None
    # It can only follow an earlier change in the list. It is shown and never sent: once that one
    # has been made, the next comparison asks for it again.
    foreseen: bool = False
    # What `status.pendingCreate` finds a new resource by, if not the spec's name. An update has
    # one if it replaces the resource.
    intent: str = ""
    # Of a create: it has a side effect to undo, so the intent is stored even under Orphan.
    store_intent: bool = False
    # Of a create: added to the Event if the resource had existed before.
    if_recreated: str = ""
    # The likely cause if GitHub accepts it and does not apply it, as a sentence without its stop.
    if_ignored: str = ""
    # Of a create: further fields for `plan` to print, which would be too much for an Event.
    details: tuple[Difference, ...] = ()
    # How the object's stored status could make it otherwise. `plan` has none, and prints this.
    caveat: str = ""

    @property
    def creates(self) -> bool:
        """Whether it makes a new resource, which a crash must not leave unrecorded."""
        return self.verb is Verb.CREATE or bool(self.intent)

    @property
    def certain(self) -> bool:
        """Whether anything is known to differ."""
        only_unknown = self.differences and all(each.unknown for each in self.differences)
        return self.verb is not Verb.UPDATE or not only_unknown

    def __str__(self) -> str:
        fields = ", ".join(map(str, self.differences))
        return f"{self.verb} {readable(self.subject)}" + (f" ({fields})" if fields else "")

    @property
    def effects(self) -> frozenset[str]:
        """What it is meant to bring about, field by field, in a form that can be compared."""
        whole = f"{self.verb} {self.subject}"
        each = (f"{whole} {one.field}={encoded(one.new)}" for one in self.differences)
        return frozenset(each) or frozenset({whole})


def differences(wanted: Mapping[str, Any], actual: Mapping[str, Any]) -> tuple[Difference, ...]:
    """The declared fields that differ. A wanted value of `None` is unmanaged."""
    return tuple(
        Difference(name, actual.get(name), value)
        for name, value in wanted.items()
        if value is not None and value != actual.get(name)
    )


def fingerprint(changes: Iterable[Change]) -> str:
    """The hash that `status.unappliedChange` stores."""
    effects = sorted(effect for change in changes for effect in change.effects)
    return hashlib.sha256("\n".join(effects).encode()).hexdigest()[:16]
