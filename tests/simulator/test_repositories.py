import pytest

from tests.support.rulesets import EXPORTS, export

PULL_REQUEST = {
    "dismiss_stale_reviews_on_push": False,
    "require_code_owner_review": False,
    "require_last_push_approval": False,
    "required_approving_review_count": 1,
    "required_review_thread_resolution": False,
}


def test_create_and_generate_are_public_unless_told_otherwise(api):
    assert api.ok("POST", "O/repos", name="api", is_template=True)["visibility"] == "public"
    copy = api.ok("POST", "R/generate", owner=api.org.login, name="copy")
    assert (copy["visibility"], copy["template_repository"]["name"]) == ("public", "api")


def test_a_name_is_taken_in_any_case_and_odd_characters_are_rewritten(api):
    api.repo()
    api.refused(422, "name already exists", "POST", "O/repos", name="API")
    assert api.repo("a b")["name"] == "a-b"


def test_fields_that_only_patch_takes_are_ignored_on_create(api):
    assert api.repo(allow_update_branch=True)["allow_update_branch"] is False
    assert api.ok("PATCH", "R", allow_update_branch=True)["allow_update_branch"] is True


def test_a_former_name_redirects_by_id_until_it_is_reused(api):
    first = api.repo()["id"]
    api.ok("PATCH", "R", name="renamed")
    moved = api.send("GET", "R/topics")
    assert moved.status == 301
    assert moved.headers["location"] == f"{api.sim.url}/repositories/{first}/topics"
    assert api.status("PATCH", "R", name="api") == api.status("DELETE", "R") == 307
    assert api.get(f"/repositories/{first}")["name"] == "renamed"
    assert api.repo()["id"] == api.get("R")["id"] != first


def test_a_transfer_redirects_those_who_can_still_see_the_repository(sim, org, api):
    other, number = sim.create_org(owner=org.owner), api.repo()["id"]
    confined = api.with_token(kind="fine-grained")
    assert api.status("POST", "R/transfer", new_owner=other.login) == 202
    assert api.status("GET", "R") == 301
    assert api.get(f"/repositories/{number}")["owner"]["login"] == other.login
    assert confined.status("GET", "R") == confined.status("GET", f"/repositories/{number}") == 404


def test_an_archived_repository_takes_no_write_but_a_lone_unarchive(api):
    api.repo()
    api.ok("PUT", "R/vulnerability-alerts")
    assert "allow_squash_merge" not in api.ok("PATCH", "R", archived=True)
    api.refused(403, "archived", "PUT", "R/topics", names=["a"])
    api.refused(403, "archived", "PATCH", "R", archived=True)
    api.refused(403, "archived", "PATCH", "R", archived=False, has_wiki=False)
    api.ok("PATCH", "R", archived=False)
    assert api.status("GET", "R/vulnerability-alerts") == 404


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"squash_merge_commit_message": "COMMIT_MESSAGES"}, "invalid_squash_commit_setting_combo"),
        ({"merge_commit_title": "PR_TITLE"}, "invalid_merge_commit_setting_combo"),
        ({"allow_squash_merge": False, "squash_merge_commit_title": "PR_TITLE"}, "no_squash_merge"),
        (
            {"allow_squash_merge": False, "allow_merge_commit": False, "allow_rebase_merge": False},
            "at least one",
        ),
        ({"description": "two\nlines"}, "control characters"),
        ({"description": "x" * 351}, "350"),
        ({"default_branch": "main"}, "empty repository"),
        ({"has_wiki": "yes"}, "/has_wiki"),
    ],
)
def test_an_invalid_edit_is_refused_whole(api, fields, reason):
    api.repo(merge_commit_title="PR_TITLE", merge_commit_message="BLANK")
    before = api.state()
    api.refused(422, reason, "PATCH", "R", name="other", **fields)
    assert api.state() == before


def test_organisation_policy_refuses_the_mere_presence_of_a_field(sim, org, api):
    sim.configure(
        org, members_can_fork_private_repositories=False, web_commit_signoff_required=True
    )
    api.repo()
    api.refused(422, "does not allow private", "PATCH", "R", allow_forking=False)
    api.refused(422, "signoff is enforced", "PATCH", "R", web_commit_signoff_required=True)


def test_the_default_branch_must_exist(sim, org, api):
    api.repo(auto_init=True)
    api.refused(422, "was not found", "PATCH", "R", default_branch="next")
    sim.push(org, "api", "next")
    assert api.ok("PATCH", "R", default_branch="next")["default_branch"] == "next"


def test_a_generated_repository_is_busy_and_empty_at_first(sim, org, api):
    sim.configure(org, repository_busy=1000)
    api.repo("template", is_template=True, auto_init=True)
    api.ok("POST", "/repos/~/template/generate", owner=org.login, name="api", private=True)
    api.refused(422, "still in progress", "PATCH", "R", visibility="internal")
    assert api.get("R/branches") == []
    sim.advance_clock(org, 1000)
    assert [branch["name"] for branch in api.get("R/branches")] == ["main"]
    assert api.ok("PATCH", "R", visibility="internal")["private"] is True


def test_topics_are_a_lower_case_set(api):
    api.repo()
    assert api.ok("PUT", "R/topics", names=["Go", "api", "go"]) == {"names": ["api", "go"]}
    assert api.status("PUT", "R/topics", names=["-a"]) == 422


def test_lists_are_newest_first_and_lack_merge_settings(api):
    api.repo("older")
    api.repo("newer")
    listed = api.get("O/repos")
    assert [repo["name"] for repo in listed] == ["newer", "older"]
    assert "allow_squash_merge" not in listed[0]


def test_an_ignored_setting_is_accepted_and_changes_nothing(sim, org, api):
    api.repo()
    sim.configure(org, ignored_fields=["has_wiki", "vulnerability_alerts", "names"])
    api.ok("PATCH", "R", has_wiki=False, has_issues=False)
    api.ok("PUT", "R/vulnerability-alerts")
    api.ok("PUT", "R/topics", names=["a"])
    state = api.state("api")
    assert (state["has_wiki"], state["vulnerability_alerts"], state["topics"]) == (True, False, [])
    assert state["has_issues"] is False


def ruleset(api, where="R", **fields):
    made = api.ok(
        "POST", f"{where}/rulesets", **{"name": "main", "enforcement": "active", **fields}
    )
    return f"{where}/rulesets/{made['id']}"


def test_a_rule_parameter_that_is_not_carried_over_resets(api):
    api.repo()
    rule = {"type": "pull_request", "parameters": PULL_REQUEST}
    narrowed = rule | {"parameters": PULL_REQUEST | {"allowed_merge_methods": ["squash"]}}
    path = ruleset(api, rules=[narrowed])
    assert api.get(path)["rules"][0]["parameters"]["allowed_merge_methods"] == ["squash"]
    after = api.ok("PUT", path, rules=[rule])["rules"][0]["parameters"]
    assert after["allowed_merge_methods"] == ["merge", "squash", "rebase"]


def test_later_rules_and_parameters_appear_and_are_no_violation(sim, org, api):
    api.repo()
    path = ruleset(api, rules=[{"type": "pull_request", "parameters": PULL_REQUEST}])
    sim.configure(org, ruleset_defaults={"pull_request": {"novel": 1}, "novel_rule": {}})
    rules = api.get(path)["rules"]
    assert rules[0]["parameters"]["novel"] == 1
    assert len(api.ok("PUT", path, rules=[*rules, {"type": "novel_rule"}])["rules"]) == 2
    assert sim.violations(org) == []


def test_bypass_actors_are_kept_if_omitted_and_cleared_only_by_an_empty_list(api):
    api.repo()
    path = ruleset(api, bypass_actors=[{"actor_type": "OrganizationAdmin", "actor_id": 1}])
    renamed = api.ok("PUT", path, name="renamed")
    assert renamed["bypass_actors"] == [
        {"actor_id": None, "actor_type": "OrganizationAdmin", "bypass_mode": "always"}
    ]
    assert api.status("PUT", path, bypass_actors=None) == 422
    cleared = api.ok("PUT", path, bypass_actors=[])
    assert (cleared["bypass_actors"], cleared["updated_at"]) == ([], renamed["updated_at"])


@pytest.mark.parametrize(
    "fields",
    [
        {"name": "MAIN"},
        {"rules": [{"type": "pull_request", "parameters": {"required_approving_review_count": 1}}]},
        {"rules": [{"type": "no_such_rule"}]},
        {"target": "push", "conditions": {"ref_name": {"include": ["~ALL"], "exclude": []}}},
        {"bypass_actors": [{"actor_type": "Team", "actor_id": 1}]},
    ],
)
def test_an_invalid_ruleset_is_refused(api, fields):
    api.repo()
    ruleset(api)
    assert (
        api.status("POST", "R/rulesets", **{"name": "b", "enforcement": "active", **fields}) == 422
    )


def test_organisation_rulesets_are_listed_unless_parents_are_declined(api):
    api.repo()
    names = {"repository_name": {"include": ["a*"], "exclude": []}}
    inherited = ruleset(api, "O", conditions=names).replace("O", "R")
    assert [each["source_type"] for each in api.get("R/rulesets")] == ["Organization"]
    assert api.get("R/rulesets?includes_parents=false") == []
    assert (api.status("GET", inherited), api.status("DELETE", inherited)) == (200, 404)


@pytest.mark.parametrize("name", EXPORTS)
def test_an_exported_ruleset_is_accepted(sim, org, api, name):
    recipe = export(name)
    api.repo()
    sent = {k: v for k, v in recipe.items() if v is not None and not k.startswith("source")}
    read = api.get(ruleset(api, **sent))
    assert {rule["type"] for rule in read["rules"]} == {rule["type"] for rule in recipe["rules"]}
    assert sim.violations(org) == []


def test_the_free_plan_refuses_rulesets_and_environments_on_private_repositories(sim, org, api):
    sim.configure(org, plan="free")
    api.repo()
    api.refused(403, "Upgrade to GitHub Pro", "GET", "R/rulesets")
    assert api.status("PUT", "R/environments/live") == 404
