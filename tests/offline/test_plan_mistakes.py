"""What `plan` says of manifests that GitHub would refuse, or would accept to no effect."""

import pytest

from tests.offline.organisation import create_repository, create_team, imported, manifests_in
from tests.support.planning import edited, new, variable

API = new.repository()
COUNT = "required_approving_review_count"
ROLES_PATH = "custom-repository-roles"


def rule(kind, **parameters):
    return [{"type": kind, "parameters": parameters}]


def refs(*include, exclude=()):
    return {"refName": {"include": include, "exclude": exclude}}


def for_organization(name, rules=({"type": "deletion"},), **selector):
    conditions = refs("~ALL") | (selector or {"repositoryName": {"include": ["~ALL"]}})
    spec = {"name": name, "enforcement": "active", "conditions": conditions, "rules": rules}
    return new.object("GitHubOrganizationRuleset", name, spec)


def said(result, what):
    """The errors or the warnings, by the name of their object."""
    texts = (each["message"].split(": ", 1) for each in result.json[what])
    return {ref.rpartition("/")[2]: text for ref, text in texts}


def check(found, **expected):
    assert found.keys() == expected.keys()
    assert {name: found[name] for name in found if expected[name] not in found[name]} == {}


def test_a_name_in_another_style_is_an_error_before_any_request(plan):
    camel = rule("pull_request", requiredApprovingReviewCount=2)
    hyphens = rule("pull_request", **{COUNT.replace("_", "-"): 2})
    rulesets = [new.ruleset(API, "a", rules=camel), for_organization("b", hyphens)]

    result = plan([API, *rulesets, new.ruleset(API, "c", rules=rule("pullRequest"))])

    assert (result.status, result.requests) == (1, [])
    errors = result.json["errors"]
    assert {(it["field"], it["message"].split()[-1]) for it in errors if "?" in it["message"]} == {
        ("spec.rules[0].parameters.requiredApprovingReviewCount", f"{COUNT}?"),
        ("spec.rules[0].parameters", f"{COUNT}?"),
        ("spec.rules[0].type", "pull_request?"),
    }


def test_other_mistakes_in_rules_name_their_field_and_new_names_get_a_note(plan):
    quoted = rule("pull_request", **{COUNT: "2"})
    result = plan(
        [
            API,
            new.ruleset(API, "typo", rules=rule("pull_requests")),
            new.ruleset(API, "quoted", rules=quoted),
            new.ruleset(API, "newer", rules=rule("secret_scanning", level=1)),
            edited(for_organization("observed", quoted), managementPolicy="Observe"),
            for_organization("missing", rule("branch_name_pattern", pattern="a")),
        ]
    )

    assert result.status == 1
    check(
        said(result, "errors"),
        typo='InvalidDesiredState: spec.rules[0].type: GitHub describes no rule type "pull_req',
        quoted=f"InvalidDesiredState: spec.rules[0].parameters.{COUNT}: must be a whole number",
        observed=f"InvalidDesiredState: spec.rules[0].parameters.{COUNT}: must be a whole number",
        missing="spec.rules[0].parameters.operator: is required",
    )
    assert "secret_scanning" in result.objects["newer"]["notes"][0]
    assert [name for name, each in result.objects.items() if each["changes"]] == ["api", "newer"]


def test_what_import_writes_plans_clean_though_the_description_lacks_it(github, plan, tmp_path):
    reviewer = {"file_patterns": [], "minimum_approvals": 1, "reviewer": {"id": "7", "type": "Org"}}
    later = {"required_reviewer": "any", "required_reviewers": [reviewer]}
    github.configure(ruleset_defaults={"pull_request": later, "deletions": {"after": 1}})
    rules = [{"type": "pull_request"}, {"type": "deletions"}]
    body = {"name": "main", "enforcement": "active", "rules": rules}
    github.rest("POST", create_repository(github, "api") + "/rulesets", body)
    imported(github, tmp_path / "out")
    written = manifests_in(tmp_path / "out")

    result = plan(written)

    [ruleset] = (each for each in written if each["kind"] == "GitHubRepositoryRuleset")
    reviewer["reviewer"]["id"] = 7  # GitHub takes it back only as a number.
    assert later.items() <= ruleset["spec"]["rules"][1]["parameters"].items()
    assert (result.status, result.json["errors"]) == (0, [])


def test_a_ruleset_that_protects_nothing_is_a_warning(github, plan):
    covering = {"ref_name": {"include": ["~ALL"], "exclude": []}}
    body = {"name": "kept", "enforcement": "active", "conditions": covering}
    github.rest("POST", create_repository(github, "api") + "/rulesets", body)
    role = [{"actorType": "RepositoryRole", "actorID": 50}]
    small = rule("max_file_size", max_file_size=1)

    result = plan(
        [
            API,
            new.ruleset(API, "bare", conditions=refs("main")),
            new.ruleset(API, "omitted", conditions=None),
            new.ruleset(API, "empty", conditions={}, target="tag"),
            new.ruleset(API, "undone", conditions=refs("~DEFAULT_BRANCH", exclude=["**/main"])),
            new.ruleset(API, "unchecked", rules=rule("required_status_checks")),
            new.ruleset(API, "misplaced", rules=small),
            new.ruleset(API, "role", bypassActors=role),
            new.ruleset(API, "kept", conditions=None),
            new.ruleset(API, "pushes", conditions=None, target="push", rules=small),
            new.ruleset(API, "fine"),
        ]
    )

    assert result.status == 2
    check(
        said(result, "warnings"),
        bare='include[0]: "main" matches no branch; did you mean "refs/heads/main"?',
        omitted="cover no branch",
        empty="cover no tag",
        undone="also excluded",
        unchecked="required_status_checks: is empty",
        misplaced="no max_file_size for a branch ruleset",
        role="no custom role with the ID 50",
    )


def test_a_ruleset_without_rules_or_includes_is_an_error(plan):
    result = plan([API, new.ruleset(API, rules=[], conditions=refs())])

    assert {(it["field"], it["message"]) for it in result.json["errors"]} == {
        ("spec.rules", "must not be empty"),
        ("spec.conditions.refName.include", "must not be empty"),
    }


def test_an_organisation_ruleset_that_selects_no_repository_is_a_warning(github, plan):
    create_repository(github, "Legacy")
    tier = {"name": "tier", "propertyValues": ["1"]}
    secret = {"name": "visibility", "propertyValues": ["secret"], "source": "system"}

    def by_name(name, *include, exclude=()):
        return for_organization(name, repositoryName={"include": include, "exclude": exclude})

    declared = plan([API, by_name("declared", "ap*")])
    result = plan(
        [
            API,
            by_name("existing", "leg*"),
            by_name("none", "svc-*"),
            by_name("emptied", "leg*", exclude=["legacy"]),
            by_name("undone", "~ALL", exclude=["*"]),
            for_organization("both", repositoryProperty={"include": [tier], "exclude": [tier]}),
            for_organization("impossible", repositoryProperty={"include": [secret]}),
            for_organization("tier", repositoryProperty={"include": [tier]}),
            for_organization("quality", rule("code_quality", severity="all")),
        ]
    )

    listing = f"GET /orgs/{github.login}/repos"
    assert (declared.json["warnings"], declared.requests.count(listing)) == ([], 0)
    assert result.requests.count(listing) == 1
    check(
        said(result, "warnings"),
        none="selects no repository",
        emptied="selects no repository",
        undone="also excluded",
        both="also excluded",
        impossible="no repository has such a visibility",
        quality="for a repository's ruleset alone",
    )


def grants(github, **roles):
    """A team's grant for each keyword, and a user's with the role of `a`."""
    for slug in roles:
        create_team(github, slug)
    user = new.collaborator(API, github.member(), meta="user", permission=roles["a"])
    return [API, user, *(new.team_access(API, it, permission=roles[it]) for it in roles)]


def role_reads(result):
    return sum(request.endswith(ROLES_PATH) for request in result.requests)


def test_a_role_that_the_organisation_lacks_is_an_error(github, plan):
    github.configure(custom_roles={"Release Manager": "write"})

    result = plan(grants(github, a="wirte", b="release-manager", c="release manager", d="boss"))

    check(
        said(result, "errors"),
        user='spec.permission: "wirte" is neither',
        a='did you mean "write"?',
        b='did you mean "Release Manager"?',
        d="nor a custom role",
    )
    assert (result.objects["c"]["unknowns"], role_reads(result)) == ([], 1)


def test_a_plan_without_custom_roles_is_known_to_lack_it(github, plan):
    github.configure(plan="team")

    check(said(plan(grants(github, a="maintainer")), "errors"), user="maintain", a="maintain")


def test_a_role_is_unknown_while_the_custom_roles_are_hidden(github, plan):
    permissions = {"administration": "write", "members": "read", "metadata": "read"}
    weak = github.simulator.create_token(github.org, kind="fine-grained", permissions=permissions)

    result = plan(grants(github, a="wirte"), env={"GITHUB_TOKEN": weak.value})

    assert result.status == 2
    for name in ("user", "a"):
        [unknown] = result.objects[name]["unknowns"]
        assert unknown.endswith("did you mean write?")


def test_roles_that_are_built_in_or_held_cost_no_request(github, plan):
    github.configure(custom_roles={"auditor": "read"})
    create_repository(github, "api")
    manifests = grants(github, a="Write", b="triage")
    held, plus = github.member("held"), github.member("plus")
    github.rest("PUT", f"/repos/{github.login}/api/collaborators/{held}", {"permission": "auditor"})
    manifests.append(new.collaborator(API, held, permission="auditor"))
    manifests.append(new.collaborator(API, plus, permission="triage_plus"))

    result = plan(manifests)

    assert (result.status, role_reads(result)) == (2, 0)


def test_a_default_branch_that_does_not_or_will_not_exist_is_a_warning(github, plan):
    for name in ("adopted", "present", "renamed"):
        create_repository(github, name)
    github.simulator.push(github.org, "present", "release/1")
    github.rest("POST", f"/repos/{github.login}/renamed/branches/main/rename", {"new_name": "next"})

    result = plan(
        [
            new.repository("adopted", autoInit=True, defaultBranch="master"),
            new.repository("present", defaultBranch="release/1"),
            new.repository("renamed", defaultBranch="main"),
            new.repository("empty", defaultBranch="master"),
            new.repository("ref", autoInit=True, defaultBranch="refs/heads/main"),
            new.repository("fresh", autoInit=True, defaultBranch="master"),
        ]
    )

    check(
        said(result, "warnings"),
        adopted='has no branch "master"',
        renamed='has no branch "main"',
        empty="created empty",
        ref="cannot be the name of a branch",
    )
    assert 'renamed to "master"' in result.objects["fresh"]["notes"][0]


def test_a_default_branch_is_unknown_without_the_contents_permission(github, plan):
    create_repository(github, "api", private=True)
    weak = github.simulator.create_token(
        github.org, kind="fine-grained", permissions={"metadata": "read"}
    )

    result = plan([edited(API, defaultBranch="next")], env={"GITHUB_TOKEN": weak.value})

    assert "Contents" in result.objects["api"]["unknowns"][0]
    assert result.json["warnings"] == []


@pytest.mark.parametrize("listed", [{}, {"selectedRepositoryRefs": []}], ids=["omitted", "empty"])
def test_an_emptied_selection_takes_the_last_repository_off(github, plan, listed):
    number = github.rest("GET", create_repository(github, "api"))["id"]
    sharing = {"visibility": "selected", "selected_repository_ids": [number]}
    path = f"/orgs/{github.login}/actions/variables"
    github.rest("POST", path, {"name": "REGION", "value": "eu", **sharing})

    head = [API, variable(new.organization(visibility="selected", **listed), value="eu")]

    result = plan(head, base=[API, variable(new.organization(API), value="eu")])

    assert [*result.changes().values()] == [{"selectedRepositoryRefs": (["api"], [])}]
    check(said(result, "warnings"), region="no repository has it")
