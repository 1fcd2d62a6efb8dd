from tests.kinds.case import Case


class Team(Case):
    id = "team"
    kind = "GitHubTeam"
    finalizer = "team-finalizer"
    destructive_policy = "Delete"
    created, updated, available = "TeamCreated", "TeamUpdated", "TeamAvailable"
    setting, declared, other = "description", "As declared", "Something else"

    def describe(self):
        self.name = self.github.name("Core Platform")
        self.slug = self.name.lower().replace(" ", "-")
        self.path = f"/orgs/{self.github.login}/teams/{self.slug}"
        self.github.remove_afterwards(self.path)
        return self.new.team(self.name, description=self.declared)

    def read(self):
        return self.field("description")

    def put(self, value):
        if self.github.find(self.path):
            self.github.rest("PATCH", self.path, {"description": value})
        else:
            body = {"name": self.name, "description": value, "privacy": "closed"}
            self.github.rest("POST", f"/orgs/{self.github.login}/teams", body)

    def status(self):
        return {
            "teamId": self.field("id"),
            "name": self.name,
            "slug": self.slug,
            "description": self.declared,
            "privacy": "closed",
        }


CASES = (Team,)
