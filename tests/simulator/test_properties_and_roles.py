import pytest

SCHEMA, ROLES = "O/properties/schema", "O/organization-roles"
TIER = {"value_type": "single_select", "allowed_values": ["gold", "silver"]}
READ, WRITE = 8132, 8134


def sent(**values):
    return {"properties": [{"property_name": name, "value": it} for name, it in values.items()]}


def values(api):
    return {each["property_name"]: each["value"] for each in api.get("R/properties/values")}


def test_a_definition_is_replaced_whole_and_keeps_its_type(api):
    shared = {"values_editable_by": "org_and_repo_actors", "require_explicit_values": True}
    api.ok("PUT", f"{SCHEMA}/tier", **TIER, **shared, description="Service level")

    held = api.ok("PUT", f"{SCHEMA}/tier", **TIER)

    assert (held["values_editable_by"], held["require_explicit_values"]) == ("org_actors", False)
    assert held.keys().isdisjoint({"description", "default_value"})
    api.refused(422, "cannot be changed", "PUT", f"{SCHEMA}/tier", value_type="string")


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("must be present", {"required": True}),
        ("part of the allowed", {"required": True, "default_value": "tin"}),
        ("must be empty", {"default_value": "gold"}),
        ("are invalid", {"allowed_values": ['a"b']}),
        ("in use", {"allowed_values": ["silver"]}),
    ],
)
def test_a_definition_is_refused(api, text, fields):
    api.ok("PUT", f"{SCHEMA}/tier", **TIER)
    api.repo(custom_properties={"tier": "gold"})

    api.refused(422, text, "PUT", f"{SCHEMA}/tier", **TIER | fields)


def test_an_organisation_has_at_most_100_definitions(api):
    for number in range(100):
        api.ok("PUT", f"{SCHEMA}/p{number}", value_type="string")

    api.refused(422, "at most 100", "PUT", f"{SCHEMA}/tier", **TIER)
    api.ok("PUT", f"{SCHEMA}/p0", value_type="string", description="It can still be edited")


def test_a_default_is_inherited_unmarked_and_values_go_with_their_definition(api):
    api.ok("PUT", f"{SCHEMA}/tier", **TIER, required=True, default_value="silver")
    api.ok("PUT", f"{SCHEMA}/owner", value_type="string")
    api.repo(custom_properties={"tier": "gold", "owner": "ann"})

    api.ok("PATCH", "O/properties/values", repository_names=["api"], **sent(tier=None))
    assert values(api) == {"tier": "silver", "owner": "ann"}

    api.ok("DELETE", f"{SCHEMA}/owner")
    api.ok("PUT", f"{SCHEMA}/owner", value_type="string")
    [listed] = api.get("O/properties/values")
    assert listed["properties"] == sent(tier="silver", owner=None)["properties"]
    api.refused(422, "Unexpected property", "PATCH", "R/properties/values", **sent(Owner="bo"))


def test_who_may_set_a_value_depends_on_its_definition(sim, org, api):
    sim.configure(org, enterprise_properties={"tier": TIER})
    api.ok("PUT", f"{SCHEMA}/owner", value_type="string", values_editable_by="org_and_repo_actors")
    api.repo()
    local = api.with_token(
        kind="fine-grained", permissions={"repository_custom_properties": "write"}
    )

    local.ok("PATCH", "R/properties/values", **sent(owner="ann"))
    assert local.status("PATCH", "R/properties/values", **sent(tier="gold")) == 403
    api.refused(422, "enterprise", "DELETE", f"{SCHEMA}/tier")


def test_a_role_reaches_child_teams_and_members_and_one_delete_can_take_all(api):
    api.repo()
    api.team("child", parent_team_id=api.team("parent")["id"])
    api.member("ann")
    api.ok("PUT", "O/teams/child/memberships/ann", role="member")
    for holder, role in (("teams/parent", WRITE), ("users/ann", WRITE), ("users/ann", READ)):
        api.ok("PUT", f"{ROLES}/{holder}/{role}")

    def assignments(role, sort):
        listed = api.get(f"{ROLES}/{role}/{sort}")
        found = {each.get("slug") or each["login"]: each["assignment"] for each in listed}
        found.pop(api.org.owner, None)  # Whoever creates a team is in it.
        return found

    assert assignments(WRITE, "teams") == {"parent": "direct", "child": "indirect"}
    assert assignments(WRITE, "users") == {"ann": "mixed"}
    api.ok("DELETE", f"{ROLES}/users/ann")
    assert (assignments(WRITE, "users"), assignments(READ, "users")) == ({"ann": "indirect"}, {})
    assert api.get("R/collaborators/ann/permission")["permission"] == "write"
    api.refused(422, "not a member", "PUT", f"{ROLES}/users/outsider/{READ}")
