"""What a pruning script is about: two things of each collection, and the ways to a repository."""

from dataclasses import dataclass

from tests.e2e.model.things import leaves
from tests.e2e.model.things.people import (
    Collaborator,
    Member,
    TeamAccess,
    TeamMembership,
    TeamRole,
    UserRole,
)
from tests.e2e.model.things.places import (
    ENVIRONMENT,
    ORGANIZATION,
    REPOSITORY,
    TEAM,
    Environment,
    Team,
    holder,
    repository_path,
)
from tests.e2e.model.things.thing import Thing, find, user


@dataclass(frozen=True)
class Listed(Thing):
    """An entry of a list in the repository's spec. It has no object of its own."""

    kind, within = "GitHubRepository", (REPOSITORY,)

    def _entry(self, world, state):
        return find(holder(state, self.within), self.collection, self.key)

    def change(self, world, entry, value):
        return "POST", f"{repository_path(world)}/{self.collection}", self.body


class Label(Listed):
    collection = "labels"
    key = property(lambda self: self.name)
    body = listing = property(lambda self: {"name": self.name, "color": "aa0000"})

    def writes(self, world):
        return f"/labels/{self.name}$"


class Autolink(Listed):
    collection, template = "autolinks", "https://example.com/<num>"
    key = property(lambda self: f"{self.name.upper()}-")
    body = property(lambda self: {"key_prefix": self.key, "url_template": self.template})
    listing = property(lambda self: {"keyPrefix": self.key, "urlTemplate": self.template})

    def writes(self, world):
        return r"/autolinks/\d+$"

    def mark(self, world, entry):
        github = world.github
        listed = github.rest("GET", f"{repository_path(world)}/autolinks")
        return next((str(it["id"]) for it in listed if it["key_prefix"] == self.key), None)


class Grant(Collaborator):
    """Its role is above any other, since GitHub hides a direct grant that another outranks."""

    values = ("admin",)

    def writes(self, world):
        return f"/(outside_)?collaborators/{user(world, self.name)}$"


OTHER_TEAM = Team("other")
TEAMS = (TEAM, OTHER_TEAM)
PARENTS = (ORGANIZATION, REPOSITORY, ENVIRONMENT, *TEAMS)
# She has a private fork of the repository whenever she can have one.
ANN = Member("ann")
OUTSIDER = Grant("guest")
# The things that give her the repository, if all of them are there.
ROUTES = (
    (Grant(ANN.name),),
    (UserRole(ANN.name),),
    *(
        (team, TeamMembership(ANN.name, (team,)), grant(team.name))
        for team in TEAMS
        for grant in (TeamAccess, TeamRole)
    ),
)
ACCESS = (*dict.fromkeys(thing for route in ROUTES for thing in route), ANN, OUTSIDER)

COLLECTIONS = {
    "GitHubOrganizationMember": "members",
    "GitHubTeam": "teams",
    "GitHubTeamMembership": "members",
    "GitHubRepositoryTeamAccess": "teams",
    "GitHubRepositoryCollaborator": "collaborators",
    "GitHubOrganizationRoleAssignment": "roleAssignments",
    "GitHubRepositoryRuleset": "rulesets",
    "GitHubOrganizationRuleset": "rulesets",
    "GitHubBranchProtection": "branchProtections",
    "GitHubEnvironment": "environments",
    "GitHubDeployKey": "deployKeys",
    "GitHubWebhook": "webhooks",
    "GitHubActionsSecret": "secrets",
    "GitHubActionsVariable": "variables",
    "GitHubDependabotSecret": "dependabotSecrets",
}


def parent(thing):
    """The thing whose object this one's refers to, if any."""
    above = [it for it in thing.within if not (thing.names_its_team and it in TEAMS)]
    return above[-1] if above else None


def parents(thing):
    above = parent(thing)
    return (*parents(above), above) if above else ()


def place(thing):
    """The thing whose `spec.undeclared` is about this one, and the name of the collection there."""
    if thing == OUTSIDER:
        return ORGANIZATION, "outsideCollaborators"
    collection = thing.collection if isinstance(thing, Listed) else COLLECTIONS[thing.kind]
    return parent(thing) or ORGANIZATION, collection


def places(thing):
    """Whoever has a direct grant and is no member is in two collections."""
    if isinstance(thing, Grant):
        return (REPOSITORY, "collaborators"), (ORGANIZATION, "outsideCollaborators")
    return (place(thing),)


def supports(thing):
    """The things whose removal would end this one too."""
    hers = thing != ANN and thing.name == ANN.name
    return (*(it for it in thing.within if it != REPOSITORY), *[ANN] * hers)


def _settings(stem):
    found = (*leaves(stem, stem), Environment(stem), Label(stem), Autolink(stem))
    about_access = {each.kind for each in ACCESS}
    prunable = COLLECTIONS.keys() - about_access
    return [it for it in found if isinstance(it, Listed) or it.kind in prunable]


# The organisation has no collection of Dependabot secrets.
PAIRS = tuple(
    pair
    for pair in zip(_settings("one"), _settings("two"), strict=True)
    if place(pair[0]) != (ORGANIZATION, "dependabotSecrets")
)


def key(thing):
    """Its name in a script, and the stem of its objects' names."""
    team = [it.name for it in thing.within if isinstance(thing, TeamMembership)]
    return "-".join([type(thing).__name__.lower(), *team, thing.name])


THINGS = {
    key(each): each
    for each in (
        ORGANIZATION,
        REPOSITORY,
        ENVIRONMENT,
        *ACCESS,
        *(it for two in PAIRS for it in two),
    )
}
