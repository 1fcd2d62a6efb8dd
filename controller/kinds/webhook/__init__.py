"""GitHubWebhook: an address that GitHub sends a repository's or the organisation's events to."""
