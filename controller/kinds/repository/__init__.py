"""GitHubRepository: a repository and its settings."""
