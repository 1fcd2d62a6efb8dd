"""GitHubRepositoryCollaborator: one user's direct role on one repository."""
