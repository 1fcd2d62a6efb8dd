"""GitHubBranchProtection: a classic protection rule, for the branches that match a pattern."""
