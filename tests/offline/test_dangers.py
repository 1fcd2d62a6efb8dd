"""Which changes each kind calls dangerous. `?` marks a danger that is only possible."""

import pytest

from controller.github.messages import Request
from controller.kinds import KINDS
from controller.kinds.deploy_key.model import DeployKeySpec
from controller.kinds.shared.rulesets.weakening import outcome
from controller.lifecycle.change import Change, Difference, Verb, fingerprint
from controller.lifecycle.risks import assessed
from controller.offline.planning.entries import steps_of

RISKS = {kind.model.kind.removeprefix("GitHub"): kind.risks for kind in KINDS}
WRITABLE = DeployKeySpec(repository_ref=None, title="ci", key="k", read_only=False)
NEW = object()
REFS, NAMES = "conditions.refName", "conditions.repositoryName"
PROPERTY, POLICY = "conditions.repositoryProperty", "deploymentBranchPolicy"
REVIEWS = "rules.pull_request.required_approving_review_count"
CHECKS = "rules.required_status_checks.required_status_checks"
SELECTED = "selectedRepositoryRefs"


def covers(*include, exclude=(), **more):
    return {"include": [*include], "exclude": [*exclude], **more}


def named(*include, protected=False):
    return covers(*include, protected=protected)


def tier(*values):
    return {"name": "tier", "source": "custom", "property_values": [*values]}


def checks(*contexts, **more):
    return [{"context": each, **more} for each in contexts]


PATTERNS = "actions.selectedActions.patternsAllowed"
# The expected dangers, then each field with its old and its new value.
CASES = {
    "Repository": [
        ("exposure", ("visibility", NEW, "public")),
        ("", ("visibility", NEW, "internal"), ("archived", NEW, True)),
        ("", ("vulnerabilityAlerts", NEW, False), ("defaultBranch", NEW, "main")),
        ("exposure", ("visibility", "internal", "public")),
        ("exposure", ("visibility", "private", "internal")),
        ("", ("visibility", "public", "internal")),
        ("exposure", ("allowForking", False, True)),
        ("removal", ("archived", False, True)),
        ("", ("archived", True, False), ("features.wiki", True, False)),
        ("weakening", ("vulnerabilityAlerts", True, False)),
        ("weakening", ("webCommitSignoffRequired", True, False)),
        ("weakening?", ("defaultBranch", "main", "dev")),
        ("weakening", ("actions.defaultWorkflowPermissions", NEW, "write")),
        ("", ("actions.allowedActions", NEW, "all"), ("actions.enabled", NEW, False)),
        ("exposure", ("actions.accessLevel", "none", "organization")),
        ("", ("actions.accessLevel", "organization", "user")),
        ("weakening?", ("customProperties.tier", "gold", "bronze")),
        ("", ("customProperties.tier", NEW, "gold")),
        ("weakening?", ("aFieldThatNobodyHasJudged", 1, 2)),
    ],
    "Organization": [
        ("admin", ("defaultRepositoryPermission", "write", "admin")),
        ("exposure", ("defaultRepositoryPermission", "none", "read")),
        ("removal", ("defaultRepositoryPermission", "admin", "write")),
        ("removal", ("deployKeysEnabledForRepositories", True, False)),
        ("exposure", ("deployKeysEnabledForRepositories", False, True)),
        ("exposure", ("membersCanCreatePublicRepositories", False, True)),
        ("exposure", ("membersCanForkPrivateRepositories", False, True)),
        ("", ("membersCanCreatePublicPages", True, False), ("displayName", "a", "b")),
        ("weakening", ("actions.allowedActions", "local_only", "selected")),
        ("", ("actions.allowedActions", "all", "selected"), (PATTERNS, None, ["a/*"])),
        ("weakening", (PATTERNS, ["a/*"], ["a/*", "b/*"])),
        ("weakening", (PATTERNS, ["a/*", "!a/b"], ["a/*"])),
        ("", (PATTERNS, ["a/*", "b/*"], ["a/*", "!a/b"])),
        ("weakening", ("actions.selectedActions.verifiedAllowed", False, True)),
        ("weakening", ("actions.shaPinningRequired", True, False)),
        ("weakening", ("actions.canApprovePullRequestReviews", False, True)),
        ("weakening?", ("actions.enabledRepositories", "all", "none")),
        ("weakening?", ("actions.selectedRepositoryRefs", [1], [1, 2])),
    ],
    "OrganizationMember": [
        ("admin", ("role", NEW, "admin")),
        ("admin", ("role", "member", "admin")),
        ("", ("role", "admin", "member")),
    ],
    "OrganizationRoleAssignment": [
        ("exposure", ("role", NEW, "all_repo_read")),
        ("admin", ("role", NEW, "all_repo_admin")),
        ("admin?", ("role", NEW, "Auditor")),
    ],
    "CustomProperty": [
        ("", ("valueType", NEW, "string"), ("valuesEditableBy", NEW, "org_and_repo_actors")),
        ("weakening", ("valuesEditableBy", "org_actors", "org_and_repo_actors")),
        ("weakening?", ("required", True, False)),
        ("weakening?", ("defaultValue", "gold", "bronze")),
        ("", ("allowedValues", ["a", "b"], ["a"]), ("description", "", "Tier")),
    ],
    "TeamMembership": [("admin", ("role", NEW, "maintainer")), ("", ("role", NEW, "member"))],
    "Team": [
        ("exposure", ("privacy", "secret", "closed")),
        ("", ("privacy", NEW, "closed")),
        ("admin?", ("parentTeamRef", "", "owners")),
        ("removal? admin?", ("parentTeamRef", "a", "b")),
    ],
    "RepositoryTeamAccess": [
        ("admin", ("permission", "push", "admin")),
        ("", ("permission", "pull", "maintain")),
    ],
    "RepositoryCollaborator": [
        ("admin", ("permission", NEW, "admin")),
        ("admin?", ("permission", "pull", "Release Manager")),
    ],
    "BranchProtection": [
        ("", ("pattern", NEW, "main"), ("allowForcePushes", NEW, True)),
        ("weakening", ("pattern", NEW, "main"), ("displaces", NEW, "*")),
        ("weakening", ("pattern", "v*", "v1")),
        ("", ("pattern", "v1", "v*")),
        ("weakening", ("enforceAdmins", True, False)),
        ("weakening", ("allowDeletions", False, True)),
        ("weakening", ("pushRestrictions.enabled", True, False)),
        ("weakening", ("pushRestrictions.actors", ["team a"], ["team b"])),
        ("", ("pushRestrictions.actors", ["team a"], [])),
        ("", ("pushRestrictions.enabled", False, True), ("pushRestrictions.actors", None, ["a"])),
        ("weakening", ("requiredPullRequestReviews.requiredApprovingReviewCount", 2, 1)),
        ("weakening", ("requiredDeployments.environments", ["a"], ["b"])),
        ("weakening", ("requiredStatusChecks.checks", checks("a", "b"), checks("a"))),
        ("", ("requiredStatusChecks.checks", checks("a"), checks("a", "b", appSlug="ci"))),
        (
            "weakening?",
            ("requiredStatusChecks.checks", checks("a", appSlug="ci"), checks("a", appSlug="x")),
        ),
    ],
    "DeployKey": [
        ("admin", ("readOnly", NEW, False)),
        ("admin", ("key", "SHA256:a", "SHA256:b")),
        ("", ("readOnly", False, True)),
    ],
    "Webhook": [
        ("exposure", ("url", NEW, "a/..."), ("events", NEW, ["push"]), ("active", NEW, True)),
        ("exposure", ("url", "a/...", "b/...")),
        ("exposure?", ("urlFrom", "a/url", "b/url")),
        ("exposure", ("insecureSSL", False, True)),
        ("exposure", ("events", ["push"], ["*"])),
        ("exposure", ("active", False, True)),
        ("", ("events", ["*"], ["push"]), ("active", True, False), ("insecureSSL", True, False)),
        ("", ("contentType", "form", "json"), ("secret", None, "digest")),
    ],
    "DependabotSecret": [("exposure", ("visibility", NEW, "all")), ("", ("value", NEW, "a"))],
    "ActionsSecret": [
        ("exposure", ("visibility", NEW, "all")),
        ("", ("visibility", NEW, "selected"), (SELECTED, NEW, [1])),
        ("exposure", ("visibility", "selected", "private")),
        ("exposure", (SELECTED, [1], [1, 2])),
        ("removal", (SELECTED, [1, 2], [1])),
        ("removal?", ("visibility", "all", "selected"), (SELECTED, None, [1])),
        ("removal? exposure?", ("visibility", "private", "selected"), (SELECTED, None, [1])),
    ],
    "ActionsVariable": [
        ("", ("visibility", NEW, "all"), ("value", NEW, "a")),
        ("exposure", ("visibility", "private", "all")),
    ],
    "Environment": [
        ("", ("reviewers", NEW, ["a"]), (f"{POLICY}.tags[v*]", NEW, True)),
        ("weakening", ("reviewers", ["a", "b"], ["a"])),
        ("weakening?", ("reviewers", ["a"], ["a", "b"])),
        ("", ("reviewers", [], ["a"]), ("waitTimer", 0, 5)),
        ("weakening", ("waitTimer", 5, 4)),
        ("weakening", ("preventSelfReview", True, False)),
        ("weakening", ("canAdminsBypass", False, True)),
        ("weakening", (POLICY, "patterns", "any")),
        ("weakening?", (POLICY, "patterns", "protected")),
        ("weakening", (f"{POLICY}.branches[*]", False, True)),
        ("", (f"{POLICY}.branches[*]", True, False)),
        ("", (POLICY, "any", "patterns"), (f"{POLICY}.branches[main]", False, True)),
    ],
    "RepositoryRuleset": [
        ("", ("enforcement", NEW, "disabled"), ("bypassActors", NEW, ["Team 1 always"])),
        ("weakening", ("enforcement", "active", "evaluate")),
        ("", ("enforcement", "disabled", "evaluate")),
        ("weakening", ("target", "branch", "tag")),
        ("weakening", ("rules", ["creation", "deletion"], ["deletion", "update"])),
        ("", ("rules", ["deletion"], ["deletion", "pull_request"]), (REVIEWS, None, 0)),
        ("weakening", (REVIEWS, "2", 1)),
        ("", (REVIEWS, 2, 10)),
        ("weakening?", (REVIEWS, 2, [])),
        ("weakening", ("rules.pull_request.require_code_owner_review", True, False)),
        ("weakening", ("rules.workflows.do_not_enforce_on_create", False, True)),
        ("weakening", ("rules.max_file_size.max_file_size", 10, 100)),
        ("weakening?", ("rules.branch_name_pattern.pattern", "a", "b")),
        ("weakening", (CHECKS, checks("a", "b", integration_id=1), checks("a", "c"))),
        ("", (CHECKS, checks("a", integration_id=1), checks("a", "b"))),
        ("", (CHECKS, checks("a"), checks("a", integration_id=1))),
        ("weakening?", (CHECKS, checks("a", integration_id=1), checks("a", integration_id=2))),
        ("weakening?", (CHECKS, checks("a"), 7)),
        ("weakening", ("bypassActors", [], ["OrganizationAdmin always"])),
        ("weakening", ("bypassActors", ["Team 1 always"], ["Team 1 exempt"])),
        ("", ("bypassActors", ["Team 1 always", "Team 2 always"], ["Team 1 pull_request"])),
        ("weakening", (REFS, covers("a", "b"), covers("a"))),
        ("weakening", (REFS, covers("~ALL"), covers("a"))),
        ("weakening", (REFS, covers("~ALL"), covers("~ALL", exclude=["a"]))),
        ("weakening?", (REFS, covers("a"), covers("a*"))),
        ("", (REFS, covers("a", exclude=["b"]), covers("~ALL"))),
    ],
    "OrganizationRuleset": [
        ("weakening", ("enforcement", "active", "disabled")),
        ("weakening", (NAMES, named("a", "b"), named("a"))),
        ("weakening", (NAMES, named("a", protected=True), named("a"))),
        ("weakening", ("conditions.repositoryRefs", [1, 2], [1, 3])),
        ("", ("conditions.repositoryRefs", [1], [1, 2])),
        ("weakening?", (NAMES, named("a"), None), ("conditions.repositoryRefs", None, [1])),
        ("", (NAMES, None, named("~ALL")), ("conditions.repositoryRefs", [1], None)),
        ("weakening?", (PROPERTY, covers(tier("a", "b")), covers(tier("a")))),
        ("weakening?", (PROPERTY, covers(tier("a")), covers(tier("a"), exclude=[tier("b")]))),
        ("", (PROPERTY, covers(tier("a")), covers(tier("a", "b")))),
    ],
}


def difference(field, old, new):
    old = None if old is NEW else old
    return Difference(field, old, new, outcome=outcome(old, new) if field == CHECKS else None)


@pytest.mark.parametrize(
    ("kind", "expected", "fields"),
    [
        pytest.param(kind, expected, fields, id=f"{kind} {n} {fields[0][0]}")
        for kind, cases in CASES.items()
        for n, (expected, *fields) in enumerate(cases)
    ],
)
def test_a_kind_says_which_of_its_changes_are_dangerous(kind, expected, fields):
    verb = Verb.CREATE if fields[0][1] is NEW else Verb.UPDATE
    changes = [Change(verb, "it", Request("PUT", "/"), tuple(difference(*it) for it in fields))]
    judged = assessed(RISKS[kind], WRITABLE, changes)
    [step] = steps_of(judged)
    assert " ".join(it + "?" * (not sure) for it, sure in step.dangers.items()) == expected
    assert fingerprint(judged) == fingerprint(changes)


def test_every_kind_has_cases():
    assert CASES.keys() == RISKS.keys()
