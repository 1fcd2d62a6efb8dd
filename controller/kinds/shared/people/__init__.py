"""Users and their invitations: for members, team members and collaborators."""
