"""The REST handlers. Importing this package registers every route.

A handler runs without yielding, and checks all of its input before it changes anything, unless
GitHub is known to fail half-way.
"""

from sandbox.github.rest import (
    accounts,
    actions,
    actions_permissions,
    apps,
    autolinks,
    branches,
    collaborators,
    custom_roles,
    deploy_keys,
    environments,
    hooks,
    labels,
    members,
    organization,
    organization_roles,
    outside_collaborators,
    pages,
    properties,
    repositories,
    rulesets,
    security,
    security_configurations,
    teams,
)

__all__ = [
    "accounts",
    "actions",
    "actions_permissions",
    "apps",
    "autolinks",
    "branches",
    "collaborators",
    "custom_roles",
    "deploy_keys",
    "environments",
    "hooks",
    "labels",
    "members",
    "organization",
    "organization_roles",
    "outside_collaborators",
    "pages",
    "properties",
    "repositories",
    "rulesets",
    "security",
    "security_configurations",
    "teams",
]
