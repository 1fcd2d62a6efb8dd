from tests.kinds.shared.actions import ActionsValue, InEnvironment, InOrganization, InRepository


class Variable(ActionsValue):
    kind = "GitHubActionsVariable"
    finalizer = "actions-variable-finalizer"
    created, updated, available = "VariableCreated", "VariableUpdated", "VariableAvailable"
    collection, name_field = "variables", "variableName"

    def read(self):
        return self.field("value")

    def put(self, value, name=None):
        body = {"name": name or self.name, "value": value} | self._extras()
        if not name and self.github.find(self.path):
            self.github.rest("PATCH", self.path, body)
        else:
            self.github.rest("POST", self.collection_path, body)


class RepositoryVariable(InRepository, Variable):
    id = "repository-variable"


class EnvironmentVariable(InEnvironment, Variable):
    id = "environment-variable"


class OrganizationVariable(InOrganization, Variable):
    id = "organization-variable"


CASES = (RepositoryVariable, EnvironmentVariable, OrganizationVariable)
