from tests.kinds.case import Case
from tests.kinds.shared.properties import define, definition, definition_path


class CustomProperty(Case):
    id = "custom-property"
    kind = "GitHubCustomProperty"
    finalizer = "custom-property-finalizer"
    destructive_policy = "Delete"
    created, updated = "CustomPropertyCreated", "CustomPropertyUpdated"
    available = "CustomPropertyAvailable"
    setting, declared, other = "description", "How much it matters", "Something else"

    def describe(self):
        self.name = self.github.name("Tier")
        self.path = definition_path(self.github, self.name)
        self.github.remove_afterwards(self.path)
        return definition(self.new, self.name, "gold", "silver", description=self.declared)

    def read(self):
        return self.field("description")

    def put(self, value):
        define(self.github, self.name, "gold", "silver", description=value)

    def status(self):
        return {
            "propertyName": self.name,
            "valueType": "single_select",
            "valuesEditableBy": "org_actors",
            "sourceType": "organization",
        }


CASES = (CustomProperty,)
