"""GitHubActionsSecret: a value for workflows that GitHub never shows again."""
