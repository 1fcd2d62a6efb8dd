from urllib.parse import quote

from tests.kinds.case import Case


class Environment(Case):
    id = "environment"
    kind = "GitHubEnvironment"
    parent_kind = "GitHubRepository"
    finalizer = "environment-finalizer"
    destructive_policy = "Delete"
    created, updated, available = "EnvironmentCreated", "EnvironmentCreated", "EnvironmentAvailable"
    setting, declared = None, "staging/eu west"  # only its existence is managed

    def describe(self):
        repository = self.add_repository()
        self.path = f"{self.repository_path}/environments/{quote(self.declared, safe='')}"
        return self.new.environment(repository, self.declared)

    def read(self):
        return self.field("name")

    def put(self, value):
        self.github.rest("PUT", self.path, {})

    def status(self):
        return {
            "environmentId": self.field("id"),
            "repository": self.repository_name,
            "environment": self.declared,
        }


CASES = (Environment,)
