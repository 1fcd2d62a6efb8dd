"""The things that govern repositories: rulesets, branch protection and custom properties."""

from tests.e2e.model.things.places import REPOSITORY, holder, root
from tests.e2e.model.things.thing import Thing, find, named
from tests.kinds.branch_protection.rules import LISTED
from tests.kinds.shared import properties
from tests.kinds.shared.rulesets import DEFAULT_BRANCH


class Ruleset(Thing):
    kind, destructive_policy, setting = "GitHubRepositoryRuleset", "Delete", "enforcement"
    values, within = ("active", "disabled", "evaluate"), (REPOSITORY,)
    conditions = DEFAULT_BRANCH

    def _manifest(self, world, **spec):
        return world.new.ruleset(named(REPOSITORY), self.name, **spec)

    def _entry(self, world, state):
        return find(holder(state, self.within), "rulesets", self.name)

    def writes(self, world):
        return rf"^{root(world, self.within)}/rulesets(/\d+)?$"

    def path(self, world, entry):
        return f"{root(world, self.within)}/rulesets/{entry['id']}"

    def change(self, world, entry, value):
        body = {
            "name": self.name,
            "target": "branch",
            "enforcement": self.values[value],
            "conditions": self.conditions,
            "rules": [{"type": "deletion"}],
        }
        if entry:
            return "PUT", self.path(world, entry), body
        return "POST", f"{root(world, self.within)}/rulesets", body


class OrganizationRuleset(Ruleset):
    kind, within = "GitHubOrganizationRuleset", ()
    conditions = DEFAULT_BRANCH | {"repository_name": {"include": ["svc-*"], "exclude": []}}

    def _manifest(self, world, **spec):
        return world.new.organization_ruleset(self.name, **spec)


class BranchProtection(Thing):
    """Named after its pattern. GitHub takes its writes as GraphQL mutations."""

    kind, destructive_policy, setting = "GitHubBranchProtection", "Delete", "enforceAdmins"
    values, within = (True, False, True), (REPOSITORY,)

    def _manifest(self, world, **spec):
        return world.new.branch_protection(named(REPOSITORY), self.name, **spec)

    def _entry(self, world, state):
        return find(holder(state, self.within), "branch_protections", self.name)

    def value(self, world, state):
        return find(self.entry(world, state), "isAdminEnforced")

    def writes(self, world):
        return "^/graphql$"

    def mark(self, world, entry):
        return self._node_id(world)

    def removal(self, world, entry):
        rule = self._node_id(world)
        return rule and _mutation("delete", branchProtectionRuleId=rule)

    def change(self, world, entry, value):
        given = {"pattern": self.name, "isAdminEnforced": self.values[value]}
        if rule := self._node_id(world):
            return _mutation("update", branchProtectionRuleId=rule, **given)
        github = world.github
        found = github.simulator.rest(
            github.org.token, "GET", root(world, self.within), check=False
        )
        if found.status != 200:
            return None
        return _mutation("create", repositoryId=found.body["node_id"], **given)

    def _node_id(self, world):
        variables = {"owner": world.github.login, "name": REPOSITORY.name}
        answer = world.github.rest("POST", "/graphql", {"query": LISTED, "variables": variables})
        rules = find(answer, "data", "repository", "branchProtectionRules", "nodes") or ()
        return next((each["id"] for each in rules if each["pattern"] == self.name), None)


def _mutation(verb, **given):
    head = f"mutation($i: {verb.title()}BranchProtectionRuleInput!)"
    query = f"{head} {{ {verb}BranchProtectionRule(input: $i) {{ clientMutationId }} }}"
    return "POST", "/graphql", {"query": query, "variables": {"i": given}}


class CustomProperty(Thing):
    kind, destructive_policy, setting = "GitHubCustomProperty", "Delete", "description"

    def _manifest(self, world, **spec):
        return properties.definition(world.new, self.name, **spec)

    def _entry(self, world, state):
        return find(state, "custom_properties", self.name)

    def writes(self, world):
        return f"^{self.path(world, None)}$"

    def path(self, world, entry):
        return properties.definition_path(world.github, self.name)

    def change(self, world, entry, value):
        body = {"value_type": "string", "description": self.values[value]}
        return "PUT", self.path(world, entry), body
