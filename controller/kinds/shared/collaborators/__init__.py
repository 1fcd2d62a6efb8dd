"""Direct grants and invitations to repositories: for collaborators, and for offboarding."""
