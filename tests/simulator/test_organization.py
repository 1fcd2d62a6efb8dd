"""The organisation's settings, and the Actions policy at both levels."""

import pytest

from tests.kinds.tables import rows

POLICY = "/actions/permissions"
WRITE = {"default_workflow_permissions": "write"}


def creation(api, noun="repositories"):
    held = api.get("O")
    return [held[f"members_can_create_{sort}{noun}"] for sort in ("", "public_", "private_")]


def test_a_patch_merges_and_ignores_what_cannot_be_written(api):
    api.ok("PATCH", "O", name="Acme", company="Acme", default_repository_permission="none")
    answer = api.ok("PATCH", "O", company="", two_factor_requirement_enabled=True)

    expected = {"name": "Acme", "company": None, "default_repository_permission": "none"}
    assert (expected | {"two_factor_requirement_enabled": False}).items() <= answer.items()
    assert expected.items() <= api.state()["settings"].items()


def test_anyone_sees_the_profile_and_only_an_owner_the_settings(api):
    api.ok("PATCH", "O", location="Leeds")
    weak = api.with_token(kind="fine-grained", permissions={"members": "write"})

    assert weak.get("O")["location"] == "Leeds"
    assert not weak.get("O").keys() & {"billing_email", "two_factor_requirement_enabled"}
    weak.refused(403, "not accessible", "PATCH", "O", location="York")


@rows(
    "settings, body",
    {
        "internal, even false": (
            {"plan": "team"},
            {"members_can_create_internal_repositories": False},
        ),
        "private only": ({"plan": "team"}, {"members_can_create_public_repositories": False}),
        "forks, even unchanged": (
            {"enterprise_fork_policy": True},
            {"members_can_fork_private_repositories": True},
        ),
    },
)
def test_a_refusal_has_a_text_for_its_errors_and_changes_nothing(sim, org, api, settings, body):
    sim.configure(org, **settings)

    reply = api.send("PATCH", "O", body | {"location": "Leeds"})

    assert (reply.status, type(reply.body["errors"])) == (422, str)
    assert api.get("O")["location"] is None


def test_a_wide_flag_drags_the_specific_ones_and_that_for_pages_reads_back_true(api):
    api.ok("PATCH", "O", members_can_create_repositories=False, members_can_create_pages=False)
    assert (creation(api), creation(api, "pages")) == ([False] * 3, [True, False, False])

    both = {
        "members_can_create_repositories": True,
        "members_can_create_public_repositories": False,
    }
    api.ok("PATCH", "O", **both)
    assert creation(api) == [True] * 3


@pytest.mark.parametrize(
    ("level", "on"), [("O", {"enabled_repositories": "all"}), ("R", {"enabled": True})]
)
def test_selected_actions_exist_only_in_that_mode_and_omitted_fields_are_reset(api, level, on):
    api.repo()
    selected = f"{level}{POLICY}/selected-actions"
    api.refused(409, "All actions and workflows are allowed", "GET", selected)
    api.refused(422, "allowed_actions", "PUT", level + POLICY, **on, allowed_actions="")

    api.ok("PUT", level + POLICY, **on, allowed_actions="selected")
    api.ok("PUT", selected, verified_allowed=True)
    api.ok("PUT", selected, patterns_allowed=["a/*", "b/*"])

    held = api.get(selected)
    assert (held["verified_allowed"], held["patterns_allowed"]) == (False, ["b/*", "a/*"])
    api.refused(422, "patterns", "PUT", selected, patterns_allowed=[*map(str, range(1001))])


@pytest.mark.parametrize(("reads", "shown"), [("stored", "write"), ("effective", "read")])
def test_a_lower_level_cannot_loosen_a_higher_one(sim, org, api, reads, shown):
    sim.configure(org, actions_policy_reads=reads)
    api.repo()
    api.refused(409, "disabled by the organization", "PUT", f"R{POLICY}/workflow", **WRITE)
    api.ok("PUT", f"O{POLICY}/workflow", **WRITE)
    api.ok("PUT", f"R{POLICY}/workflow", **WRITE)

    sim.configure(org, enterprise_actions_policy={"default_workflow_permissions": "read"})

    assert api.get(f"R{POLICY}/workflow")["default_workflow_permissions"] == shown
    api.refused(409, "disabled by the enterprise", "PUT", f"O{POLICY}/workflow", **WRITE)


def test_actions_run_only_in_the_selected_repositories(api):
    number, listed = api.repo()["id"], f"O{POLICY}/repositories"
    api.refused(409, "Conflict", "GET", listed)
    api.ok("PUT", "O" + POLICY, enabled_repositories="selected")
    assert api.get("R" + POLICY) == {"enabled": False, "sha_pinning_required": False}
    api.refused(409, "by the organization", "PUT", "R" + POLICY, enabled=True)
    api.refused(422, "not in this organization", "PUT", listed, selected_repository_ids=[1])

    api.ok("PUT", f"{listed}/{number}")
    assert [each["id"] for each in api.get(listed)["repositories"]] == [number]
    assert api.get("R" + POLICY)["enabled"] is True
    api.ok("DELETE", f"{listed}/{number}")
    assert api.get(listed)["total_count"] == 0


def test_only_a_private_repository_has_an_access_level(api):
    api.repo()
    api.ok("PUT", f"R{POLICY}/access", access_level="organization")
    assert api.state("api")["actions"]["access_level"] == "organization"

    api.ok("PATCH", "R", visibility="public")

    api.refused(422, "only applies", "GET", f"R{POLICY}/access")


def test_a_seed_has_settings_and_policies(sim):
    made = sim.seed(
        {
            "admins": ["seeded-owner"],
            "settings": {"name": "Acme"},
            "actions": {"allowed_actions": "local_only"},
            "repository_actions": {"api": {"sha_pinning_required": True}},
        }
    )

    state = sim.state(made)
    assert (state["settings"]["name"], state["actions"]["allowed_actions"]) == (
        "Acme",
        "local_only",
    )
    assert state["repositories"]["api"]["actions"]["sha_pinning_required"] is True
