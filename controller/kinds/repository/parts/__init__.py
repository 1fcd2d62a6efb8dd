"""The parts of a repository that GitHub keeps behind routes of their own, each in its own file."""
