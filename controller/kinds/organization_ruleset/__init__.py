"""GitHubOrganizationRuleset: rules for many of the organisation's repositories at once."""
