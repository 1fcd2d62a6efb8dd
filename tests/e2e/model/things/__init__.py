"""One thing of every kind, at every scope, that can all live in the same organisation."""

from dataclasses import replace

from tests.e2e.model.things.connections import DeployKey, Webhook
from tests.e2e.model.things.parts import PARTS
from tests.e2e.model.things.people import (
    PEOPLE,
    Collaborator,
    Guest,
    Member,
    TeamAccess,
    TeamMembership,
    TeamRole,
    UserRole,
    register_users,
)
from tests.e2e.model.things.places import (
    ENVIRONMENT,
    ORGANIZATION,
    REPOSITORY,
    SPARE_TEAM,
    TEAM,
    Environment,
    Repository,
    Team,
)
from tests.e2e.model.things.rules import (
    BranchProtection,
    CustomProperty,
    OrganizationRuleset,
    Ruleset,
)
from tests.e2e.model.things.values import ActionsValue, Secret, Variable, values_called

__all__ = [
    "ORGANIZATION",
    "PARTS",
    "PEOPLE",
    "Environment",
    "Guest",
    "Repository",
    "Secret",
    "Team",
    "Variable",
    "register_users",
]

PARENTS = (REPOSITORY, TEAM, ENVIRONMENT)


def leaves(stem, team):
    """Each is about a different user, so that removing one never takes another with it."""
    return (
        Member(f"{stem}-joiner"),
        TeamMembership(f"{stem}-teammate"),
        TeamAccess(team),
        Collaborator(f"{stem}-helper"),
        UserRole(f"{stem}-officer"),
        TeamRole(team),
        Ruleset(stem),
        OrganizationRuleset(stem),
        BranchProtection(stem),
        CustomProperty(stem),
        DeployKey(stem),
        Webhook(f"org-{stem}-hook"),
        Webhook(f"repo-{stem}-hook", (REPOSITORY,)),
        *values_called(stem),
    )


LEAVES = leaves("our", TEAM.name)


def other_target(thing):
    """What the same manifest declares once it has a new target. None if it cannot have one."""
    if isinstance(thing, TeamMembership):
        return replace(thing, within=(SPARE_TEAM,))
    if isinstance(thing, ActionsValue):
        return replace(thing, within=thing.scopes[(len(thing.within) + 1) % len(thing.scopes)])
    return None
