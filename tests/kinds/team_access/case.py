from tests.kinds.shared.access import Access


class TeamAccess(Access):
    id = "team-access"
    kind = "GitHubRepositoryTeamAccess"
    finalizer = "team-access-finalizer"

    def describe(self):
        self.add_team()
        repository = self.add_repository()
        self.path = self.team_path + self.repository_path
        return self.new.team_access(repository, self.team_slug)

    def read(self):
        found = self.listed(f"{self.repository_path}/teams", "slug", self.team_slug)
        return found and found["permission"]

    def status(self):
        return {
            "repository": self.repository_name,
            "teamSlug": self.team_slug,
            "permission": "push",
        }


CASES = (TeamAccess,)
