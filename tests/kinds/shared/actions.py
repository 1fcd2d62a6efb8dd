"""What the cases of secrets and variables have in common, and their three scopes."""

from tests.kinds.case import Case


class ActionsValue(Case):
    destructive_policy = "Revoke"
    setting = "value"
    service = "actions"
    collection: str
    scope: str

    def describe(self):
        self.declared, self.other = self.world.secret_value(), self.world.secret_value()
        self.name = self.github.name("DEPLOY_KEY")
        self.source = self.new.source("source", value=self.declared)
        self.parents.append(self.source)
        target, root = self.describe_target()
        self.collection_path = f"{root}/{self.collection}"
        self.path = f"{self.collection_path}/{self.name}"
        return self.new.actions_value(self.kind, target, self.source, self.name)

    def edit(self, value):
        self.world.set_data(self.source, value=value)

    def status(self):
        source = self.world.kube.get(self.source)["metadata"]
        return {
            self.name_field: self.name,
            "targetScope": self.scope,
            "sourceSecretUid": source["uid"],
            "sourceSecretResourceVersion": source["resourceVersion"],
            **self.place(),
        }

    def _extras(self):
        return {"visibility": "private"} if self.scope == "organization" else {}


class InOrganization:
    scope = "organization"

    def describe_target(self):
        root = f"/orgs/{self.github.login}/{self.service}"
        self.github.remove_afterwards(f"{root}/{self.collection}/{self.name}")
        return self.new.organization(), root

    def place(self):
        return {}

    def within(self, state):
        return state


class InRepository:
    scope = "repository"
    parent_kind = "GitHubRepository"

    def describe_target(self):
        return self.add_repository(), f"{self.repository_path}/{self.service}"

    def place(self):
        return {"repository": self.repository_name}

    def within(self, state):
        return state["repositories"][self.repository_name]


class InEnvironment:
    scope = "environment"
    parent_kind = "GitHubEnvironment"

    def describe_target(self):
        environment = self.new.environment(self.add_repository(), "production")
        self.parents.append(environment)
        return environment, f"{self.repository_path}/environments/production"

    def place(self):
        return {"repository": self.repository_name, "environment": "production"}

    def within(self, state):
        return state["repositories"][self.repository_name]["environments"]["production"]
