"""`plan` says what `spec.undeclared` would report and prune, and what needs approval."""

import pytest

from sandbox.github.effects import Respond
from tests.offline.organisation import create_repository, create_team
from tests.offline.strays import add_key, strew
from tests.support.planning import edited, new, variable

REMOVE = {"variables": "Remove"}


def outcomes(result):
    return {each["name"]: each["outcome"] for each in result.json["undeclared"]}


@pytest.fixture
def provider(github):
    return lambda **spec: new.provider(github, new.source("credential"), **spec)


@pytest.fixture
def api(github):
    """It has the variables A and B, and removes those that are not declared."""
    path = create_repository(github, "api")
    for name in "AB":
        github.rest("POST", f"{path}/actions/variables", {"name": name, "value": "1"})
    return new.repository(undeclared=REMOVE)


def test_report_is_shown_in_every_format_and_is_no_change(plan, api):
    manifests = [edited(api, undeclared={"variables": "Report", "except": {"variables": ["b"]}})]

    result = plan(manifests)

    assert (result.status, outcomes(result), result.json["removals"]) == (0, {"A": "report"}, [])
    for output in ("text", "markdown"):
        text = plan(manifests, output=output).out
        assert "# variable A of api  (GitHubRepository default/api)" in text
        assert "no changes (1 object). Undeclared, and only reported: 1." in text


def test_without_undeclared_nothing_is_listed_or_said(plan, api):
    result = plan([edited(api, undeclared={"variables": "Ignore"})])

    assert "undeclared" not in result.out + result.err
    assert not any("variables" in each for each in result.requests)


def test_what_an_edit_of_the_access_rules_leaves_undeclared_needs_approval(github, plan, provider):
    create_team(github, "platform"), create_team(github, "stray")
    team = new.team("platform")
    team["metadata"]["namespace"] = "tenant"
    kept = [new.organization_settings(undeclared={"teams": "Remove"}), team]

    result = plan([provider(access=[{"namespaces": ["default"]}]), *kept], base=[provider(), *kept])

    assert outcomes(result) == {"platform": "approve", "stray": "prune"}


def test_every_collection_is_planned(github, plan):
    strays = strew(github)
    api, crew = new.repository(), new.team("crew")
    watchers = {
        github.login: new.organization_settings(),
        f"{github.login}/api": api,
        f"{github.login}/api/stage": new.environment(api, "stage"),
        f"@{github.login}/crew": crew,
    }
    declared = {("repositories", github.login), ("teams", github.login)}
    declared |= {("environments", f"{github.login}/api"), ("dependabotSecrets", github.login)}
    left = [each for each in strays if (each[0], each[2]) not in declared]
    for collection, _, parent in left:
        watchers[parent]["spec"].setdefault("undeclared", {})[collection] = "Remove"

    result = plan([*watchers.values()])

    parents = {each["kind"]: parent for parent, each in watchers.items()}
    found = result.json["undeclared"]
    assert left == sorted((x["collection"], x["name"], parents[x["object"]["kind"]]) for x in found)
    [kept] = [each for each in found if each["outcome"] != "approve"]
    assert (kept["name"], kept["kept"]) == (github.org.owner, "it is the credential's own user")
    assert result.json["summary"]["delete"] == len(left) - 1


@pytest.mark.parametrize(
    ("before", "after", "outcome"),
    [
        ({}, {}, "prune"),
        ({"undeclared": {"variables": "Report"}}, {}, "approve"),
        ({"undeclared": REMOVE | {"except": {"variables": ["A"]}}}, {}, "approve"),
        ({"undeclared": REMOVE | {"except": {"labels": ["A"]}}}, {}, "prune"),
        ({"managementPolicy": "Observe"}, {}, "approve"),
        ({"meta": "another-object"}, {}, "approve"),
        ({}, {"managementPolicy": "Observe"}, "report"),
        ({}, {"archived": True}, "report"),
    ],
    ids=str,
)
@pytest.mark.usefixtures("api")
def test_only_what_the_base_has_armed_goes_without_approval(plan, provider, before, after, outcome):
    base, head = (new.repository(**{"undeclared": REMOVE} | it) for it in (before, after))

    result = plan([provider(), head], base=[provider(), base])

    assert outcomes(result) == {"A": outcome, "B": outcome}
    assert ("delete undeclared variable A of api" in result.changes()) is (outcome != "report")
    held = {"prune": [(False, 0)], "approve": [(True, 2)], "report": []}[outcome]
    assert [(it["held"], it["heldCount"]) for it in result.json["removals"]] == held
    assert ("begins to remove" in result.out) is (outcome == "approve")


def test_unarchiving_is_like_switching_on(github, plan, api):
    github.rest("PATCH", f"/repos/{github.login}/api", {"archived": True})

    result = plan([edited(api, archived=False)], base=[api])

    assert set(outcomes(result).values()) == {"approve"}


def test_without_a_base_it_needs_approval_and_says_that_it_may_not(plan, api):
    result = plan([api], output="markdown")

    assert result.status == 2
    assert "2 removals would be held for approval" in result.out.splitlines()[0]
    assert "- delete undeclared variable A of api" in result.out
    assert "only --base shows" in result.out


def test_a_dropped_object_is_removed_once_by_its_policy_or_else_by_pruning(plan, provider, api):
    a, b = (variable(api, name, value="1") for name in "AB")
    base = [provider(), api, edited(a, deletionPolicy="Revoke"), b]

    result = plan([provider(), api], base=base)

    assert set(result.changes()) == {
        "delete variable A of api",
        "delete undeclared variable B of api",
    }
    assert [(it["count"], it["prunings"]) for it in result.json["removals"]] == [(2, 1)]


@pytest.mark.parametrize(
    ("removals", "held", "words"),
    [
        (None, 26, "26 would be held for approval, as limit is 25 in 1h; 1 would go at once"),
        ({"limit": 26}, 27, "pruning: would be held for approval, as limit is 26"),
        ({"limit": 27}, 0, "pruning: would not be held"),
    ],
)
def test_prunings_count_against_the_limits(github, plan, provider, api, removals, held, words):
    for number in range(25):
        body = {"name": f"V{number}", "value": "1"}
        github.rest("POST", f"/repos/{github.login}/api/actions/variables", body)
    head = [provider(removals=removals), api]
    base = [*head, variable(api, "A", value="1", deletionPolicy="Revoke")]

    assert plan(head, base=base).json["removals"][0]["heldCount"] == held
    assert words in plan(head, base=base, output="text").out


def test_a_leavers_membership_is_pruned_once_their_last_object_goes(github, plan):
    ann = github.member("ann")
    create_team(github, "crew")
    github.rest("PUT", f"/orgs/{github.login}/teams/crew/memberships/{ann}", {})
    rules = {"members": "Remove", "except": {"members": [github.org.owner]}}
    head = [new.organization_settings(undeclared=rules), crew := new.team("crew")]

    result = plan(head, base=[*head, new.membership(crew, ann, deletionPolicy="Revoke")])

    assert outcomes(result) == {ann: "prune"}


def test_teams_are_judged_by_the_hierarchy_that_the_change_leaves(github, plan):
    for name in ("moved", "doomed", "staying"):
        create_team(github, name, parent_team_id=create_team(github, f"over-{name}")["id"])
    head = [new.organization_settings(undeclared={"teams": "Remove"}), new.team("staying")]
    base = [*head, new.team("moved"), new.team("doomed", deletionPolicy="Delete")]
    head += [new.team("new"), new.team("moved", parentTeamRef={"name": "new"})]

    assert outcomes(plan(head, base=base)) == {"over-moved": "prune", "over-doomed": "prune"}


def test_a_rename_and_what_is_yet_to_be_created_give_no_finding(github, plan):
    create_team(github, "crew", create_repository(github, "api"))
    api = new.repository(undeclared={"teams": "Remove"})
    settings = new.organization_settings(undeclared={"teams": "Remove", "repositories": "Report"})
    base = [settings, api, crew := new.team("crew"), new.team_access(api, "crew")]
    head = [settings, edited(api, name="shop"), edited(crew, name="pilots"), base[-1]]

    result = plan([*head, new.repository("new", undeclared=REMOVE)], base=base)

    assert (result.json["undeclared"], result.json["errors"]) == ([], [])


def test_what_it_cannot_tell_is_unknown(github, plan, api):
    add_key(github, f"/repos/{github.login}/api", "old")
    github.inject(Respond(403), path="/actions/variables", times=None)
    api = edited(api, undeclared=REMOVE | {"deployKeys": "Remove"})

    result = plan([api, new.deploy_key(api, new.source("key"))], base=[api])

    unknowns = "\n".join(result.objects["api"]["unknowns"])
    assert "what is undeclared in variables: " in unknowns
    assert "whether the deploy key old of api is pruned" in unknowns
    assert result.json["summary"]["delete"] == 0


def test_a_tenant_needs_a_rule_for_the_kind_that_it_would_remove(plan, provider, api):
    rule = {"namespaces": ["default"], "kinds": ["GitHubRepository"]}

    result = plan([provider(access=[rule]), api])

    assert (result.status, result.json["undeclared"]) == (1, [])
    assert result.objects["api"]["error"].startswith("AccessDenied: spec.undeclared.variables")
