"""The things that others live in."""

import re
from dataclasses import dataclass, field

from tests.e2e.model.things.thing import Thing, find, named


class Organization(Thing):
    kind, setting, permanent = "GitHubOrganization", "description", True

    def _manifest(self, world, **spec):
        return world.new.organization_settings(**spec)

    def _entry(self, world, state):
        return state["settings"]

    def writes(self, world):
        return f"^/orgs/{world.github.login}$"

    def change(self, world, entry, value):
        return "PATCH", f"/orgs/{world.github.login}", {"description": self.values[value]}


@dataclass(frozen=True)
class Repository(Thing):
    # Those that its manifest declares. Each follows the index of the description.
    parts: tuple = field(default=(), compare=False, repr=False)

    kind, destructive_policy, setting = "GitHubRepository", "Delete", "description"

    def manifest(self, world, value, **spec):
        return super().manifest(world, value, **self._fields(value), **spec)

    def edit(self, world, manifest, value, **spec):
        return super().edit(world, manifest, value, **self._fields(value), **spec)

    def _fields(self, value):
        return {part.field: part.spec(part.values[value]) for part in self.parts}

    def declared(self, world, value):
        return self.values[value], *(part.values[value] for part in self.parts)

    def value(self, world, state):
        entry = self.entry(world, state)
        return entry and (entry["description"], *(part.held(entry) for part in self.parts))

    def _manifest(self, world, **spec):
        return world.new.repository(self.name, topics=["managed"], **spec)

    def _entry(self, world, state):
        return find(state, "repositories", self.name)

    def writes(self, world):
        below = "|".join(["/topics", *(part.writes for part in self.parts)])
        own = rf"^(/repositories/\d+|/repos/[^/]+/{self.name})({below})?$"
        return f"^/orgs/[^/]+/(repos|properties/values)$|{own}"

    def is_removed_by(self, world, request):
        of_a_part = any(re.search(f"({it.writes})$", request.path) for it in self.parts)
        return request.verb == "DELETE" and not of_a_part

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
        return find(state, "teams", self.name)

    def writes(self, world):
        """GitHub puts a team's creator in it, and the team's object takes them out."""
        return rf"^/orgs/[^/]+/teams$|/team/\d+(/memberships/{world.github.org.owner})?$"

    def is_removed_by(self, world, request):
        return request.verb == "DELETE" and not request.path.endswith(world.github.org.owner)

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


ORGANIZATION = Organization("settings")


def repository_path(world):
    return f"/repos/{world.github.login}/{REPOSITORY.name}"


def root(world, within):
    """The path of the organisation, or of the repository for what is `within` that."""
    return repository_path(world) if within else f"/orgs/{world.github.login}"


def holder(state, within):
    """What the state has on the organisation, the repository or the environment."""
    for key, parent in zip(("repositories", "environments"), within, strict=False):
        state = find(state, key, parent.name)
    return state


class Environment(Thing):
    kind, destructive_policy, within = "GitHubEnvironment", "Delete", (REPOSITORY,)

    def _manifest(self, world, **spec):
        return world.new.environment(named(REPOSITORY), self.name, **spec)

    def _entry(self, world, state):
        return find(state, "repositories", REPOSITORY.name, "environments", self.name)

    def edit(self, world, manifest, value, **spec):
        return world.edit(manifest, **spec)

    def writes(self, world):
        return f"^{self.path(world, None)}$"

    def path(self, world, entry):
        return f"{repository_path(world)}/environments/{self.name}"

    def change(self, world, entry, value):
        return "PUT", self.path(world, entry), {}


ENVIRONMENT = Environment("production")
