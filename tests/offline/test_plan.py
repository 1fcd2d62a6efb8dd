"""What a plan says of creates, edits, removals and the things that it cannot know."""

import gzip
import json
from base64 import b64decode, b64encode

import pytest
from nacl.public import PublicKey, SealedBox

from sandbox.github.ssh import new_public_key
from tests.offline.organisation import imported, manifests_in
from tests.support.data import shared_data
from tests.support.manifests import ref
from tests.support.planning import config_map, edited, new, variable

API = new.repository()


def make(github, *repositories, teams=()):
    state = {"admins": [], "members": [], "repositories": repositories, "teams": teams}
    github.simulator.seed({"organization": github.login, **state}, github.org)


def team(name, parent=None, members=()):
    return {"name": name, "parent": parent, "privacy": "closed", "members": members, "repos": {}}


def put_secret(github, name):
    root = f"/repos/{github.login}/api/actions/secrets"
    key = github.rest("GET", f"{root}/public-key")
    sealed = b64encode(SealedBox(PublicKey(b64decode(key["key"]))).encrypt(b"held")).decode()
    github.rest("PUT", f"{root}/{name}", {"encrypted_value": sealed, "key_id": key["key_id"]})


def put_variable(github, name, value):
    path = f"/repos/{github.login}/api/actions/variables"
    github.rest("POST", path, {"name": name, "value": value})


def test_an_edit_is_shown_field_by_field_and_no_change_exits_0(github, plan):
    make(github, "api")
    assert plan([edited(API, visibility="public")], output="text").out == (
        "Plan: no changes (1 object).\n"
    )
    result = plan([edited(API, visibility="private", topics=["a"])], output="text")
    assert result.status == 2
    assert result.out.splitlines() == [
        "Changes",
        "~ update repository api  (GitHubRepository default/api)",
        '    visibility: "public" -> "private"',
        '    topics: [] -> ["a"]',
        "",
        "Plan: 1 to update (1 object).",
    ]


def test_children_of_things_that_do_not_exist_yet_are_planned_by_name(github, plan):
    login, root = github.member(), new.team("Root Team")
    leaf = new.team("leaf", parentTeamRef=ref(root))
    policy = {"branches": ["main"]}
    production = new.environment(
        API, reviewers=[{"teamSlug": "leaf"}], deploymentBranchPolicy=policy
    )
    result = plan(
        [
            variable(production, value="eu"),
            variable(new.organization(API), "SHARED", value="a"),
            new.ruleset(API, bypassActors=[{"actorType": "Team", "teamSlug": "root-team"}]),
            new.team_access(API, "leaf"),
            new.collaborator(API, login),
            new.membership(leaf, login),
            *(production, leaf, root, API),
        ]
    )
    changes = result.changes()
    assert (result.status, result.json["summary"]["create"], len(changes)) == (2, 10, 10)
    assert changes["create team leaf"]["parentTeamRef"] == (None, "root-team")
    assert changes["create ruleset main of api"]["bypassActors"][1] == ["Team root-team always"]
    assert changes[f"create variable SHARED of {github.login}"]["selectedRepositoryRefs"][1] == [
        "api"
    ]
    assert changes["create environment production of api"] == {
        "deploymentBranchPolicy": (None, "patterns"),
        "deploymentBranchPolicy.branches[main]": (None, True),
        "reviewers": (None, ["team leaf"]),
    }
    assert not [request for request in result.requests if "/-" in request]


def test_a_rename_is_unknown_without_a_base_and_an_edit_with_one(github, plan):
    make(github, "api", teams=[team("crew")])
    base = [API, new.team("crew")]
    head = [edited(each, name="other") for each in base]
    assert all("--base" in each["unknowns"][0] for each in plan(head).json["objects"])
    result = plan(head, base=base)
    assert result.changes() == {
        "update repository api": {"name": ("api", "other")},
        "update team other": {"name": ("crew", "other")},
    }
    assert result.json["summary"]["unknown"] == 0


def test_a_name_that_a_rename_frees_no_longer_finds_the_old_thing(github, plan):
    make(github, "api", "web")
    rules = {"name": "main", "enforcement": "active", "rules": [{"type": "deletion"}]}
    github.rest("POST", f"/repos/{github.login}/api/rulesets", rules)
    web, ruleset = new.repository("web"), new.ruleset(API)
    renamed = [edited(web, name="site"), edited(ruleset, name="legacy")]
    heirs = [new.repository("web", meta="a", visibility="private"), new.ruleset(API, meta="b")]
    result = plan([API, *heirs, *renamed], base=[API, web, ruleset])
    assert [*result.changes()] == [
        "update repository web",
        "update ruleset legacy of api",
        "create ruleset main of api",
    ]
    assert result.objects["a"]["error"].startswith("NameTaken")


def grant(github, slug, role):
    path = f"/orgs/{github.login}/teams/{slug}/repos/{github.login}/api"
    github.rest("PUT", path, {"permission": role})


def test_a_second_grant_for_a_teams_new_slug_is_in_conflict_with_the_first(github, plan):
    make(github, "api", teams=[team("old")])
    grant(github, "old", "push")
    crew, first = new.team("old"), new.team_access(API, "old")
    second = new.team_access(API, "new", permission="admin")
    result = plan([API, edited(crew, name="new"), first, second], base=[API, crew, first])
    assert (result.status, [*result.changes()]) == (1, ["update team new"])
    assert result.objects["new"]["error"].startswith("OwnershipConflict")


@pytest.mark.parametrize("exists", [False, True], ids=["new environment", "existing environment"])
def test_a_reviewer_that_github_lacks_is_an_error_and_one_without_access_unknown(
    github, plan, exists
):
    make(github, "api", teams=[team("crew")])
    if exists:
        github.rest("PUT", f"/repos/{github.login}/api/environments/production", {})

    def planned(slug):
        result = plan([API, new.environment(API, reviewers=[{"teamSlug": slug}])])
        entry = result.objects["production"]
        return result.status, (entry["error"] or "").partition(":")[0], len(entry["unknowns"])

    assert planned("nobody") == (1, "DependencyUnavailable", 0)
    assert planned("crew") == (0 if exists else 2, "", 1)


def test_a_deploy_key_is_planned_inside_a_repository_that_does_not_exist_yet(github, plan):
    spec = {"repositoryRef": ref(API), "title": "ci", "key": new_public_key()}
    result = plan([API, new.object("GitHubDeployKey", "ci", spec)])
    assert result.status == 2
    assert [*result.changes()] == ["create repository api", "create deploy key ci of api"]
    assert not [request for request in result.requests if "/keys" in request]


def test_a_deploy_key_that_is_imported_by_its_kind_plans_no_change(github, plan, tmp_path):
    make(github, "api")
    key, folder = new_public_key(), tmp_path / "imported"
    github.rest("POST", f"/repos/{github.login}/api/keys", {"title": "ci", "key": key})
    imported(github, folder, "--kind", "DeployKey")
    keys = [each["spec"] for each in manifests_in(folder) if each["kind"] == "GitHubDeployKey"]
    assert [(each["title"], each["key"].split()) for each in keys] == [("ci", key.split()[:2])]
    assert plan.run("-f", folder, "--org", github.login).status == 0


def test_an_observer_that_starts_managing_does_not_displace_the_owner(github, plan):
    make(github, "api")
    heir = new.repository(meta="a-watcher", description="mine")
    result = plan([API, heir], base=[API, edited(heir, managementPolicy="Observe")])
    assert (result.status, result.changes()) == (1, {})
    assert [*result.objects] == ["a-watcher"]
    assert result.objects["a-watcher"]["error"].startswith("OwnershipConflict")


def test_an_observer_that_moves_as_it_starts_managing_deletes_nothing(github, plan):
    make(github, "api")
    put_variable(github, "REGION", "eu")
    spec = {"value": "eu", "deletionPolicy": "Revoke"}
    base = [API, variable(API, **spec, managementPolicy="Observe")]
    result = plan([API, variable(new.organization(), **spec)], base=base)
    assert [*result.changes()] == [f"create variable REGION of {github.login}"]


def test_a_role_that_archiving_hides_is_unknown_or_what_the_base_declares(github, plan):
    make(github, "api", teams=[team("crew")])
    grant(github, "crew", "push")
    github.rest("PATCH", f"/repos/{github.login}/api", {"archived": True})
    access = new.team_access(API, "crew", permission="push")
    alone = plan([API, access])
    assert (alone.status, alone.json["summary"]["unknown"]) == (0, 1)
    assert plan([API, access], base=[API, access]).status == 0
    assert plan([API, edited(access, permission="admin")], base=[API, access]).status == 1


def test_a_role_that_a_parent_team_hides_is_unknown_and_a_plain_one_gets_no_note(github, plan):
    make(github, "api", teams=[team("root"), team("leaf", "root")])
    grant(github, "root", "admin")
    grant(github, "leaf", "push")
    slugs = ("root", "leaf")
    result = plan([API, *(new.team_access(API, s, meta=s, permission="pull") for s in slugs)])
    assert [*result.changes()] == ["update access of the team root to api"]
    assert (result.objects["root"]["notes"], result.objects["root"]["unknowns"]) == ([], [])
    assert "the parent team root" in result.objects["leaf"]["unknowns"][0]


def test_a_key_that_a_given_secret_lacks_is_an_error(github, plan):
    make(github, "api")
    source = new.source("values", valeu="a")
    result = plan([API, source, new.secret(API, source)])
    assert result.objects["token"]["error"].startswith("SourceUnavailable")


def test_removed_manifests_follow_their_deletion_policies(github, plan):
    specs = {
        "kept": {},
        "shelved": {"deletionPolicy": "Archive"},
        "doomed": {"deletionPolicy": "Delete"},
        "watched": {"deletionPolicy": "Delete", "managementPolicy": "Observe"},
        "paused": {"deletionPolicy": "Delete", "suspended": True},
        "passed-on": {"deletionPolicy": "Delete"},
    }
    make(github, *specs)
    base = [new.repository(name, **spec) for name, spec in specs.items()]
    base.append(new.repository("never-made", deletionPolicy="Delete"))
    result = plan([new.repository("passed-on", meta="heir")], base=base)
    assert result.status == 2
    assert result.changes() == {
        "update repository shelved": {"archived": (False, True)},
        "delete repository doomed": {},
    }
    reasons = {"kept": "Orphan", "watched": "observed", "paused": "suspended", "passed-on": "heir"}
    for name, word in reasons.items():
        assert word in result.objects[name]["notes"][0]


def test_a_team_is_deleted_only_once_no_child_team_would_go_with_it(github, plan):
    make(github, teams=[team("root"), team("leaf", "root")])
    root, leaf = new.team("root", deletionPolicy="Delete"), new.team("leaf")
    held = plan([leaf], base=[root, leaf])
    assert (held.status, held.changes()) == (1, {})
    assert held.objects["root"]["error"].startswith("TeamInUse")
    freed = plan([edited(leaf, parentTeamRef={})], base=[root, leaf])
    assert (freed.status, [*freed.changes()]) == (2, ["update team leaf", "delete team root"])


def test_a_member_of_a_deleted_child_team_is_no_direct_member_of_its_parent(github, plan):
    login = github.member()
    make(github, teams=[team("root"), team("leaf", "root", [login])])
    root, leaf = new.team("root"), new.team("leaf", deletionPolicy="Delete")
    assert [*plan([root, new.membership(root, login)], base=[root, leaf]).changes()] == [
        f"create membership of {login} in the team root",
        "delete team leaf",
    ]


def test_a_move_applies_the_deletion_policy_to_the_old_place(github, plan):
    make(github, "api")
    policies = {"GOES": "Revoke", "STAYS": "Orphan"}
    for name in policies:
        put_variable(github, name, "a")

    def within(target):
        return [
            API,
            *(variable(target, n, value="a", deletionPolicy=p) for n, p in policies.items()),
        ]

    assert [*plan(within(new.organization()), base=within(API)).changes()] == [
        "delete variable GOES of api",
        f"create variable GOES of {github.login}",
        f"create variable STAYS of {github.login}",
    ]


def test_a_mistake_in_the_base_can_be_put_right_but_a_fixed_field_cannot_be_edited(github, plan):
    make(github, "api")
    mended = plan([API], base=[edited(API, visibilty="public")])
    assert mended.status == 0
    assert [each["field"] for each in mended.json["warnings"]] == ["spec.visibilty"]
    refused = plan([edited(API, providerConfigRef="other")], base=[API])
    assert (refused.status, refused.requests) == (1, [])
    assert [each["field"] for each in refused.json["errors"]] == ["spec.providerConfigRef"]


@pytest.mark.parametrize("archived", [False, True], ids=["active", "archived"])
def test_what_cannot_be_known_is_marked_so_and_exits_0(github, plan, archived):
    make(github, "api")
    put_secret(github, "TOKEN")
    for name in ("ABSENT", "GIVEN", "MAPPED"):
        put_variable(github, name, "held")
    github.rest("PATCH", f"/repos/{github.login}/api", {"archived": archived})
    given = new.source("given", value="held")
    result = plan(
        [
            *(API, given, config_map("map", value="held")),
            new.secret(API, given),
            new.variable(API, new.source("elsewhere"), "ABSENT"),
            new.variable(API, given, "GIVEN"),
            variable(API, "MAPPED", valueFrom={"configMapKeyRef": {"name": "map", "key": "value"}}),
        ]
    )
    assert (result.status, result.changes()) == (0, {})
    assert {name: each["unknowns"] for name, each in result.objects.items()} == {
        "token": ["the value: GitHub does not show what a secret holds"],
        "absent": ["the value: the key value of Secret default/elsewhere is not among the files"],
    }


@pytest.mark.parametrize("output", ["text", "markdown", "json"])
def test_no_secret_value_appears(github, plan, output):
    make(github, "api")
    for name in ("REGION", "OPENED"):
        put_variable(github, name, "marker-old")
    source = new.source("values", value="marker-new")
    common = [API, source, new.secret(API, source), new.variable(API, source)]
    base = [*common, new.variable(API, source, "OPENED")]
    opened = variable(API, "OPENED", value="plain") | {"metadata": {"name": "another-object"}}
    result = plan([*common, opened], base=base, output=output)
    assert result.status == 2
    assert result.out.count("hidden") == 2
    assert "plain" in result.out
    for leak in ("marker", source["data"]["value"]):
        assert leak not in result.out + result.err


def test_drift_of_observed_objects_is_shown_apart_and_exits_0(github, plan):
    make(github, "api")
    observe = {"managementPolicy": "Observe"}
    absent = new.repository("absent", **observe)
    manifests = [
        edited(API, description="a", **observe),
        absent,
        new.environment(absent, **observe),
    ]
    result = plan([*manifests, new.team(suspended=True)])
    assert (result.status, result.changes()) == (0, {})
    assert result.changes(["observed"]).keys() == {
        "update repository api",
        "create repository absent",
        "create production in absent",
    }
    assert result.objects["platform"]["mode"] == "suspended"
    managed = plan([*manifests, new.ruleset(API), new.ruleset(absent, meta="stranded")])
    assert [*managed.changes()] == ["create ruleset main of api"]
    assert managed.objects["stranded"]["error"].startswith("DependencyUnavailable")


def test_objects_that_could_not_become_ready_are_errors_beside_the_rest_of_the_plan(github, plan):
    make(github, "api")
    guarded = new.environment(API, reviewers=[{"teamSlug": "nobody"}])
    github.rest("PUT", f"/repos/{github.login}/api/environments/production", {})
    result = plan(
        [
            *(API, guarded, new.team("fine"), new.repository("API", meta="twin")),
            new.team("a", parentTeamRef={"name": "b"}),
            new.team("b", parentTeamRef={"name": "a"}),
            new.member("no-such-login"),
            new.secret(guarded, new.source("values")),
        ]
    )
    assert (result.status, [*result.changes()]) == (1, ["create team fine"])
    expected = {
        "twin": "OwnershipConflict",
        "a": "cycle",
        "b": "cycle",
        "no-such-login": "GitHub has no user",
        "production": "GitHub has no team nobody",
        "token": "protection",
    }
    for name, words in expected.items():
        assert words in result.objects[name]["error"]
    assert sorted(each["line"] for each in result.json["errors"]) == [2, 4, 5, 6, 7, 8]


def test_the_kubernetes_organisation_takes_under_150_requests(github, plan):
    state = json.loads(gzip.decompress(shared_data("orgs/kubernetes.json.gz").read_bytes()))
    github.simulator.seed(state, github.org)
    manifests = gzip.decompress(shared_data("orgs/kubernetes.yaml.gz").read_bytes()).decode()
    result = plan.run("-f", "-", "--org", github.login, stdin=manifests)
    assert (result.status, result.out) == (0, "Plan: no changes (3,484 objects).\n")
    assert len(result.requests) < 150
