"""One thing of every kind, at every scope, that can all live in the same organisation.

A thing knows its manifest, where the simulator's state shows it, which of the operator's writes
are aimed at it, and how a person changes it. Its setting is one of `values`, picked by index.
"""

import base64
import re
from dataclasses import dataclass, replace

from nacl.public import PublicKey, SealedBox

ROLE_SPELLINGS = {"read": "pull", "write": "push"}
# What the state lists inside a repository, a team or an environment.
CONTENTS = {
    *("rulesets", "teams", "collaborators", "invitations", "environments"),
    *("secrets", "variables", "members", "repositories"),
}


def user(world, name):
    return f"{world.github.login}-{name}"


def _repository(world):
    return f"/repos/{world.github.login}/{REPOSITORY.name}"


def _named(thing):
    return {"kind": thing.kind, "metadata": {"name": thing.name}}


def _find(state, *keys):
    for key in keys:
        state = (state or {}).get(key)
    return state


@dataclass(frozen=True)
class Thing:
    name: str

    destructive_policy = "Revoke"
    setting = None  # the field of the spec
    values = ("one", "two", "three")
    within = ()  # the things that it lives in, the nearest last

    @property
    def slot(self):
        """Its manifest, as scripts name it. A new target keeps the slot."""
        return f"{type(self).__name__}/{self.name}"

    def manifest(self, world, value, **spec):
        setting = {self.setting: self.values[value]} if self.setting else {}
        return self._manifest(world, meta=self.name, **setting, **spec)

    def entry(self, world, state):
        """What the state has on the thing itself, or None."""
        found = self._entry(world, state)
        if isinstance(found, dict):
            return {key: value for key, value in found.items() if key not in CONTENTS}
        return found

    def value(self, world, state):
        found = self.entry(world, state)
        if isinstance(found, dict):
            found = found.get(self.setting) or found.get("role") or ""
        return ROLE_SPELLINGS.get(found, found)

    def declared(self, world, value):
        return self.values[value] if self.setting else ""

    def edit(self, world, manifest, value, **spec):
        return world.edit(manifest, **({self.setting: self.values[value]} | spec))

    def is_aimed_at_by(self, world, request):
        return re.search(self.writes(world), request.path) is not None

    def removal(self, world, entry):
        """The request with which a person removes it."""
        return "DELETE", self.path(world, entry)

    def change(self, world, entry, value):
        """The request with which a person creates or changes it."""
        return "PUT", self.path(world, entry), {self.setting: self.values[value]}


class Repository(Thing):
    kind, destructive_policy, setting = "GitHubRepository", "Delete", "description"

    def _manifest(self, world, **spec):
        return world.new.repository(self.name, topics=["managed"], **spec)

    def _entry(self, world, state):
        return _find(state, "repositories", self.name)

    def writes(self, world):
        return rf"^/orgs/[^/]+/repos$|^/repositories/\d+$|^/repos/[^/]+/{self.name}(/topics)?$"

    def path(self, world, entry):
        return f"/repos/{world.github.login}/{entry['name']}"

    def path_by_id(self, world, entry):
        return f"/repositories/{entry['id']}"

    def change(self, world, entry, value):
        body = {"description": self.values[value]}
        if entry:
            return "PATCH", self.path_by_id(world, entry), body
        body |= {"name": self.name, "private": True}
        return "POST", f"/orgs/{world.github.login}/repos", body


class Team(Thing):
    kind, destructive_policy, setting = "GitHubTeam", "Delete", "description"

    def _manifest(self, world, **spec):
        return world.new.team(self.name, **spec)

    def _entry(self, world, state):
        return _find(state, "teams", self.name)

    def writes(self, world):
        """GitHub puts a team's creator in it, and the team's object takes them out."""
        return rf"^/orgs/[^/]+/teams$|/team/\d+(/memberships/{world.github.org.owner})?$"

    def path(self, world, entry):
        return f"/organizations/{world.github.org.id}/team/{entry['id']}"

    path_by_id = path

    def change(self, world, entry, value):
        body = {"description": self.values[value]}
        if entry:
            return "PATCH", self.path(world, entry), body
        body |= {"name": self.name, "privacy": "closed"}
        return "POST", f"/orgs/{world.github.login}/teams", body


class SpareTeam(Team):
    """Somewhere for a membership to move to. It is always there, and nothing may write to it."""

    def writes(self, world):
        return "^$"


REPOSITORY, TEAM, SPARE_TEAM = Repository("api"), Team("core"), SpareTeam("spare")


class Member(Thing):
    kind, setting, values = "GitHubOrganizationMember", "role", ("member", "admin", "member")

    def _manifest(self, world, **spec):
        return world.new.member(user(world, self.name), **spec)

    def _entry(self, world, state):
        login = user(world, self.name)
        return _find(state, "members", login) or _find(state, "invitations", login)

    def writes(self, world):
        return f"^{self.path(world, None)}$"

    def path(self, world, entry):
        return f"/orgs/{world.github.login}/memberships/{user(world, self.name)}"


@dataclass(frozen=True)
class TeamMembership(Thing):
    within: tuple = (TEAM,)

    kind, setting, values = "GitHubTeamMembership", "role", ("member", "maintainer", "member")

    def _manifest(self, world, **spec):
        return world.new.membership(_named(self.within[0]), user(world, self.name), **spec)

    def _entry(self, world, state):
        return _find(state, "teams", self.within[0].name, "members", user(world, self.name))

    def writes(self, world):
        """`Person.operator_writes` puts the spare team's name in place of its ID."""
        number = SPARE_TEAM.name if SPARE_TEAM in self.within else r"\d+"
        team = f"(?:team/{number}|teams/{self.within[0].name})"
        return f"/{team}/memberships/{user(world, self.name)}$"

    def path(self, world, entry):
        team = f"/orgs/{world.github.login}/teams/{self.within[0].name}"
        return f"{team}/memberships/{user(world, self.name)}"


class TeamAccess(Thing):
    """Named after its team."""

    kind, setting, values = "GitHubRepositoryTeamAccess", "permission", ("push", "admin", "triage")

    @property
    def within(self):
        return Team(self.name), REPOSITORY

    def _manifest(self, world, **spec):
        return world.new.team_access(_named(REPOSITORY), self.name, **spec)

    def _entry(self, world, state):
        return _find(state, "repositories", REPOSITORY.name, "teams", self.name)

    def writes(self, world):
        return rf"/(?:team/\d+|teams/{self.name}){_repository(world)}$"

    def path(self, world, entry):
        return f"/orgs/{world.github.login}/teams/{self.name}{_repository(world)}"


class Collaborator(Thing):
    kind, setting = "GitHubRepositoryCollaborator", "permission"
    values, within = ("push", "admin", "triage"), (REPOSITORY,)

    def _manifest(self, world, **spec):
        return world.new.collaborator(_named(REPOSITORY), user(world, self.name), **spec)

    def _entry(self, world, state):
        repository, login = _find(state, "repositories", REPOSITORY.name), user(world, self.name)
        return _find(repository, "collaborators", login) or _find(repository, "invitations", login)

    def writes(self, world):
        return f"^{self.path(world, None)}$"

    def path(self, world, entry):
        return f"{_repository(world)}/collaborators/{user(world, self.name)}"


class Guest(Collaborator):
    """A collaborator from outside the organisation, whom GitHub may have to invite."""

    def writes(self, world):
        return rf"{super().writes(world)}|^{_repository(world)}/invitations/\d+$"


class Ruleset(Thing):
    kind, destructive_policy, setting = "GitHubRepositoryRuleset", "Delete", "enforcement"
    values, within = ("active", "disabled", "evaluate"), (REPOSITORY,)

    def _manifest(self, world, **spec):
        return world.new.ruleset(_named(REPOSITORY), self.name, **spec)

    def _entry(self, world, state):
        return _find(state, "repositories", REPOSITORY.name, "rulesets", self.name)

    def writes(self, world):
        return rf"^{_repository(world)}/rulesets(/\d+)?$"

    def path(self, world, entry):
        return f"{_repository(world)}/rulesets/{entry['id']}"

    def change(self, world, entry, value):
        body = {
            "name": self.name,
            "target": "branch",
            "enforcement": self.values[value],
            "conditions": {"ref_name": {"include": ["~DEFAULT_BRANCH"], "exclude": []}},
            "rules": [{"type": "deletion"}],
        }
        if entry:
            return "PUT", self.path(world, entry), body
        return "POST", f"{_repository(world)}/rulesets", body


class Environment(Thing):
    kind, destructive_policy, within = "GitHubEnvironment", "Delete", (REPOSITORY,)

    def _manifest(self, world, **spec):
        return world.new.environment(_named(REPOSITORY), self.name, **spec)

    def _entry(self, world, state):
        return _find(state, "repositories", REPOSITORY.name, "environments", self.name)

    def edit(self, world, manifest, value, **spec):
        return world.edit(manifest, **spec)

    def writes(self, world):
        return f"^{self.path(world, None)}$"

    def path(self, world, entry):
        return f"{_repository(world)}/environments/{self.name}"

    def change(self, world, entry, value):
        return "PUT", self.path(world, entry), {}


ENVIRONMENT = Environment("production")


@dataclass(frozen=True)
class ActionsValue(Thing):
    within: tuple = ()

    setting = "value"

    @property
    def key(self):
        return self.name.upper().replace("-", "_")

    def manifest(self, world, value, **spec):
        """Also puts the value in the source Secret."""
        source = self._source(world, value)
        if world.kube.find(source):
            self._fill(world, value)
        else:
            world.apply(source)
        target = _named(self.within[-1]) if self.within else world.new.organization()
        return world.new.actions_value(self.kind, target, source, self.key, meta=self.name, **spec)

    def declared(self, world, value):
        marker = f"marker-{self.values[value]}-of-{self.name}"
        world.sensitive.add(marker)
        return marker

    def edit(self, world, manifest, value, **spec):
        self._fill(world, value)
        return world.edit(manifest, **spec)

    def _source(self, world, value):
        return world.new.source(self.name, value=self.declared(world, value))

    def _fill(self, world, value):
        world.set_data(self._source(world, value), value=self.declared(world, value))

    def _entry(self, world, state):
        for key, parent in zip(("repositories", "environments"), self.within, strict=False):
            state = _find(state, key, parent.name)
        return _find(state, self.collection, self.key)

    def writes(self, world):
        return f"^{self._root(world)}(/{self.key})?$"

    def path(self, world, entry):
        return f"{self._root(world)}/{self.key}"

    def _root(self, world):
        roots = (
            f"/orgs/{world.github.login}/actions",
            f"{_repository(world)}/actions",
            f"{_repository(world)}/environments/{ENVIRONMENT.name}",
        )
        return f"{roots[len(self.within)]}/{self.collection}"

    def _sharing(self):
        return {} if self.within else {"visibility": "private"}


class Secret(ActionsValue):
    kind, collection = "GitHubActionsSecret", "secrets"

    def change(self, world, entry, value):
        github = world.github
        target = f"{self._root(world)}/public-key"
        reply = github.simulator.rest(github.org.token, "GET", target, check=False)
        if reply.status != 200:
            return None
        box = SealedBox(PublicKey(base64.b64decode(reply.body["key"])))
        sealed = base64.b64encode(box.encrypt(f"typed-{value}".encode())).decode()
        body = {"key_id": reply.body["key_id"], "encrypted_value": sealed}
        return "PUT", self.path(world, entry), body | self._sharing()


class Variable(ActionsValue):
    kind, collection = "GitHubActionsVariable", "variables"

    def change(self, world, entry, value):
        body = {"name": self.key, "value": f"typed-{value}"} | self._sharing()
        if entry:
            return "PATCH", self.path(world, entry), body
        return "POST", self._root(world), body


SCOPES = {"org": (), "repo": (REPOSITORY,), "env": (REPOSITORY, ENVIRONMENT)}
PARENTS = (REPOSITORY, TEAM, ENVIRONMENT)


def values_called(stem):
    return tuple(
        kind(f"{scope}-{stem}-{kind.collection}", within)
        for kind in (Secret, Variable)
        for scope, within in SCOPES.items()
    )


# Each is about a different user, so that removing one never takes another with it.
LEAVES = (
    Member("joiner"),
    TeamMembership("teammate"),
    TeamAccess(TEAM.name),
    Collaborator("helper"),
    Ruleset("main"),
    *values_called("our"),
)
PEOPLE = (Member, TeamMembership, Collaborator)


def other_target(thing):
    """What the same manifest declares once it has a new target. None if it cannot have one."""
    if isinstance(thing, TeamMembership):
        return replace(thing, within=(SPARE_TEAM,))
    if isinstance(thing, ActionsValue):
        return replace(thing, within=[*SCOPES.values()][(len(thing.within) + 1) % len(SCOPES)])
    return None


def register_users(world, things):
    for thing in things:
        if isinstance(thing, Member | Guest):
            world.github.outsider(thing.name)
        elif isinstance(thing, TeamMembership | Collaborator):
            world.github.member(thing.name)
