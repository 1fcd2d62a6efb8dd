"""What a kind supplies, and what the lifecycle gives it in return."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import msgspec

from controller.api.base import Managed, ManagedSpec, ManagedStatus, Named, Object, ScopeRef
from controller.api.model import Model
from controller.api.reasons import Reason
from controller.github import state
from controller.github.reader import Reader
from controller.lifecycle.change import Change
from controller.lifecycle.problems import Problem

S = TypeVar("S", bound=ManagedSpec)
T = TypeVar("T", bound=ManagedStatus)
A = TypeVar("A")


@dataclass(frozen=True, slots=True)
class Source:
    """The value of a secret or variable, and which version of its Secret that came from."""

    value: bytes = field(repr=False)
    digest: str
    uid: str = ""
    resource_version: str = ""
    key: str = ""
    sensitive: bool = True
    # Only in a plan, when the object that holds it is not among the files.
    unknown: bool = False


class Selection(msgspec.Struct, frozen=True):
    """The repositories that an organisation's value is to be shared with."""

    repositories: tuple[Named, ...] = ()
    # Why each of the other entries could not be resolved.
    unresolved: tuple[str, ...] = ()


class Site(msgspec.Struct, frozen=True):
    """Everything that an object refers to, resolved."""

    organization: str
    repository: state.Repository | None = None
    environment: state.Environment | None = None
    team: state.Team | None = None
    source: Source | None = None
    selection: Selection = Selection()
    # The team that a team is to be nested under.
    above: Named | None = None
    # IDs of the teams that GitHubTeam objects manage under the slugs that the spec names.
    managed_teams: frozenset[int] = frozenset()
    # Why no secret may be put in the environment yet.
    unprotected: str = ""
    # Another object may have filled the variable from a Secret, so its value is not to be shown.
    concealed: bool = False
    # A person has just edited the spec or asked for a pass.
    requested: bool = False
    # The deletion policy is being applied here, so only what is recorded may be found.
    deleting: bool = False

    @property
    def in_repository(self) -> state.Repository:
        assert self.repository
        return self.repository

    @property
    def in_team(self) -> state.Team:
        assert self.team
        return self.team

    @property
    def scope(self) -> state.Scope:
        return state.Scope(self.organization, self.repository, self.environment)

    @property
    def scope_ref(self) -> ScopeRef:
        return ScopeRef(
            Named(self.repository.id, self.repository.name) if self.repository else None,
            Named(self.environment.id, self.environment.name) if self.environment else None,
            Named(self.team.id, self.team.slug) if self.team else None,
        )


class Observation(msgspec.Struct, frozen=True):
    """What status is to say of the thing as it is now."""

    fields: Mapping[str, Any] = {}
    # Something that people should know even though all is well.
    note: str = ""
    # Why the object is not Ready even when nothing is left to change.
    problem: Problem | None = None
    exists: bool = True
    # What GitHub hides, and the spec has been taken at its word for. A plan calls it unknown.
    doubt: str = ""


ABSENT = Observation(exists=False)


@dataclass(frozen=True, kw_only=True, eq=False)
class Kind(Generic[S, T, A]):
    """One kind. `A` is whatever `observe` needs to tell the other three, which are pure."""

    model: Model[S, T]
    observe: Callable[[Object[S, T], Site, Reader], Awaitable[A]]
    describe: Callable[[Object[S, T], Site, A], Observation]
    diff: Callable[[Object[S, T], Site, A], Iterable[Change]]
    delete: Callable[[Object[S, T], Site, A], Iterable[Change]]
    # If set, objects that live in this one hold its deletion, under this reason.
    in_use: Reason | None = None
    # The reason to give when GitHub does not show the parent.
    parent_unavailable: Reason = Reason.DEPENDENCY_UNAVAILABLE


AnyKind = Kind[Any, Any, Any]


def names_to_try(obj: Managed, site: Site) -> tuple[str, ...]:
    """The names that may find a thing when no recorded ID does."""
    names = (obj.status.pending_create, "" if site.deleting else obj.spec.external_name)
    return tuple(dict.fromkeys(name for name in names if name))
