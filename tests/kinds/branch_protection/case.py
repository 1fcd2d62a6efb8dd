from tests.kinds.branch_protection.rules import Rules
from tests.kinds.case import Case


class BranchProtection(Case):
    id = "branch-protection"
    kind = "GitHubBranchProtection"
    parent_kind = "GitHubRepository"
    finalizer = "branch-protection-finalizer"
    destructive_policy = "Delete"
    created, updated = "BranchProtectionCreated", "BranchProtectionUpdated"
    available = "BranchProtectionAvailable"
    setting, declared, other = "enforceAdmins", True, False

    def describe(self):
        repository = self.add_repository()
        self.rules = Rules(self.github, self.repository_name)
        return self.new.branch_protection(repository, enforceAdmins=self.declared)

    def read(self):
        return (found := self.rules.find()) and found["isAdminEnforced"]

    def put(self, value):
        (self.rules.edit if self.rules.find() else self.rules.add)(isAdminEnforced=value)

    def remove(self):
        self.rules.remove()

    def status(self):
        found = self.rules.find()
        return {
            "ruleID": found and found["databaseId"],
            "repository": self.repository_name,
            "pattern": "main",
        }


CASES = (BranchProtection,)
