"""GitHubTeamMembership: one user's direct membership of one team."""
