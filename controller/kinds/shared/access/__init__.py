"""Access to a repository: for teams' grants, collaborators and environments' reviewers."""
