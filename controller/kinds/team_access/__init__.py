"""GitHubRepositoryTeamAccess: one team's role on one repository."""
