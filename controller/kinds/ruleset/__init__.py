"""GitHubRepositoryRuleset: rules for a repository's branches, tags or pushes."""
