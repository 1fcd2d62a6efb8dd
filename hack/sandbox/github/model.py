"""What GitHub stores.

Every map keyed by a name is keyed by its case-folded form. Repositories and teams refer to each
other by ID, and both directions of a relation are indexed, so a point read never scans. An `Org`
can be deep-copied: that is how lagging reads see the past. Users and Apps are shared and never
copied.
"""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

from sandbox.github.actions_policy import Policy
from sandbox.github.organization_settings import PRIVATE, PROFILE
from sandbox.github.repository_parts import Autolink, Label, Site
from sandbox.github.settings import Settings

Json = dict[str, Any]

DAY = 24 * 3600
INVITATION_LIFETIME = 7 * DAY

MERGE_DEFAULTS: Json = {
    "allow_squash_merge": True,
    "allow_merge_commit": True,
    "allow_rebase_merge": True,
    "allow_auto_merge": False,
    "delete_branch_on_merge": False,
    "allow_update_branch": False,
    "squash_merge_commit_title": "COMMIT_OR_PR_TITLE",
    "squash_merge_commit_message": "COMMIT_MESSAGES",
    "merge_commit_title": "MERGE_MESSAGE",
    "merge_commit_message": "PR_TITLE",
}
GENERAL_DEFAULTS: Json = {
    "description": None,
    "homepage": None,
    "has_issues": True,
    "has_projects": True,
    "has_wiki": True,
    "has_downloads": True,
    "has_discussions": False,
    "is_template": False,
    "archived": False,
    "allow_forking": True,
    "web_commit_signoff_required": False,
    "default_branch": "main",
}


@dataclass(eq=False)
class User:
    id: int
    login: str
    type: str = "User"
    """Or `Bot`, or `Address`: someone who is invited by e-mail, which is then their `login`."""

    def __deepcopy__(self, _: object) -> Self:
        return self


@dataclass(eq=False)
class App:
    """A GitHub App as others see it. If it can sign in, that is a `Credential`."""

    id: int
    slug: str
    owner: "Org | User"
    public: bool

    @property
    def client_id(self) -> str:
        return f"Iv23li{self.id:014d}"

    def __deepcopy__(self, _: object) -> Self:
        return self


@dataclass(eq=False)
class DeployKey:
    id: int
    key: str
    title: str
    read_only: bool
    created: float
    added_by: User
    token: str | None = None
    """The label of the personal token that made it, and that it does not outlive."""


@dataclass(eq=False)
class Hook:
    id: int
    created: float
    updated: float
    config: Json
    events: set[str]
    active: bool
    name: str = "web"
    by_oauth_app: bool = False
    """No credential here is an OAuth app's, so none is shown such a hook."""


@dataclass(eq=False)
class Entry:
    """A secret or a variable. Only an organisation's has a visibility."""

    name: str
    value: str
    created: float
    updated: float
    visibility: str | None = None
    selected: set[int] = field(default_factory=set)


@dataclass(eq=False)
class Vault:
    """The secrets and variables of one scope, keyed by upper-case name, and its private key."""

    key: bytes = field(default_factory=lambda: os.urandom(32))
    secrets: dict[str, Entry] = field(default_factory=dict)
    variables: dict[str, Entry] = field(default_factory=dict)


@dataclass(eq=False)
class Environment:
    id: int
    name: str
    created: float
    updated: float
    wait_timer: int = 0
    prevent_self_review: bool = False
    can_admins_bypass: bool = True
    reviewers: list[User | int] = field(default_factory=list)  # an int is a team's ID
    deployment_branch_policy: Json | None = None
    branch_policies: dict[int, Json] = field(default_factory=dict)
    vault: Vault = field(default_factory=Vault)


@dataclass(eq=False)
class Ruleset:
    id: int
    created: float
    updated: float
    name: str = ""
    target: str = "branch"
    enforcement: str = "disabled"
    conditions: Json | None = None
    rules: list[Json] = field(default_factory=list)
    bypass_actors: list[Json] = field(default_factory=list)


@dataclass(eq=False)
class BranchProtection:
    id: int
    pattern: str
    values: Json


@dataclass(eq=False)
class Enterprise:
    """The enterprise account above one organisation. It is there for its rulesets alone."""

    id: int
    slug: str
    rulesets: dict[int, Ruleset] = field(default_factory=dict)


@dataclass(eq=False)
class Invitation:
    """To an organisation (perhaps with teams) or to a repository."""

    id: int
    invitee: User
    inviter: User
    role: str
    created: float
    teams: dict[int, str] = field(default_factory=dict)
    failure: tuple[float, str] | None = None
    """When and why it failed, if not by expiring."""
    source: str = "member"

    @property
    def address(self) -> str | None:
        return self.invitee.login if self.invitee.type == "Address" else None

    def expired(self, now: float) -> bool:
        return now >= self.created + INVITATION_LIFETIME


@dataclass(eq=False)
class Member:
    role: str
    teams: set[int] = field(default_factory=set)
    direct: bool = True
    """False if only an enterprise team holds them."""
    public: bool = False


@dataclass(eq=False)
class Fork:
    parent: "Repo"
    owner: User
    private: bool
    lost_to: str | None = None


@dataclass(eq=False)
class Team:
    id: int
    org: "Org"
    name: str
    slug: str
    created: float
    updated: float
    description: str | None = None
    privacy: str = "secret"
    notification_setting: str = "notifications_enabled"
    parent: "Team | None" = None
    children: set[int] = field(default_factory=set)
    members: dict[User, str] = field(default_factory=dict)
    repos: dict[int, str] = field(default_factory=dict)
    of_the_enterprise: bool = False
    """The organisation lists it and can grant it repositories, but cannot change it."""
    enterprise_role: str | None = None
    """The role that the enterprise gives it on every repository."""

    def lineage(self) -> Iterator["Team"]:
        """This team, then its ancestors."""
        yield self
        if self.parent:
            yield from self.parent.lineage()

    def subtree(self) -> Iterator["Team"]:
        """This team, then its descendants."""
        yield self
        for child in sorted(self.children):
            yield from self.org.teams[child].subtree()

    def move_under(self, parent: "Team | None") -> None:
        if self.parent:
            self.parent.children.discard(self.id)
        self.parent = parent
        if parent:
            parent.children.add(self.id)

    def add(self, user: User, role: str) -> None:
        self.members[user] = role
        self.org.members[user].teams.add(self.id)

    def remove(self, user: User) -> None:
        del self.members[user]
        self.org.members[user].teams.discard(self.id)

    def grant(self, repo: "Repo", role: str) -> None:
        self.repos[repo.id] = repo.teams[self.id] = role

    def revoke(self, repo: "Repo") -> None:
        del self.repos[repo.id], repo.teams[self.id]


@dataclass(eq=False)
class Repo:
    id: int
    org: "Org"
    name: str
    visibility: str
    created: float
    updated: float
    pushed: float
    general: Json = field(default_factory=GENERAL_DEFAULTS.copy)
    merge: Json = field(default_factory=MERGE_DEFAULTS.copy)
    size: int = 0
    topics: list[str] = field(default_factory=list)
    branches: list[str] = field(default_factory=list)
    later_commits: dict[str, int] = field(default_factory=dict)
    """How many commits each branch has after the repository's first."""
    former_branches: dict[str, str] = field(default_factory=dict)
    actions: Policy = field(default_factory=Policy)
    vulnerability_alerts: bool = False
    security: set[str] = field(default_factory=set)
    """The security features that are on."""
    site: Site | None = None
    labels: dict[str, Label] = field(default_factory=dict)
    autolinks: dict[int, Autolink] = field(default_factory=dict)
    template: int | None = None
    busy_until: float = 0
    empty_until: float = 0
    teams: dict[int, str] = field(default_factory=dict)
    collaborators: dict[User, str] = field(default_factory=dict)
    invitations: dict[User, Invitation] = field(default_factory=dict)
    invited_at: list[float] = field(default_factory=list)
    rulesets: dict[int, Ruleset] = field(default_factory=dict)
    branch_protections: dict[int, BranchProtection] = field(default_factory=dict)
    deploy_keys: dict[int, DeployKey] = field(default_factory=dict)
    hooks: dict[int, Hook] = field(default_factory=dict)
    dependabot: Vault = field(default_factory=Vault)
    custom_properties: dict[str, str | list[str]] = field(default_factory=dict)
    environments: dict[str, Environment] = field(default_factory=dict)
    vault: Vault = field(default_factory=Vault)

    @property
    def full_name(self) -> str:
        return f"{self.org.login}/{self.name}"

    @property
    def private(self) -> bool:
        return self.visibility != "public"

    @property
    def archived(self) -> bool:
        return bool(self.general["archived"])

    def branches_at(self, now: float) -> list[str]:
        return self.branches if now >= self.empty_until else []


@dataclass(eq=False)
class Org:
    id: int
    login: str
    settings: Settings
    created: float = field(default_factory=time.time)
    advanced: float = 0
    profile: Json = field(default_factory=lambda: PROFILE | PRIVATE)
    actions: Policy = field(default_factory=Policy)
    members: dict[User, Member] = field(default_factory=dict)
    invitations: dict[User, Invitation] = field(default_factory=dict)
    failed_invitations: dict[User, Invitation] = field(default_factory=dict)
    billing_managers: set[User] = field(default_factory=set)
    forks: list[Fork] = field(default_factory=list)
    invited_at: list[float] = field(default_factory=list)
    repos: dict[int, Repo] = field(default_factory=dict)
    repos_by_name: dict[str, Repo] = field(default_factory=dict)
    public_repos: set[int] = field(default_factory=set)
    former_names: dict[str, int] = field(default_factory=dict)
    teams: dict[int, Team] = field(default_factory=dict)
    teams_by_slug: dict[str, Team] = field(default_factory=dict)
    rulesets: dict[int, Ruleset] = field(default_factory=dict)
    hooks: dict[int, Hook] = field(default_factory=dict)
    dependabot: Vault = field(default_factory=Vault)
    enterprise: Enterprise | None = None
    properties: dict[str, Json] = field(default_factory=dict)
    """The definitions of its own custom properties, by their exact names."""
    role_holders: dict[int, dict[User | int, None]] = field(default_factory=dict)
    """For the ID of an organisation role: its users, and the IDs of its teams."""
    installations: dict[int, int] = field(default_factory=dict)
    """The ID of each installed App, with that of its installation."""
    vault: Vault = field(default_factory=Vault)

    def now(self) -> float:
        return time.time() + self.advanced + self.settings.clock_skew

    def is_owner(self, user: User) -> bool:
        member = self.members.get(user)
        return member is not None and member.role == "admin"

    def enterprise_teams_of(self, user: User) -> list[Team]:
        joined = sorted(self.members[user].teams) if user in self.members else ()
        return [self.teams[team] for team in joined if self.teams[team].of_the_enterprise]

    def index(self, repo: Repo) -> None:
        """File a repository under its present name and visibility."""
        self.repos[repo.id] = self.repos_by_name[repo.name.lower()] = repo
        self.former_names.pop(repo.name.lower(), None)
        if repo.private:
            self.public_repos.discard(repo.id)
        else:
            self.public_repos.add(repo.id)

    def drop(self, repo: Repo) -> None:
        """Forget a repository that was deleted or transferred, and all that pointed at it."""
        del self.repos[repo.id], self.repos_by_name[repo.name.lower()]
        self.public_repos.discard(repo.id)
        for team in list(repo.teams):
            self.teams[team].revoke(repo)
        for entries in (self.vault.secrets, self.vault.variables, self.dependabot.secrets):
            for entry in entries.values():
                entry.selected.discard(repo.id)

    def expire_invitations(self, now: float) -> None:
        # They are kept oldest first, so this looks at one invitation unless some are due.
        while (oldest := next(iter(self.invitations.values()), None)) and oldest.expired(now):
            self.failed_invitations[oldest.invitee] = self.invitations.pop(oldest.invitee)
