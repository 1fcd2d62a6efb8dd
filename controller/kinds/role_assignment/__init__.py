"""GitHubOrganizationRoleAssignment: one role in the organisation, of one team or user."""
