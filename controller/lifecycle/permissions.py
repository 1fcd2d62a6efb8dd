"""The types with which a kind says what it needs of the credential and of GitHub's plan.

The docs' tables and `doctor` both follow from these. The operator does not consult them: it tries,
and reports what GitHub says.
"""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

from controller.github.reader import Reader
from controller.github.state import Scope


class Level(IntEnum):
    """How much of a permission. Each includes those before it."""

    NONE = 0
    READ = 1
    WRITE = 2
    ADMIN = 3

    def __str__(self) -> str:
        return self.name.lower()


class Plan(IntEnum):
    """What an organisation pays for. Each includes those before it."""

    FREE = 0
    TEAM = 1
    ENTERPRISE = 2

    def __str__(self) -> str:
        return f"GitHub {self.name.title()}"

    @staticmethod
    def named(name: str) -> "Plan | None":
        """By the name that an organisation's profile gives."""
        return _PLANS.get(name)


_PLANS = {
    "free": Plan.FREE,
    "team": Plan.TEAM,
    "business": Plan.ENTERPRISE,
    "business_plus": Plan.ENTERPRISE,
    "enterprise": Plan.ENTERPRISE,
}


class Probe(NamedTuple):
    """A read that shows whether a fine-grained token has a level, which GitHub does not list."""

    level: Level
    # Given a sample scope. `None` if it cannot tell there. GitHub's refusal is raised.
    shows: Callable[[Reader, Scope], Awaitable[bool | None]]
    # On a lesser plan GitHub refuses the read to everyone.
    plan: Plan = Plan.FREE


@dataclass(frozen=True, kw_only=True, eq=False)
class Permission:
    """A permission of an App or a fine-grained token."""

    # In GitHub's API, and on its settings page.
    name: str
    title: str
    of_organization: bool = False
    # What a classic token has in its place, to read and to write.
    scopes: tuple[str, str] = ("repo", "repo")
    # From the lowest level up.
    probes: tuple[Probe, ...] = ()

    def __str__(self) -> str:
        return f"{'Organization' if self.of_organization else 'Repository'}: {self.title}"


class When(NamedTuple):
    """A condition on a spec."""

    # For people, with fields in backticks. Empty if it always holds.
    text: str
    holds: Callable[[Any], bool]
    # Set if it holds for just the objects whose parent is of this kind.
    scope: str = ""


ALWAYS = When("", lambda _: True)


@dataclass(frozen=True, eq=False)
class Need:
    permission: Permission
    # The level to manage an object, and to compare only: Observe mode, `plan` and `import`.
    manage: Level
    observe: Level
    when: When = ALWAYS
    # If it is optional: what happens without it.
    without: str = ""
    # An App does not need it.
    only_tokens: bool = False
    # The classic scope, where that is not the permission's usual one.
    classic: str = ""

    def level(self, *, observing: bool) -> Level:
        return self.observe if observing else self.manage

    def scope(self, level: Level) -> str:
        return self.classic or self.permission.scopes[level > Level.READ]


@dataclass(frozen=True, eq=False)
class Feature:
    """Something that GitHub offers only from some plan up."""

    title: str
    plan: Plan
    when: When = ALWAYS
    # A public repository has it on every plan.
    unless_public: bool = False


@dataclass(frozen=True, slots=True)
class Permissions:
    """All that one kind needs, without what its parents' own objects do."""

    needs: tuple[Need, ...]
    features: tuple[Feature, ...] = ()

    def of(self, spec: Any, *, observing: bool) -> Iterator[tuple[Need, Level]]:
        """What an object with this spec needs."""
        for need in self.needs:
            if (level := need.level(observing=observing)) and need.when.holds(spec):
                yield need, level

    def in_scope(self, scope: str) -> "Permissions":
        """What no object in such a scope can do without, whatever its spec."""

        def applies(when: When) -> bool:
            return when is ALWAYS or when.scope == scope

        needs = tuple(each for each in self.needs if applies(each.when) and not each.without)
        return Permissions(needs, tuple(each for each in self.features if applies(each.when)))
