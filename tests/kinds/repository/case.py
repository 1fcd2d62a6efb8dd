from tests.kinds.case import Case


class Repository(Case):
    id = "repository"
    kind = "GitHubRepository"
    finalizer = "repository-finalizer"
    destructive_policy = "Delete"
    created, updated, available = "RepositoryCreated", "RepositoryUpdated", "RepositoryAvailable"
    setting, declared, other = "description", "As declared", "Something else"

    def describe(self):
        self.name = self.github.name("api")
        self.path = f"/repos/{self.github.login}/{self.name}"
        self.github.remove_afterwards(self.path)
        return self.new.repository(self.name, description=self.declared)

    def read(self):
        return self.field("description")

    def put(self, value):
        if self.github.find(self.path):
            self.github.rest("PATCH", self.path, {"description": value})
        else:
            body = {"name": self.name, "description": value, "private": True}
            self.github.rest("POST", f"/orgs/{self.github.login}/repos", body)

    def status(self):
        return {
            "repositoryId": self.field("id"),
            "url": self.field("html_url"),
            "visibility": "private",
            "description": self.declared,
        }


CASES = (Repository,)
