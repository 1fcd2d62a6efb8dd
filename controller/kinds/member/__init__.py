"""GitHubOrganizationMember: one user's membership of the organisation."""
