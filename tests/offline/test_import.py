"""`import` against the simulator, with no cluster."""

import itertools
import re

import pytest

from controller.offline.importing.names import file_name, object_name
from sandbox.github.effects import RateLimit, Respond
from tests.offline.organisation import (
    command,
    contents,
    create_repository,
    create_team,
    furnish,
    imported,
    manifests_in,
    put_secret,
)
from tests.support.command import PROGRAM

LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"


def specs(folder, kind):
    wanted = (m for m in manifests_in(folder) if m["kind"] == f"GitHub{kind}")
    return {m["metadata"]["name"]: m["spec"] for m in wanted}


def test_names_are_valid_and_distinct():
    stems = ["a", "b", "a-b", "a_b", "a.b", "a--b", "a b", ".a", "-", "本", "番", "1", "con"]
    stems += ["x" * 100, "x" * 99 + "y", object_name("a_b")]
    paths = [path for size in (1, 2, 3) for path in itertools.product(stems, repeat=size)]

    names = {object_name(*path) for path in paths}

    assert len(names) == len(paths)
    assert all(len(name) <= 253 and re.fullmatch(rf"{LABEL}(\.{LABEL})*", name) for name in names)
    assert object_name("API", "k8s.io") == "api--k8s.io"
    assert len({file_name(stem).casefold() for stem in stems}) == len(stems)
    assert re.fullmatch(r"con-\w{8}\.yaml", file_name("CON"))


def test_no_file_is_overwritten_unasked_and_growth_renames_nothing(github, tmp_path):
    create_repository(github, "a_b")
    old = create_repository(github, "old")
    imported(github, tmp_path)
    before = contents(tmp_path)
    create_repository(github, "a-b")
    github.rest("DELETE", old)
    traffic = github.traffic()

    refused = command(github, "import", "--out", tmp_path)

    assert (refused.returncode, traffic.requests()) == (1, [])
    assert "--force" in refused.stderr
    filtered = command(github, "import", "--out", tmp_path, "--force", "--repository", "a_b")
    assert "cut down" in filtered.stderr
    assert contents(tmp_path) == before

    report = imported(github, tmp_path, "--force")

    changed = {path for path, text in contents(tmp_path).items() if before.get(path) != text}
    assert changed == {"kustomization.yaml", "repositories/a-b.yaml"}
    assert "not in kustomization.yaml:\n  repositories/old.yaml" in report
    assert {spec["name"] for spec in specs(tmp_path, "Repository").values()} == {"a_b", "a-b"}


def test_a_failure_late_in_the_reading_writes_nothing(github, tmp_path):
    create_repository(github, "api")
    github.inject(Respond(500), path=r"/repos/.*/variables", times=None)

    done = command(github, "import", "--out", tmp_path / "out")

    assert done.returncode == 1
    assert "500" in done.stderr
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "out").exists()


def test_a_fallback_to_rest_and_a_rate_limit_give_the_same_files(github, tmp_path):
    furnish(github)
    imported(github, tmp_path / "plain", program=PROGRAM)
    github.inject(RateLimit("primary", seconds=1), path="/environments/.*/variables")
    github.configure(graphql_forbidden_fields=("Repository.rulesets", "Repository.environments"))

    done = command(github, "import", "--out", tmp_path / "limited")

    assert "going on in 0:0" in done.stderr
    assert contents(tmp_path / "limited") == contents(tmp_path / "plain")


def test_it_says_what_it_skipped_and_why(github, tmp_path):
    org, api, attic = (
        f"/orgs/{github.login}",
        *(create_repository(github, n) for n in ("api", "attic")),
    )
    put_secret(github, f"{api}/actions", "DEPLOY_KEY")
    parent = create_team(github, "parent", api, "admin")
    create_team(github, "child", api, "triage", parent_team_id=parent["id"])
    create_team(github, "keepers", attic, "admin")
    github.rest("PATCH", attic, {"archived": True})
    guest = github.outsider()
    github.rest("PUT", f"{org}/memberships/{guest}", {"role": "member"})
    for login in (guest, github.org.owner):
        github.rest("PUT", f"{api}/collaborators/{login}", {"permission": "push"})
    everywhere = {"repository_name": {"include": ["~ALL"], "exclude": []}}
    everywhere["ref_name"] = {"include": ["~ALL"], "exclude": []}
    body = {"enforcement": "active", "rules": [{"type": "deletion"}]}
    github.rest("POST", f"{org}/rulesets", {**body, "name": "baseline", "conditions": everywhere})
    odd = {"ref_name": {"include": [], "exclude": ["refs/heads/x"]}}
    github.rest("POST", f"{api}/rulesets", {**body, "name": "odd\x1b[2J", "conditions": odd})

    report = imported(github, tmp_path)

    for line in (
        "never shows their values\n  api: DEPLOY_KEY",
        f"{guest} to api",
        f"{guest} to the organisation",
        "ruleset baseline of the organisation",
        "team child on api: it has admin through the parent team parent",
        "team keepers on attic: archiving",
        f"{github.org.owner} on api: they have admin through being an owner",
        r"conditions of ruleset odd\x1b[2J of api",
        f"organization: {github.login}\n  apiURL: {github.api_url}",
    ):
        assert line in report
    assert github.token not in report
    assert list(specs(tmp_path, "RepositoryTeamAccess")) == ["api--parent"]
    assert list(specs(tmp_path, "OrganizationMember")) == [github.org.owner]
    assert ["conditions" in s for s in specs(tmp_path, "RepositoryRuleset").values()] == [False]
    for kind in ("RepositoryCollaborator", "ActionsSecret", "ProviderConfig"):
        assert specs(tmp_path, kind) == {}


def test_all_lists_what_no_kind_manages_and_a_plain_import_points_to_it(github, tmp_path):
    create_repository(github, "api")
    app = github.simulator.register_app(github.org)
    github.configure(security_configurations=["Strict"])
    weak = github.simulator.create_token(
        github.org, kind="fine-grained", permissions={"metadata": "read"}
    )
    github.configure(
        custom_roles={"Releaser": "write"},
        read_only_settings={"two_factor_requirement_enabled": True},
    )
    traffic = github.traffic()

    plain = imported(github, tmp_path / "plain")
    asked = traffic.requests()
    whole = imported(github, tmp_path / "whole", "--all")
    partial = imported(github, tmp_path / "partial", "--all", token=weak.value)

    assert "as well, pass --all:\n  GitHub" in plain
    assert not [
        each for each in asked if re.search("installations|code-security|custom-repo", each)
    ]
    left = whole.partition("Skipped: What no kind manages\n")[2].partition("\n\n")[0]
    assert left.splitlines() == [
        "  definition of the custom repository role Releaser",
        f"  installation of the App {app.slug}",
        "  required two-factor authentication, which no request can set",
        "  security configuration Strict",
    ]
    assert "not managed: files" in whole
    assert "--all" not in whole
    assert "  App installations: " in partial
    assert "  security configurations: " in partial


def test_what_a_weak_credential_may_not_read_is_named_and_left_unmanaged(github, tmp_path):
    furnish(github)
    permissions = {"metadata": "read", "members": "read"}
    weak = github.simulator.create_token(github.org, kind="fine-grained", permissions=permissions)

    report = imported(github, tmp_path, token=weak.value)

    for what in ("merge settings", "variables", "teams", "bypass actors of ruleset Protect main"):
        assert f"  {what} of Shop: " in report
    assert "mergeOptions" not in specs(tmp_path, "Repository")["shop"]
    assert "bypassActors" not in specs(tmp_path, "RepositoryRuleset")["shop--protect-main"]
    planned = command(github, "plan", "-f", tmp_path, token=weak.value)
    assert planned.returncode == 0, planned.stdout + planned.stderr


def test_a_filtered_import_reads_and_writes_only_what_it_needs(github, tmp_path):
    furnish(github)
    traffic = github.traffic()

    imported(github, tmp_path, "--kind=ghvar", "--repository=sh*", "--provider=other")

    parents = {**specs(tmp_path, "Repository"), **specs(tmp_path, "Environment")}
    assert [spec["managementPolicy"] for spec in parents.values()] == ["Observe"] * 3
    assert parents["shop"]["providerConfigRef"] == "other"
    assert not any("managementPolicy" in s for s in specs(tmp_path, "ActionsVariable").values())
    assert set(contents(tmp_path)) == {
        "kustomization.yaml",
        "variables.yaml",
        "repositories/shop.yaml",
    }
    assert not [r for r in traffic.requests() if re.search("attic|teams|secrets|rulesets", r)]


def test_a_variable_shared_beyond_the_filter_is_left_out(github, tmp_path):
    furnish(github)

    report = imported(github, tmp_path, "--repository=attic", "--observe", "--namespace=github")

    assert "variable ALL of the organisation (it is shared with some" in report
    assert {spec["name"] for spec in specs(tmp_path, "ActionsVariable").values()} == {
        "_ALL",
        "KEPT",
    }
    assert {
        (m["metadata"]["namespace"], m["spec"]["managementPolicy"], m["spec"]["deletionPolicy"])
        for m in manifests_in(tmp_path)
    } == {("github", "Observe", "Orphan")}


@pytest.mark.parametrize("flag", ["--kind=Widget", "--namespace=Not_One"])
def test_a_bad_option_is_named_before_any_request(github, tmp_path, flag):
    traffic = github.traffic()

    done = command(github, "import", "--out", tmp_path, flag)

    assert (done.returncode, traffic.requests()) == (1, [])
    assert flag.replace("=", ": '") in done.stderr
