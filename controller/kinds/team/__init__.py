"""GitHubTeam: a team of the organisation."""
