"""A repository's Actions policy against the simulator, under each reading of GitHub's."""

import pytest

from controller.github.errors import Refused
from controller.lifecycle.problems import Stalled
from tests.offline.organisation import command, create_repository, imported, manifests_in
from tests.support.planning import edited, new

SELECTED = {
    "allowedActions": "selected",
    "selectedActions": {"githubOwnedAllowed": False, "patternsAllowed": ["b/*", "a/*"]},
}
WHOLE = SELECTED | {
    "enabled": True,
    "shaPinningRequired": True,
    "defaultWorkflowPermissions": "write",
    "canApprovePullRequestReviews": True,
    "accessLevel": "organization",
}
LOOSE = new.organization_settings(
    actions={"defaultWorkflowPermissions": "write", "canApprovePullRequestReviews": True}
)
STRICT = new.organization_settings(actions={"defaultWorkflowPermissions": "read"})
WRITING = new.repository(actions={"defaultWorkflowPermissions": "write"})

either_read = pytest.mark.parametrize("reads", ["stored", "effective"])
either_put = pytest.mark.parametrize("omitted", ["reset", "keep"])


def policy(github):
    return github.state()["repositories"]["api"]["actions"]


def asked(traffic):
    return [it.path for it in traffic.log() if "actions/permissions" in it.path]


@either_read
@either_put
def test_an_edit_of_one_field_keeps_all_that_are_unmanaged(engine, github, reads, omitted):
    github.configure(actions_policy_reads=reads, omitted_actions_fields=omitted)
    api = new.repository(actions=WHOLE)
    engine.establish(LOOSE, api)
    expected = {
        "enabled": True,
        "allowed_actions": "selected",
        "github_owned_allowed": False,
        "verified_allowed": False,
        "patterns_allowed": ["a/*", "b/*"],
        "sha_pinning_required": True,
        "default_workflow_permissions": "write",
        "can_approve_pull_request_reviews": True,
        "access_level": "organization",
    }
    assert policy(github) == expected
    assert engine.converge(api) == []

    for edit, effect in (
        (
            {"allowedActions": "selected", "selectedActions": {"verifiedAllowed": True}},
            {"verified_allowed": True},
        ),
        ({"canApprovePullRequestReviews": False}, {"can_approve_pull_request_reviews": False}),
        ({"shaPinningRequired": False}, {"sha_pinning_required": False}),
    ):
        engine.edit(api, actions=edit)
        expected |= effect
        assert len(engine.converge(api)) == 1
        assert policy(github) == expected


@either_put
def test_it_goes_off_and_on_with_the_rest_still_declared(engine, github, omitted):
    github.configure(omitted_actions_fields=omitted)
    api = new.repository(actions=SELECTED)
    engine.establish(api)
    before = policy(github)

    engine.edit(api, actions=SELECTED | {"enabled": False})
    assert len(engine.converge(api)) == 1
    assert policy(github)["enabled"] is False
    assert "while Actions is off" in engine.compare(api).observation.warning

    engine.edit(api, actions=SELECTED | {"enabled": True})
    engine.converge(api)
    assert policy(github) == before


def test_only_the_routes_that_the_spec_uses_are_read(engine, github):
    traffic = github.traffic()
    engine.establish(new.repository("web"))
    assert asked(traffic) == []

    engine.establish(new.repository(actions={"defaultWorkflowPermissions": "read"}))
    assert {path.rpartition("/")[2] for path in asked(traffic)} == {"workflow"}


@either_read
def test_a_stricter_organisation_is_a_refusal_and_the_rest_is_applied(engine, github, reads):
    github.configure(actions_policy_reads=reads)
    looser = {"defaultWorkflowPermissions": "write", "accessLevel": "organization"}

    with pytest.raises(Refused, match=r"organisation's policy may be stricter.*are disabled"):
        engine.establish(new.repository(actions=looser, topics=["go"]))

    assert policy(github)["access_level"] == "organization"
    assert github.state()["repositories"]["api"]["topics"] == ["go"]


def test_a_value_that_the_organisation_has_since_overruled_gets_a_warning(engine, github):
    github.configure(actions_policy_reads="stored")
    engine.establish(LOOSE, WRITING, STRICT)

    assert engine.converge(WRITING) == []
    assert "overrules it" in engine.compare(WRITING).observation.warning


def test_the_access_level_follows_a_change_of_visibility(engine, github):
    api = new.repository(visibility="public", actions={"accessLevel": "organization"})
    engine.establish(api)
    assert "no effect in a public repository" in engine.compare(api).observation.warning

    engine.edit(api, visibility="private")
    engine.converge(api)
    assert policy(github)["access_level"] == "organization"

    engine.edit(api, visibility="public", actions={"accessLevel": "none"})
    assert len(engine.converge(api)) == 1


def test_enterprise_server_lacks_pinning_and_takes_the_rest(engine, github):
    github.configure(enterprise_version="3.17.0")

    with pytest.raises(Stalled, match=r"does not show actions.shaPinningRequired"):
        engine.establish(new.repository(actions=SELECTED | {"shaPinningRequired": True}))

    assert policy(github)["patterns_allowed"] == ["a/*", "b/*"]


def test_plan_shows_the_selected_actions_that_follow_the_mode(github, plan):
    create_repository(github, "api")

    changes = plan([new.repository(actions=SELECTED)]).objects["api"]["changes"]

    assert {it["field"]: it["new"] for each in changes for it in each["fields"]} == {
        "actions.allowedActions": "selected",
        "actions.selectedActions.githubOwnedAllowed": False,
        "actions.selectedActions.patternsAllowed": ["a/*", "b/*"],
    }


@either_read
def test_import_writes_only_what_could_be_set_again(engine, github, tmp_path, reads):
    github.configure(actions_policy_reads=reads)
    engine.establish(LOOSE, new.repository(actions=WHOLE), STRICT)
    engine.establish(edited(new.repository("old"), archived=True))

    report = imported(github, tmp_path, "--all")

    assert command(github, "plan", "-f", tmp_path).returncode == 0
    specs = {it["metadata"]["name"]: it["spec"] for it in manifests_in(tmp_path)}
    assert "actions" not in specs["old"]
    assert specs["api"]["actions"]["selectedActions"]["patternsAllowed"] == ["a/*", "b/*"]
    assert specs["api"]["actions"].get("defaultWorkflowPermissions") != "write"
    assert ("the organisation is stricter" in report) is (reads == "stored")


@pytest.mark.parametrize(
    ("mode", "written"), [("all", [True, False]), ("selected", [None, False]), ("none", [None] * 2)]
)
def test_import_does_not_take_the_organisations_switch_for_a_repositorys(
    github, tmp_path, mode, written
):
    create_repository(github, "on")
    off, org = create_repository(github, "off"), f"/orgs/{github.login}/actions/permissions"
    github.rest("PUT", f"{off}/actions/permissions", {"enabled": False})
    github.rest("PUT", org, {"enabled_repositories": mode})
    if mode == "selected":
        github.rest("PUT", f"{org}/repositories/{github.find(off)['id']}")

    report = imported(github, tmp_path, "--kind=ghrepo")

    actions = {it["spec"]["name"]: it["spec"]["actions"] for it in manifests_in(tmp_path)}
    assert [actions[name].get("enabled") for name in ("on", "off")] == written
    assert ("the organisation has Actions off" in report) is (None in written)


@pytest.mark.parametrize("more", [{}, {"organization_administration": "read"}], ids=str)
def test_import_asks_for_the_organisations_policy_once(github, tmp_path, more):
    github.simulator.seed({"repositories": [f"r{number}" for number in range(20)]}, github.org)
    permissions = {"metadata": "read", "members": "read", "administration": "read", **more}
    token = github.simulator.create_token(github.org, kind="fine-grained", permissions=permissions)
    traffic = github.traffic()

    imported(github, tmp_path, "--kind=ghrepo", token=token.value)

    assert len([path for path in asked(traffic) if path.startswith("/orgs/")]) in (1, 2)
