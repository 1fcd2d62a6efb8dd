"""GitHubDependabotSecret: a value for Dependabot that GitHub never shows again."""
