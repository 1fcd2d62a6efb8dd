"""What the cases of a team's and a user's role on a repository have in common."""

from tests.kinds.case import Case


class Access(Case):
    parent_kind = "GitHubRepository"
    destructive_policy = "Revoke"
    created, updated, available = "AccessConfigured", "AccessUpdated", "AccessAvailable"
    setting, declared, other = "permission", "push", "admin"

    def put(self, value):
        self.github.rest("PUT", self.path, {"permission": value})
