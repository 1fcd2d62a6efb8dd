"""Classic branch protection, and GraphQL mutations."""

import pytest

from sandbox.github.effects import Respond


def mutate(api, verb, **given):
    name = f"{verb}BranchProtectionRule"
    selection = "clientMutationId" if verb == "delete" else "branchProtectionRule { id }"
    text = f"mutation($i: {verb.title()}BranchProtectionRuleInput!) "
    return api.graphql(
        f"# A comment\n{text} {{ it: {name}(input: $i) {{ {selection} }} }}", i=given
    )


@pytest.fixture
def repository(api):
    return api.repo(auto_init=True)["node_id"]


@pytest.fixture
def protect(api, repository):
    def create(pattern="main", **given):
        answer = mutate(api, "create", repositoryId=repository, pattern=pattern, **given)
        return answer["data"]["it"]["branchProtectionRule"]["id"]

    return create


def rule(api, pattern="main"):
    return api.state("api")["branch_protections"][pattern]


def refusal(answer):
    [error] = answer["errors"]
    assert answer["data"] == {"it": None}
    return f"{error['type']}: {error['message']}"


def test_a_mutation_is_logged_and_matched_by_what_it_does(api, sim, org, protect):
    start = sim.cursor()
    made = protect()
    with sim.inject(org, Respond(503), method="DELETE") as fault:
        mutate(api, "update", branchProtectionRuleId=made, pattern="trunk")
        mutate(api, "delete", branchProtectionRuleId=made)
        assert fault.hits() == 1

    assert [each.verb for each in sim.requests(org, since=start, write=True)] == [
        "POST",
        "PATCH",
        "DELETE",
    ]
    assert [*api.state("api")["branch_protections"]] == ["trunk"]


def test_refusals_arrive_as_200(api, sim, org, repository, protect):
    def create(client=api, **given):
        given = {"repositoryId": repository, "pattern": "other"} | given
        return refusal(mutate(client, "create", **given))

    protect()
    reader = api.with_token(kind="fine-grained", permissions={"administration": "read"})

    assert create(pattern="main") == "UNPROCESSABLE: Name already protected: main"
    assert create(requiredApprovingReviewCount=7).startswith("UNPROCESSABLE")
    assert create(pushActorIds=["nobody"]).startswith("NOT_FOUND")
    assert create(reader).startswith("FORBIDDEN: Resource not accessible")
    sim.configure(org, plan="free")
    assert "Upgrade to GitHub Pro" in create()
    sim.configure(org, plan="team")
    api.ok("PATCH", "R", archived=True)
    assert "archived" in create()


def test_an_exact_name_applies_first_and_then_the_oldest_pattern(api, sim, org, protect):
    def locked(branch):
        return api.get(f"R/branches/{branch}/protection")["lock_branch"]["enabled"]

    sim.push(org, "api", "fix/one")
    api.refused(404, "Branch not found", "GET", "R/branches/absent/protection")
    protect("*", lockBranch=True)
    protect("m*")

    assert locked("main")
    api.refused(404, "Branch not protected", "GET", "R/branches/fix%2Fone/protection")
    protect("**/one", lockBranch=True)
    protect("main")
    assert (locked("main"), locked("fix%2Fone")) == (False, True)


def test_actors_without_write_access_are_dropped_in_silence(api, sim, org, protect):
    teams = [api.team(name)["node_id"] for name in ("writers", "readers")]
    api.ok("PUT", "O/teams/writers/repos/~/api", permission="push")
    api.ok("PUT", "O/teams/readers/repos/~/api", permission="triage")
    able, unable = (sim.register_app(org).slug for _ in range(2))
    sim.configure(org, apps_that_write={able: ["api"], unable: ["other"]})
    apps = [api.get(f"/apps/{slug}")["node_id"] for slug in (able, unable)]

    protect(restrictsPushes=True, pushActorIds=teams + apps)
    api.ok("PUT", "O/teams/readers/repos/~/api", permission="push")

    assert rule(api)["pushActorIds"] == [f"app {able}", "team writers"]


@pytest.mark.parametrize(("reading", "stays"), [("reset", False), ("drop", False), ("keep", True)])
def test_omitted_and_idle_fields_may_not_stay(api, sim, org, protect, reading, stays):
    omitted, idle = ("reset", "keep") if reading == "reset" else ("keep", reading)
    sim.configure(org, omitted_protection_fields=omitted, idle_protection_fields=idle)
    made = protect(restrictsPushes=True, blocksCreations=True)

    mutate(api, "update", branchProtectionRuleId=made, restrictsPushes=False)

    assert rule(api)["blocksCreations"] is stays


def test_a_check_without_an_app_is_bound_to_the_one_that_last_reported_it(api, sim, org, protect):
    app = sim.register_app(org).slug
    sim.configure(org, status_reporters={"build": app, "lint": app})
    checks = [{"context": "build"}, {"context": "lint", "appId": "any"}, {"context": "new"}]

    protect(requiresStatusChecks=True, requiredStatusChecks=checks)

    assert [each["app"] for each in rule(api)["requiredStatusChecks"]] == [app, None, None]
