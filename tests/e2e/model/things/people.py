"""The things that give somebody access."""

from dataclasses import dataclass

from tests.e2e.model.things.places import REPOSITORY, SPARE_TEAM, TEAM, Team, repository_path
from tests.e2e.model.things.thing import Thing, find, named, user
from tests.kinds.shared import roles

ROLE = "all_repo_triage"


class Member(Thing):
    kind, setting, values = "GitHubOrganizationMember", "role", ("member", "admin", "member")

    def _manifest(self, world, **spec):
        return world.new.member(user(world, self.name), **spec)

    def _entry(self, world, state):
        login = user(world, self.name)
        return find(state, "members", login) or find(state, "invitations", login)

    def writes(self, world):
        return f"^{self.path(world, None)}$"

    def path(self, world, entry):
        return f"/orgs/{world.github.login}/memberships/{user(world, self.name)}"


@dataclass(frozen=True)
class TeamMembership(Thing):
    within: tuple = (TEAM,)

    kind, setting, values = "GitHubTeamMembership", "role", ("member", "maintainer", "member")

    def _manifest(self, world, **spec):
        return world.new.membership(named(self.within[0]), user(world, self.name), **spec)

    def _entry(self, world, state):
        return find(state, "teams", self.within[0].name, "members", user(world, self.name))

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
    names_its_team = True

    @property
    def within(self):
        return Team(self.name), REPOSITORY

    def _manifest(self, world, **spec):
        return world.new.team_access(named(REPOSITORY), self.name, **spec)

    def _entry(self, world, state):
        return find(state, "repositories", REPOSITORY.name, "teams", self.name)

    def writes(self, world):
        return rf"/(?:team/\d+|teams/{self.name}){repository_path(world)}$"

    def path(self, world, entry):
        return f"/orgs/{world.github.login}/teams/{self.name}{repository_path(world)}"


class Collaborator(Thing):
    kind, setting = "GitHubRepositoryCollaborator", "permission"
    values, within = ("push", "admin", "triage"), (REPOSITORY,)

    def _manifest(self, world, **spec):
        return world.new.collaborator(named(REPOSITORY), user(world, self.name), **spec)

    def _entry(self, world, state):
        repository, login = find(state, "repositories", REPOSITORY.name), user(world, self.name)
        return find(repository, "collaborators", login) or find(repository, "invitations", login)

    def writes(self, world):
        return f"^{self.path(world, None)}$"

    def path(self, world, entry):
        return f"{repository_path(world)}/collaborators/{user(world, self.name)}"


class Guest(Collaborator):
    """A collaborator from outside the organisation, whom GitHub may have to invite."""

    def writes(self, world):
        return rf"{super().writes(world)}|^{repository_path(world)}/invitations/\d+$"


class _RoleAssignment(Thing):
    kind = "GitHubOrganizationRoleAssignment"

    def _manifest(self, world, **spec):
        return roles.assignment(world.new, ROLE, **{self.field: self.holder(world)}, **spec)

    def _entry(self, world, state):
        holders = find(state, "organization_roles", ROLE, self.sort) or ()
        return {"assignment": "direct"} if self.holder(world) in holders else None

    def edit(self, world, manifest, value, **spec):
        return world.edit(manifest, **spec)

    def writes(self, world):
        return rf"/organization-roles/{self.sort}/{self.holder(world)}/\d+$"

    def path(self, world, entry):
        return roles.assignment_path(world.github, ROLE, f"{self.sort}/{self.holder(world)}")

    def change(self, world, entry, value):
        return "PUT", self.path(world, entry)


class UserRole(_RoleAssignment):
    sort, field = "users", "username"

    def holder(self, world):
        return user(world, self.name)


class TeamRole(_RoleAssignment):
    """Named after its team."""

    sort, field, names_its_team = "teams", "teamSlug", True

    @property
    def within(self):
        return (Team(self.name),)

    def holder(self, world):
        return self.name


PEOPLE = (Member, TeamMembership, Collaborator, UserRole)


def register_users(world, things):
    for thing in things:
        if isinstance(thing, Member | Guest):
            world.github.outsider(thing.name)
        elif isinstance(thing, PEOPLE):
            world.github.member(thing.name)
