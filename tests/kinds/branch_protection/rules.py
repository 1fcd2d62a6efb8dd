"""A repository's protection rules, as a person in the organisation reads and writes them."""

LISTED = """query($owner: String!, $name: String!) { repository(owner: $owner, name: $name) {
  branchProtectionRules(first: 100) { nodes { id databaseId pattern isAdminEnforced } } } }"""


class Rules:
    def __init__(self, github, name):
        self.github, self.name = github, name
        self.path = f"/repos/{github.login}/{name}"

    def find(self, pattern="main"):
        repository = self._ask(LISTED, owner=self.github.login, name=self.name)["repository"]
        listed = repository["branchProtectionRules"]["nodes"] if repository else []
        return next((each for each in listed if each["pattern"] == pattern), None)

    def add(self, pattern="main", **settings):
        repository = self.github.rest("GET", self.path)["node_id"]
        self._mutate("create", repositoryId=repository, pattern=pattern, **settings)

    def edit(self, pattern="main", /, **settings):
        self._mutate("update", branchProtectionRuleId=self.find(pattern)["id"], **settings)

    def remove(self, pattern="main"):
        self._mutate("delete", branchProtectionRuleId=self.find(pattern)["id"])

    def held(self):
        """Every setting of each rule by its pattern, as only the simulator can tell."""
        return self.github.state()["repositories"][self.name]["branch_protections"]

    def _mutate(self, verb, **given):
        name = f"{verb}BranchProtectionRule"
        text = f"mutation($i: {verb.title()}BranchProtectionRuleInput!) "
        assert self._ask(f"{text} {{ {name}(input: $i) {{ clientMutationId }} }}", i=given)[name]

    def _ask(self, query, **variables):
        return self.github.rest("POST", "/graphql", {"query": query, "variables": variables})[
            "data"
        ]
