from tests.kinds.shared.rulesets import DEFAULT_BRANCH, AnyRuleset


class Ruleset(AnyRuleset):
    id = "ruleset"
    kind = "GitHubRepositoryRuleset"
    parent_kind = "GitHubRepository"
    finalizer = "repository-ruleset-finalizer"
    name = "Protect main"
    conditions = DEFAULT_BRANCH

    def describe(self):
        repository = self.add_repository()
        self.collection_path = f"{self.repository_path}/rulesets"
        return self.new.ruleset(repository, self.name)

    def status(self):
        return super().status() | {"repository": self.repository_name}


CASES = (Ruleset,)
