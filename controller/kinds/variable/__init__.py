"""GitHubActionsVariable: a plain-text value for workflows."""
