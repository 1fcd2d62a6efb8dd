"""What takes the running operator: edits that are removals, and waking what was forbidden."""

from sandbox.github.effects import Respond
from tests.e2e.safety.test_removal_limits import HOLD_ALL, approve, held, limit
from tests.kinds.deploy_key.keys import public_key
from tests.support.waiting import becomes
from tests.support.world import message

LOWER = {"defaultRepositoryPermission": "none"}
NO_KEYS = {"deployKeysEnabledForRepositories": False}


def in_github(world):
    settings = world.github.state()["settings"]
    names = "default_repository_permission", "deploy_keys_enabled_for_repositories", "description"
    return tuple(settings[name] for name in names)


def test_removals_by_edit_are_held_through_a_restart_while_other_edits_go_on(solo):
    operator = solo.start_operator()
    limit(solo, limit=1, delay="1s")
    settings = solo.new.organization_settings(description="anvils", **LOWER, **NO_KEYS)

    solo.apply(settings)
    hold = held(solo, 2)
    stored = solo.not_ready(settings, "RemovalHeld")
    assert stored["status"]["phase"] != "Deleting"
    assert in_github(solo) == ("read", True, "anvils")

    operator.stop(30)
    solo.start_operator().wait_ready()
    solo.edit(settings, description="rockets")
    becomes(lambda: in_github(solo), ("read", True, "rockets"))
    assert held(solo, 2)["digest"] == hold["digest"]

    done = approve(solo, answer="y\n")
    assert done.returncode == 0
    assert "base permission above none" in done.stdout
    assert "every deploy key" in done.stdout
    assert "removingEdits" not in solo.ready(settings)["status"]
    assert in_github(solo) == ("none", False, "rockets")
    held(solo, 0)


def test_a_held_edit_ends_by_taking_it_back_and_a_cancelled_one_needs_approval(world):
    settings = world.new.organization_settings(defaultRepositoryPermission="read")
    world.establish(settings)
    limit(world, **HOLD_ALL)
    world.edit(settings, **LOWER)
    held(world, 1)
    world.edit(settings, defaultRepositoryPermission="read")
    world.ready(settings)
    held(world, 0)

    world.edit(settings, **LOWER)
    assert approve(world, "--cancel", "--digest", held(world, 1)["digest"]).returncode == 0
    assert "was cancelled" in message(world.not_ready(settings, "ChangeRefused"))

    limit(world, limit=25, delay="0s")
    world.edit(settings, description="anvils")
    world.not_ready(settings, "ChangeRefused")
    world.request_pass(settings)
    assert "cancelled before" in message(world.not_ready(settings, "RemovalHeld"))
    held(world, 1)

    world.delete(settings)
    held(world, 0)
    assert in_github(world) == ("read", True, "anvils")


def test_an_edit_counts_in_the_window_and_so_does_setting_drift_back(world):
    limit(world, limit=1, delay="0s")
    settings = world.new.organization_settings(**LOWER)
    world.establish(settings)
    assert in_github(world)[0] == "none"

    world.github.rest(
        "PATCH", f"/orgs/{world.github.login}", {"default_repository_permission": "write"}
    )
    world.request_pass(settings)

    world.not_ready(settings, "RemovalHeld")
    assert in_github(world)[0] == "write"
    world.edit(settings, managementPolicy="Observe")
    drift = world.not_ready(settings, "DriftDetected")["status"]["drift"]
    assert [each["field"] for each in drift] == ["defaultRepositoryPermission"]
    held(world, 0)


def test_a_lower_base_permission_waits_for_a_grant_that_is_being_retried(world):
    repository, team = world.new.repository(), world.new.team()
    world.establish(repository, team)
    limit(world, delay="0s")
    grant = world.new.team_access(repository, "platform")
    settings = world.new.organization_settings(**LOWER)

    with world.github.inject(Respond(503, {}), method="PUT", times=None):
        world.apply(grant)
        world.not_ready(grant)
        world.apply(settings)
        assert "may give the same access" in message(world.not_ready(settings, "RemovalPending"))
        assert in_github(world)[0] == "read"
    world.reconcile(grant)
    world.ready(settings)
    assert in_github(world)[0] == "none"


def test_without_limits_it_acts_at_once_and_allowing_something_wakes_what_was_refused(world):
    settings = world.new.organization_settings(**NO_KEYS)
    repository = world.new.repository(actions={"defaultWorkflowPermissions": "write"})
    key = world.new.deploy_key(repository, public_key(world.github.login))
    world.establish(settings)
    assert in_github(world)[1] is False
    world.apply(repository, key)
    assert "disabled by the organization" in message(world.not_ready(repository))
    world.not_ready(key, "ReconciliationFailed")

    world.edit(
        settings,
        deployKeysEnabledForRepositories=True,
        actions={"defaultWorkflowPermissions": "write"},
    )

    world.ready(repository)
    world.ready(key)
