"""What the cases of a repository's and the organisation's ruleset have in common."""

from tests.kinds.case import Case

DEFAULT_BRANCH = {"ref_name": {"include": ["~DEFAULT_BRANCH"], "exclude": []}}


class AnyRuleset(Case):
    destructive_policy = "Delete"
    created, updated, available = "RulesetCreated", "RulesetUpdated", "RulesetAvailable"
    setting, declared, other = "enforcement", "active", "disabled"
    name: str
    collection_path: str
    conditions: dict  # as GitHub has them

    @property
    def path(self):
        return f"{self.collection_path}/{self._summary()['id']}"

    def read(self):
        return (found := self._summary()) and found["enforcement"]

    def put(self, value):
        body = {
            "name": self.name,
            "target": "branch",
            "enforcement": value,
            "conditions": self.conditions,
            "rules": [{"type": "deletion"}],
        }
        if self._summary():
            self.github.rest("PUT", self.path, body)
        else:
            self.github.rest("POST", self.collection_path, body)

    def status(self):
        return {
            "rulesetID": self.field("id"),
            "rulesetName": self.name,
            "target": "branch",
            "enforcement": self.declared,
        }

    def _summary(self):
        return self.listed(self.collection_path, "name", self.name)
