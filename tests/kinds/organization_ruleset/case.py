from tests.kinds.shared.rulesets import DEFAULT_BRANCH, AnyRuleset


class OrganizationRuleset(AnyRuleset):
    id = "org-ruleset"
    kind = "GitHubOrganizationRuleset"
    finalizer = "organization-ruleset-finalizer"
    conditions = DEFAULT_BRANCH | {"repository_name": {"include": ["svc-*"], "exclude": []}}

    def describe(self):
        self.name = self.github.name("Baseline")
        self.collection_path = f"/orgs/{self.github.login}/rulesets"
        self.github.remove_afterwards(lambda: self._summary() and self.path)
        return self.new.organization_ruleset(self.name)


CASES = (OrganizationRuleset,)
