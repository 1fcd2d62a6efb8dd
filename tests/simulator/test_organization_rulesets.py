import pytest

from sandbox.github.handle import SimulatorError

ALL = {"include": ["~ALL"], "exclude": []}
EVERY_REPOSITORY = {"repository_name": ALL}
EVERYWHERE = {"ref_name": ALL, **EVERY_REPOSITORY}
FILE_SIZE = {"type": "max_file_size", "parameters": {"max_file_size": 10}}
NO_INPUT = "Invalid property /conditions: data matches no possible input"


@pytest.fixture(autouse=True)
def properties(sim, org):
    """A test that sends what the description forbids clears the violations itself."""
    tier = {"value_type": "single_select", "allowed_values": ["gold", "silver"]}
    owner = {"value_type": "multi_select", "allowed_values": ["a", "b", "c"]}
    sim.seed({"custom_properties": {"tier": tier, "owner": owner}}, org)
    yield
    assert sim.violations(org) == []


def body(**fields):
    return {"name": "main", "enforcement": "active", "conditions": EVERYWHERE, **fields}


def create(api, **fields):
    return f"O/rulesets/{api.ok('POST', 'O/rulesets', **body(**fields))['id']}"


def having(name, *values, **more):
    return {"name": name, "property_values": list(values), **more}


def by_property(**sides):
    return {"ref_name": ALL, "repository_property": sides}


def by_id(*ids):
    return {"ref_name": ALL, "repository_id": {"repository_ids": list(ids)}}


def bypass(kind, mode="always", number=None):
    return [{"actor_type": kind, "actor_id": number, "bypass_mode": mode}]


def workflows(**workflow):
    return [{"type": "workflows", "parameters": {"workflows": [workflow]}}]


def selected(api):
    return [name for name in api.state()["repositories"] if api.get(f"/repos/~/{name}/rulesets")]


def test_a_ruleset_is_created_listed_in_brief_and_deleted(org, api):
    path = create(api, rules=[{"type": "deletion"}])
    [listed] = api.get("O/rulesets")
    assert (listed["source_type"], listed["source"]) == ("Organization", org.login)
    assert listed.keys().isdisjoint({"rules", "conditions", "bypass_actors"})
    assert (
        api.get(path)["conditions"] == api.state()["rulesets"]["main"]["conditions"] == EVERYWHERE
    )
    api.refused(422, "Name must be unique", "POST", "O/rulesets", **body(name="MAIN"))
    assert [api.status("DELETE", path) for _ in range(2)] == [204, 404]


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        (
            {"repository_name": {"include": ["b", "a"], "protected": False}},
            {"repository_name": {"include": ["a", "b"], "exclude": []}},
        ),
        (
            {"repository_name": {"protected": True}},
            {"repository_name": {"include": [], "exclude": [], "protected": True}},
        ),
        ({"repository_id": {}}, {"repository_id": {"repository_ids": []}}),
        (
            {"repository_property": {"exclude": [having("tier", "silver", "gold")]}},
            {
                "repository_property": {
                    "include": [],
                    "exclude": [having("tier", "gold", "silver", source="custom")],
                }
            },
        ),
    ],
)
def test_conditions_read_back_with_defaults_and_in_another_order(api, sent, read):
    path = create(api, conditions={"ref_name": {"include": ["~ALL"]}, **sent})
    assert api.get(path)["conditions"] == {"ref_name": ALL, **read}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"conditions": {}}, NO_INPUT),
        ({"conditions": {"ref_name": ALL}}, NO_INPUT),
        ({"conditions": EVERYWHERE | by_id()}, NO_INPUT),
        ({"conditions": by_id("api")}, NO_INPUT),
        ({"conditions": by_property(include=[{"name": "tier"}])}, NO_INPUT),
        ({"conditions": by_id(1)}, "1 was not found"),
        ({"conditions": by_property(include=[having("colour", "red")])}, "Invalid property"),
        ({"conditions": by_property(exclude=[having("tier", "tin")])}, "Invalid property"),
        ({"conditions": by_property(include=[having("visibility", "public")])}, "Invalid property"),
        ({"target": "push"}, "does not support the ref_name"),
        ({"target": "repository"}, "does not support the ref_name"),
        ({"rules": [FILE_SIZE]}, "Invalid rule"),
        ({"rules": [{"type": "repository_delete"}]}, "Invalid rule"),
        (
            {"target": "push", "conditions": EVERY_REPOSITORY, "rules": [{"type": "deletion"}]},
            "Invalid rule",
        ),
        ({"rules": [{"type": "license_compliance_scanning"}]}, "/rules/0"),
        ({"rules": workflows(path="ci.yml")}, "/rules/0"),
        ({"rules": workflows(path="ci.yml", repository_id=1)}, "not found"),
        ({"bypass_actors": bypass("DeployKey", "pull_request")}, "Bypass mode"),
        (
            {"target": "tag", "bypass_actors": bypass("OrganizationAdmin", "pull_request")},
            "Bypass mode",
        ),
    ],
)
def test_an_invalid_ruleset_is_refused(sim, org, api, fields, message):
    api.refused(422, message, "POST", "O/rulesets", **body(**fields))
    assert api.get("O/rulesets") == []
    assert {each.side for each in sim.violations(org, clear=True)} <= {"request"}


def test_a_branch_ruleset_without_ref_name_is_refused_on_request(sim, org, api):
    assert api.get(create(api, conditions=EVERY_REPOSITORY))["conditions"] == EVERY_REPOSITORY
    sim.configure(org, omitted_ref_name="refuse")
    api.refused(422, NO_INPUT, "POST", "O/rulesets", **body(name="b", conditions=EVERY_REPOSITORY))
    create(api, name="b", target="push", conditions=EVERY_REPOSITORY)


@pytest.mark.parametrize(
    ("selector", "names"),
    [
        ({"repository_name": {"include": ["A*", "web"], "exclude": ["auth"]}}, ["api", "web"]),
        ({"repository_name": {"exclude": ["auth"]}}, []),
        (by_property(include=[having("tier", "gold", "silver")]), ["api", "auth"]),
        (by_property(include=[having("tier", "gold", "silver"), having("owner", "b")]), ["api"]),
        (by_property(exclude=[having("tier", "gold")]), ["auth", "web"]),
        (by_property(include=[having("visibility", "public", source="system")]), ["web"]),
    ],
)
def test_a_repository_inherits_what_selects_it(sim, org, api, selector, names):
    for name in ("api", "auth", "web"):
        api.repo(name, private=name != "web")
    values = {"api": {"tier": "gold", "owner": ["a", "b"]}, "auth": {"tier": "silver"}}
    sim.seed({"property_values": values}, org)
    create(api, conditions={"ref_name": ALL, **selector})
    assert selected(api) == names


def test_a_repository_sees_neither_its_selector_nor_a_way_to_edit(api):
    api.repo()
    path = create(api).replace("O", "R")
    reader = api.with_token(kind="fine-grained", permissions={"administration": "write"})
    read = reader.get(path)
    assert (read["conditions"], "bypass_actors" in read) == ({"ref_name": ALL}, False)
    assert api.status("GET", path + "?includes_parents=false") == 404
    assert api.status("PUT", path, name="new") == 404


def test_an_id_survives_a_rename_and_lingers_after_a_delete(api):
    conditions = by_id(api.repo()["id"])
    api.repo("web")
    path = create(api, conditions=conditions)
    api.ok("PATCH", "R", name="renamed")
    assert selected(api) == ["renamed"]
    api.ok("DELETE", "/repos/~/renamed")
    assert api.ok("PUT", path, name="new")["conditions"] == conditions
    api.refused(422, "was not found", "PUT", path, conditions=conditions)


def test_a_put_keeps_what_is_omitted_and_replaces_the_rest_whole(api):
    rules = workflows(path="ci.yml", repository_id=api.repo()["id"])
    names = {"ref_name": ALL, "repository_name": ALL | {"protected": True}}
    path = create(
        api, target="tag", conditions=names, rules=rules, bypass_actors=bypass("DeployKey")
    )
    before, after = api.get(path), api.ok("PUT", path, enforcement="disabled")
    assert after == before | {"enforcement": "disabled", "updated_at": after["updated_at"]}
    assert api.ok("PUT", path, conditions=EVERYWHERE)["conditions"] == EVERYWHERE
    assert api.ok("PUT", path, conditions=by_id())["conditions"] == by_id()


def test_a_push_ruleset_passes_public_repositories_by(api):
    api.repo()
    api.repo("web", private=False)
    create(api, target="push", conditions=EVERY_REPOSITORY, rules=[FILE_SIZE])
    assert selected(api) == ["api"]


def test_a_repository_policy_is_listed_and_can_be_rewritten_as_a_branch_ruleset(api):
    naming = {"type": "repository_name", "parameters": {"pattern": "^a"}}
    rules = [{"type": "repository_delete"}, naming]
    path = create(api, target="repository", conditions=EVERY_REPOSITORY, rules=rules)
    assert api.get(path)["rules"][1]["parameters"] == {"pattern": "^a", "negate": False}
    assert [each["target"] for each in api.get("O/rulesets")] == ["repository"]
    assert api.get("O/rulesets?targets=branch,tag,push") == []
    assert api.ok("PUT", path, **body(target="branch", rules=[]))["target"] == "branch"


def test_protected_names_are_changed_only_by_bypass_actors(sim, org, api):
    api.repo()
    app = sim.create_app(org)
    names = {"ref_name": ALL, "repository_name": ALL | {"protected": True}}
    path = create(api, conditions=names, bypass_actors=bypass("Integration", number=app.id))
    api.refused(422, "protected by a ruleset", "PATCH", "R", name="b")
    api.as_installation(app).ok("PATCH", "R", name="b")
    api.ok("PUT", path, bypass_actors=bypass("OrganizationAdmin"))
    api.ok("PATCH", "/repos/~/b", name="c")
    api.ok("PUT", path, bypass_actors=[], enforcement="evaluate")
    assert api.ok("PATCH", "/repos/~/c", name="d")["name"] == "d"


def test_reading_takes_the_permission_to_write(api):
    path = create(api)
    reader = api.with_token(
        kind="fine-grained", permissions={"organization_administration": "read"}
    )
    for each in ("O/rulesets", path):
        reply = reader.refused(403, "not accessible", "GET", each)
        assert reply.headers["x-accepted-github-permissions"] == "organization_administration=write"
    assert api.with_token(scopes=["repo", "read:org"]).status("GET", "O/rulesets") == 403


def test_an_app_needs_the_organisations_permission_and_not_the_repositories(sim, org, api):
    app = sim.create_app(org)
    admin = api.as_installation(app, permissions={"organization_administration": "write"})
    other = api.as_installation(app, permissions={"administration": "write"})
    path = create(admin)
    assert admin.get(path)["bypass_actors"] == []
    other.refused(403, "not accessible by integration", "GET", path)


def test_an_organisation_holds_at_most_75(api):
    for number in range(75):
        create(api, name=f"ruleset-{number}")
    api.refused(422, "maximum of 75", "POST", "O/rulesets", **body())


def test_lesser_plans_refuse(sim, org, api):
    sim.configure(org, plan="team")
    path, policy = create(api), body(target="repository", conditions=EVERY_REPOSITORY)
    api.refused(422, "upgrade to Enterprise", "PUT", path, enforcement="evaluate")
    api.refused(422, "Target repository", "PUT", path, **policy)
    sim.configure(org, plan="free")
    api.refused(403, "Upgrade to GitHub Team", "GET", "O/rulesets")
    api.refused(403, "Upgrade to GitHub Team", "DELETE", path)


def test_a_seeded_ruleset_reads_like_one_that_was_posted(sim, org, api):
    actors = bypass("Integration", number=sim.register_app(org).id)
    fields = {"rules": [{"type": "deletion"}], "bypass_actors": actors, "target": "tag"}
    sim.seed({"rulesets": [body(name="seeded", **fields)]}, org)
    create(api, **fields)
    seeded, posted = api.state()["rulesets"].values()
    assert seeded == posted | {"id": seeded["id"], "name": "seeded"}
    with pytest.raises(SimulatorError, match="Validation Failed"):
        sim.seed({"rulesets": [body(name="MAIN")]}, org)


def test_the_enterprises_rulesets_are_listed_and_read_only(sim, org, api):
    api.repo()
    path = f"O/rulesets/{sim.add_enterprise_ruleset(org, name='main', conditions=EVERYWHERE)}"
    create(api)
    for where in ("O", "R"):
        listed = [(each["name"], each["source_type"]) for each in api.get(f"{where}/rulesets")]
        assert listed == [("main", "Enterprise"), ("main", "Organization")]
    assert "bypass_actors" not in api.get(path)
    assert (api.status("PUT", path, name="new"), api.status("DELETE", path)) == (404, 404)
    assert list(api.state()["enterprise_rulesets"]) == ["main"]
