"""GitHubEnvironment: a deployment environment of a repository, and its protection."""
