"""GitHubOrganization: the settings of the organisation itself, and its Actions policy."""
