"""GitHubDeployKey: an SSH key that gives access to one repository."""
