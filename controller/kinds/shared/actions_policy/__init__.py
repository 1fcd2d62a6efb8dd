"""What GitHub Actions may do, as the organisation and each repository decide it."""
