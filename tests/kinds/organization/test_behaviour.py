"""The organisation against the simulator: the engine, `plan` and `import`."""

from contextlib import closing

import pytest

from controller.github.errors import Refused
from controller.lifecycle.decide.ownership import Conflict
from controller.lifecycle.problems import Problem, Stalled, Waiting
from tests.kinds.engine import Engine
from tests.kinds.tables import rows
from tests.offline.organisation import command, create_repository, imported, manifests_in
from tests.support.manifests import ref
from tests.support.planning import edited, new
from tests.support.remote import SimulatedOrg

API, WEB = new.repository("api"), new.repository("web")
PROFILE_ONLY = {"metadata": "read", "members": "read"}


def settings(github):
    return github.state()["settings"]


def selecting(*repositories):
    return {"enabledRepositories": "selected", "selectedRepositoryRefs": [*map(ref, repositories)]}


def running_in(github):
    policy = github.state()["actions"]
    return policy["enabled_repositories"], policy["repositories"]


def weak_token(github):
    made = github.simulator.create_token(github.org, kind="fine-grained", permissions=PROFILE_ONLY)
    return made.value


@rows(
    "host, refused, words",
    {
        "an enterprise's fork policy": (
            {"enterprise_fork_policy": True, "members_can_fork_private_repositories": False},
            {"membersCanForkPrivateRepositories": True},
            "set by an enterprise policy",
        ),
        "internal repositories without an enterprise": (
            {"plan": "team"},
            {"membersCanCreateInternalRepositories": True},
            "does not support internal repositories",
        ),
        "private creation alone, where `errors` is a text": (
            {"plan": "team"},
            {"membersCanCreatePublicRepositories": False},
            "Private-only repository creation policy",
        ),
        "an enterprise's Actions policy, as a 409": (
            {"enterprise_actions_policy": {"default_workflow_permissions": "read"}},
            {"actions": {"defaultWorkflowPermissions": "write"}},
            "enterprise's policy may be stricter.*disabled by the enterprise",
        ),
    },
)
def test_what_github_refuses_is_named_and_the_rest_applied(engine, github, host, refused, words):
    github.configure(**host)

    with pytest.raises(Refused, match=words):
        engine.establish(new.organization_settings(description="anvils", **refused))

    assert settings(github)["description"] == "anvils"


@pytest.mark.parametrize("host", [{"plan": "free"}, {"enterprise_version": "3.17.0"}], ids=str)
@pytest.mark.parametrize("flag", ["membersCanCreateRepositories", "membersCanCreatePages"])
def test_a_wide_flag_goes_off_and_on_with_one_request_each(engine, github, host, flag):
    github.configure(**host)
    declared = new.organization_settings(**{flag: False})
    before = settings(github)

    assert len(engine.establish(declared)) == 1
    assert settings(github) != before
    engine.edit(declared, **{flag: True})
    assert len(engine.converge(declared)) == 1
    assert settings(github) == before


def test_a_credential_that_is_shown_only_the_profile_does_not_call_it_a_match(engine, github):
    engine.use_token(weak_token(github))
    traffic = github.traffic()

    with pytest.raises(Stalled, match=r"does not show deployKeysEnabled.*Administration"):
        engine.establish(new.organization_settings(deployKeysEnabledForRepositories=False))

    assert traffic.writes() == []


def test_status_shows_what_cannot_be_written(engine, github):
    github.configure(read_only_settings={"two_factor_requirement_enabled": True})
    declared = new.organization_settings()

    assert engine.establish(declared) == []

    expected = {"twoFactorRequirementEnabled": True, "defaultRepositoryBranch": "main"}
    assert expected.items() <= engine.status(declared).items()


def test_a_second_object_is_a_rival_even_under_another_provider(engine, github):
    second = new.provider(github, new.source("credential"), meta="second")
    rival = new.organization_settings(meta="z", providerConfigRef="second", description="b")
    engine.establish(new.organization_settings(description="a"), second)

    with pytest.raises(Conflict):
        engine.establish(rival)


@rows(
    "rule, admitted",
    {
        "every kind": ({}, True),
        "its kind": ({"kinds": ["GitHubOrganization"]}, True),
        "other kinds": ({"kinds": ["GitHubRepository", "GitHubOrganizationMember"]}, False),
        "any repository": ({"repositories": ["*"]}, False),
        "both": ({"kinds": ["GitHubOrganization"], "repositories": ["*"]}, False),
    },
)
def test_which_access_rules_admit_it(engine, github, rule, admitted):
    engine.edit(engine.provider, access=[{"namespaces": ["*"], **rule}])
    declared = new.organization_settings(defaultRepositoryPermission="admin")

    if admitted:
        engine.establish(declared)
    else:
        with pytest.raises(Problem) as denied:
            engine.establish(declared)
        assert denied.value.reason == "AccessDenied"

    assert (settings(github)["default_repository_permission"] == "admin") is admitted


# The repositories that may run Actions


def test_actions_stay_on_everywhere_until_the_list_is_whole(engine, github):
    declared = new.organization_settings(actions=selecting(API, WEB) | {"shaPinningRequired": True})

    with pytest.raises(Waiting, match="web"):
        engine.establish(API, declared)
    assert running_in(github) == ("all", [])
    assert github.state()["actions"]["sha_pinning_required"] is True

    engine.establish(WEB, declared)
    assert running_in(github) == ("selected", ["api", "web"])


def test_no_repository_is_dropped_while_a_reference_is_unresolved(engine, github):
    declared = new.organization_settings(actions=selecting(API))
    engine.establish(API, WEB, declared)

    engine.edit(declared, actions=selecting(WEB, new.repository("missing")))
    with pytest.raises(Waiting, match="missing"):
        engine.converge(declared)
    assert running_in(github) == ("selected", ["api", "web"])

    engine.edit(declared, actions={"enabledRepositories": "selected"})
    assert engine.converge(declared) == []
    engine.edit(declared, actions=selecting())
    engine.converge(declared)
    assert running_in(github) == ("selected", [])


def test_a_list_of_several_pages_is_read_whole(engine, github):
    names = [f"r{number}" for number in range(101)]
    github.simulator.seed({"repositories": names}, github.org)
    path = f"/orgs/{github.login}/actions/permissions"
    ids = [each["id"] for each in github.state()["repositories"].values()]
    github.rest("PUT", path, {"enabled_repositories": "selected"})
    github.rest("PUT", f"{path}/repositories", {"selected_repository_ids": ids})
    declared = new.organization_settings(actions=selecting(API, WEB))

    with pytest.raises(Waiting):
        engine.establish(API, declared)

    assert running_in(github) == ("selected", sorted(["api", *names]))


# plan


@pytest.mark.parametrize(("limit", "held"), [(1, True), (2, False)])
def test_plan_counts_removals_by_edit(github, plan, limit, held):
    provider = new.provider(github, new.source("credential"), removals={"limit": limit})
    declared = new.organization_settings(
        defaultRepositoryPermission="none", deployKeysEnabledForRepositories=False, blog="b"
    )

    counted = {"organization": github.login, "count": 2, "repositories": 0, "held": held}
    assert plan([provider, declared]).json["removals"] == [counted]
    assert plan([provider, edited(declared, managementPolicy="Observe")]).json["removals"] == []


def test_plan_shows_the_list_that_follows_the_mode(plan):
    result = plan([API, new.organization_settings(actions=selecting(API))])

    changes = result.objects["settings"]["changes"]
    assert [(it["field"], it["new"]) for each in changes for it in each["fields"]] == [
        ("actions.enabledRepositories", "selected"),
        ("actions.selectedRepositoryRefs", ["api"]),
    ]


def test_it_has_no_deletion_policy_and_dropping_it_changes_nothing(plan):
    declared = new.organization_settings(description="anvils")

    for policy in ("Delete", "Orphan"):
        refused = plan([edited(declared, deletionPolicy=policy)], output="text")
        assert refused.status == 1
        assert "deletionPolicy" in refused.out + refused.err
    assert plan([API], base=[API, declared]).objects["settings"]["changes"] == []


# import


def written(folder):
    return [it["spec"] for it in manifests_in(folder) if it["kind"] == "GitHubOrganization"]


def test_what_is_imported_plans_clean_and_is_reproduced(engine, github, tmp_path):
    policy = {"allowedActions": "selected", "selectedActions": {"patternsAllowed": ["a/*", "b/*"]}}
    declared = new.organization_settings(
        displayName="Ünïcode: & co",
        defaultRepositoryPermission="write",
        membersCanCreateRepositories=False,
        membersCanCreatePages=False,
        webCommitSignoffRequired=True,
        actions=selecting(API) | policy | {"defaultWorkflowPermissions": "write"},
    )
    engine.establish(API, declared)

    imported(github, tmp_path, "--all")

    assert command(github, "plan", "-f", tmp_path).returncode == 0
    [spec] = written(tmp_path)
    empty = SimulatedOrg(github.simulator)
    with closing(Engine(empty)) as other:
        other.establish(API, declared | {"spec": spec | {"providerConfigRef": new.provider_name}})
    for part in ("settings", "actions"):
        assert empty.state()[part] == github.state()[part]
    assert empty.violations() == []


def test_plain_import_neither_reads_nor_writes_it(github, tmp_path):
    create_repository(github, "api")
    traffic = github.traffic()

    assert "\n  GitHubOrganization\n" in imported(github, tmp_path)

    assert written(tmp_path) == []
    assert [each.path for each in traffic.log() if "actions/permissions" in each.path] == []


def test_import_leaves_out_a_list_that_it_cannot_write_whole(engine, github, tmp_path):
    engine.establish(API, WEB, new.organization_settings(actions=selecting(API, WEB)))

    report = imported(github, tmp_path, "--all", "--repository=api")

    assert "actions.selectedRepositoryRefs of" in report
    assert "selectedRepositoryRefs" not in written(tmp_path)[0]["actions"]


def test_import_says_what_the_credential_is_not_shown(github, tmp_path):
    report = imported(github, tmp_path, "--kind=ghorg", token=weak_token(github))

    assert "beyond its profile" in report
    assert "Actions policy of" in report
    assert not {"actions", "defaultRepositoryPermission"} & written(tmp_path)[0].keys()
