"""What GitHub holds, as frozen values under GitHub's own field names.

Fields that we do not use are dropped on reading, `temp_clone_token` among them. `None` in a
setting means that GitHub did not say, which is not the same as off.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

import msgspec

from controller.github.messages import path

# From least to most access. Any other name is a custom role.
ROLES = ("pull", "triage", "push", "maintain", "admin")
_SPELLINGS = {"read": "pull", "write": "push"}


def role_named(name: str) -> str:
    """GitHub spells two roles in two ways, and ignores letter case in all."""
    folded = name.strip().lower()
    return _SPELLINGS.get(folded, folded if folded in ROLES else name.strip())


def outranks(role: str, other: str) -> bool:
    return role in ROLES and other in ROLES and ROLES.index(role) > ROLES.index(other)


def same_name(one: str, other: str) -> bool:
    return one.strip().casefold() == other.strip().casefold()


class State(msgspec.Struct, frozen=True, kw_only=True, gc=False):
    pass


class User(State, frozen=True):
    id: int
    login: str


class Who(NamedTuple):
    """A user by their ID if that is known, since a login can pass to a stranger."""

    login: str
    id: int = 0

    def matches(self, user: User) -> bool:
        return user.id == self.id if self.id else same_name(user.login, self.login)


class Organization(State, frozen=True):
    id: int
    login: str
    default_repository_permission: str | None = None
    public_repos: int | None = None
    total_private_repos: int | None = None


class CredentialRole(State, frozen=True):
    """What the credential is to the organisation. An App has no user."""

    user: User | None = None
    owner: bool = False
    sees_every_repository: bool = False


class Repository(State, frozen=True):
    id: int
    name: str
    owner: User
    html_url: str = ""
    private: bool = True
    visibility: str | None = None
    description: str | None = None
    homepage: str | None = None
    topics: tuple[str, ...] | None = None
    archived: bool = False
    fork: bool = False
    default_branch: str | None = None
    allow_forking: bool | None = None
    web_commit_signoff_required: bool | None = None
    is_template: bool | None = None
    has_issues: bool | None = None
    has_projects: bool | None = None
    has_wiki: bool | None = None
    has_discussions: bool | None = None
    delete_branch_on_merge: bool | None = None
    allow_auto_merge: bool | None = None
    allow_merge_commit: bool | None = None
    allow_rebase_merge: bool | None = None
    allow_squash_merge: bool | None = None
    allow_update_branch: bool | None = None
    merge_commit_title: str | None = None
    merge_commit_message: str | None = None
    squash_merge_commit_title: str | None = None
    squash_merge_commit_message: str | None = None

    @property
    def path(self) -> str:
        return path("repos", self.owner.login, self.name)


class RulesetSummary(State, frozen=True):
    id: int
    name: str
    source_type: str = "Repository"


class BypassActor(State, frozen=True):
    actor_type: str
    actor_id: int | None = None
    bypass_mode: str = "always"


class Rule(State, frozen=True, omit_defaults=True):
    type: str
    parameters: dict[str, Any] | None = None


class _Link(State, frozen=True):
    href: str = ""


class _Links(State, frozen=True):
    html: _Link | None = None


class Ruleset(RulesetSummary, frozen=True, kw_only=True):
    enforcement: str
    target: str = "branch"
    conditions: dict[str, Any] | None = None
    rules: tuple[Rule, ...] = ()
    # Left out for a credential that may not edit the ruleset.
    bypass_actors: tuple[BypassActor, ...] | None = None
    links: _Links = msgspec.field(default=_Links(), name="_links")

    @property
    def html_url(self) -> str:
        return self.links.html.href if self.links.html else ""


class TeamLink(State, frozen=True):
    id: int
    slug: str


class Team(State, frozen=True):
    id: int
    slug: str
    name: str
    description: str | None = None
    privacy: str = ""
    parent: TeamLink | None = None
    type: str = "organization"
    organization_id: int = 0

    @property
    def path(self) -> str:
        """By ID, so that a request can never reach a team that has taken this one's slug."""
        return path("organizations", self.organization_id, "team", self.id)


class Membership(State, frozen=True):
    user: User
    role: str
    state: str = "active"
    # False if it comes only from a child team; None if GitHub cannot tell us.
    direct: bool | None = True

    @property
    def pending(self) -> bool:
        return self.state == "pending"


class Roster:
    """Active memberships, found by ID or by login."""

    def __init__(self, memberships: Iterable[Membership]) -> None:
        self._by_id = {each.user.id: each for each in memberships}
        self._by_login = {each.user.login.casefold(): each for each in self._by_id.values()}

    def find(self, who: Who) -> Membership | None:
        return self._by_id.get(who.id) if who.id else self._by_login.get(who.login.casefold())

    def all(self) -> list[Membership]:
        return list(self._by_id.values())


class Grant(State, frozen=True):
    """Access to a repository. GitHub reports the highest role from any source."""

    role: str
    # The role granted on the repository itself, where that is known.
    direct_role: str | None = None
    # Where else `role` comes from, in words.
    inherited_from: str = ""


class Collaborator(State, frozen=True):
    user: User
    role: str
    direct_role: str | None = None


class RepositoryInvitation(State, frozen=True):
    id: int
    permissions: str
    invitee: User | None = None
    expired: bool = False


class Environment(State, frozen=True):
    id: int
    name: str


class Reviewer(NamedTuple):
    type: str
    id: int
    name: str = ""


class Protection(State, frozen=True):
    """What guards an environment, in the shape in which GitHub takes it."""

    wait_timer: int = 0
    reviewers: tuple[Reviewer, ...] = ()
    prevent_self_review: bool = False
    can_admins_bypass: bool = True
    # Which refs may deploy: `any`, `protected` or `patterns`.
    refs: str = "any"


class RefPattern(State, frozen=True):
    id: int
    name: str
    type: str = "branch"


class ActionsValue(State, frozen=True):
    """A secret or a variable. Only a variable has a value; only the organisation's a visibility."""

    name: str
    updated_at: datetime
    value: str | None = None
    visibility: str | None = None

    def __repr__(self) -> str:
        return f"ActionsValue({self.name!r})"


class Scope(NamedTuple):
    """Where secrets and variables live."""

    organization: str
    repository: Repository | None = None
    environment: Environment | None = None

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(part.id for part in (self.repository, self.environment) if part)

    def path(self, *segments: str) -> str:
        if self.repository is None:
            return path("orgs", self.organization, "actions", *segments)
        within = ("environments", self.environment.name) if self.environment else ("actions",)
        return self.repository.path + path(*within, *segments)
