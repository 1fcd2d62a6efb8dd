"""Definitions, and the repositories' values, against the simulator with no cluster."""

import pytest

from controller.github.errors import Refused
from controller.lifecycle.problems import Problem
from tests.kinds.shared.properties import define, definition, set_values, values_of
from tests.offline.organisation import command, create_repository, imported, manifests_in
from tests.support.planning import edited, new
from tests.support.remote import SimulatedOrg


def problem(engine, manifest):
    with pytest.raises(Problem) as raised:
        engine.establish(manifest)
    return f"{raised.value.reason}: {raised.value.message}"


def defined(github):
    return github.state()["custom_properties"]


def repository(name="api", /, **values):
    return new.repository(name, customProperties=values)


def with_value(github, value, name="api"):
    create_repository(github, name)
    set_values(github, name, tier=value)


# Definitions


def test_an_edit_keeps_what_is_not_declared(github, engine):
    fields = {"values_editable_by": "org_and_repo_actors", "require_explicit_values": True}
    define(github, "tier", required=True, default_value="low", **fields)
    before = defined(github)["tier"]

    engine.establish(definition(new, description="New"))

    assert defined(github)["tier"] == before | {"description": "New"}


@pytest.mark.parametrize("names", ["exact", "folded"])
def test_another_letter_case_adopts_and_makes_no_twin(github, engine, names):
    github.configure(property_names=names)
    define(github, "Tier")

    engine.establish(definition(new, "tier", description="New"), repository(TIER="gold"))

    assert list(defined(github)) == ["Tier"]
    assert values_of(github, "api") == {"Tier": "gold"}


def test_of_twins_only_an_exact_spelling_is_taken(github, engine):
    define(github, "Tier")
    define(github, "TIER")

    assert problem(engine, repository(tier="gold")).startswith("NameTaken")
    engine.establish(repository(Tier="gold"))
    assert values_of(github, "api") == {"Tier": "gold"}


def test_a_property_of_another_type_is_not_adopted_and_so_not_deleted(github, engine):
    define(github, "tier", "gold")
    made = definition(new, deletionPolicy="Delete")

    assert problem(engine, made).startswith("ChangeRefused: spec.valueType")
    assert (engine.delete(made), list(defined(github))) == ([], ["tier"])


def test_an_enterprises_property_is_used_and_never_written(github, engine):
    github.configure(enterprise_properties={"tier": {"value_type": "string"}})
    made = definition(new, deletionPolicy="Delete")

    assert (engine.establish(made), engine.delete(made)) == ([], [])
    engine.establish(repository(tier="gold"))
    assert values_of(github, "api") == {"tier": "gold"}


@pytest.mark.parametrize("reading", ["refuse", "unset"])
def test_a_value_goes_only_once_no_repository_has_it(github, engine, reading):
    github.configure(dropped_values_in_use=reading)
    define(github, "tier", "gold", "tin", "unused")
    with_value(github, "tin")
    made = definition(new, "tier", "gold", "bronze")

    assert "in use by api" in problem(engine, made)
    assert defined(github)["tier"]["allowed_values"] == ["gold", "bronze", "tin"]
    assert values_of(github, "api") == {"tier": "tin"}

    engine.establish(repository(tier="bronze"), made)
    assert defined(github)["tier"]["allowed_values"] == ["gold", "bronze"]


def test_a_default_is_replaced_in_one_edit(github, engine):
    define(github, "tier", "gold", "tin", required=True, default_value="tin")
    create_repository(github, "api")

    engine.establish(definition(new, "tier", "gold", "bronze", defaultValue="bronze"))

    assert defined(github)["tier"]["allowed_values"] == ["gold", "bronze"]


def test_plan_tells_a_value_that_is_being_replaced_from_one_that_stays_in_use(github, plan):
    define(github, "tier", "gold", "tin")
    with_value(github, "tin")
    made = definition(new, "tier", "gold", "bronze")

    replaced, stuck = plan([made, repository(tier="bronze")]), plan([made])

    assert replaced.status == 2, replaced.out
    assert replaced.changes()["update repository api"] == {
        "customProperties.tier": ("tin", "bronze")
    }
    assert (stuck.status, "in use by api" in stuck.out) == (1, True)


# Values


def test_values_go_with_the_create(github, engine):
    define(github, "tier", required=True, default_value="low", require_explicit_values=True)
    define(github, "regions", "eu", "us", value_type="multi_select")

    sent = engine.establish(repository(tier="high", regions="eu"))

    assert len(sent) == 1
    assert values_of(github, "api") == {"tier": "high", "regions": ["eu"]}


def test_values_follow_a_create_from_a_template(github, engine):
    define(github, "tier")
    create_repository(github, "pattern", is_template=True)
    template = {"owner": github.login, "repository": "pattern"}

    engine.establish(edited(repository(tier="high"), template=template))

    assert values_of(github, "api") == {"tier": "high"}


def test_only_the_names_given_are_managed_and_lists_are_sets(github, engine):
    define(github, "tier")
    define(github, "owner")
    define(github, "regions", "eu", "us", value_type="multi_select")
    create_repository(github, "api")
    set_values(github, "api", tier="high", owner="ann", regions=["eu", "us"])

    [change] = engine.establish(repository(tier="", regions=["us", "eu", "us"]))

    assert [each.field for each in change.differences] == ["customProperties.tier"]
    assert values_of(github, "api") == {"owner": "ann", "regions": ["eu", "us"]}


def test_unsetting_a_required_property_settles_on_its_default(github, engine):
    define(github, "tier", required=True, default_value="low")
    with_value(github, "high")

    assert len(engine.establish(repository(tier=""))) == 1
    assert values_of(github, "api") == {}


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"unknown": "a"}, "has no such custom property"),
        ({"tier": "tin"}, "not among the allowed values"),
        ({"tier": ["gold"]}, "takes one value"),
    ],
)
def test_a_value_that_cannot_be_set_holds_back_a_create_and_no_edit(github, engine, values, said):
    define(github, "tier", "gold")
    define(github, "owner")
    made = edited(repository(owner="ann", **values), description="New")

    assert said in problem(engine, made)
    assert github.state()["repositories"] == {}

    path = create_repository(github, "api")
    assert said in problem(engine, made)
    assert values_of(github, "api") == {"owner": "ann"}
    assert github.find(path)["description"] == "New"


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"a b": "x"}, "is no property's name"),
        ({"tier": "\x1b[2J"}, "is no value"),
        ({"tier": [""]}, "is no value"),
        ({"tier": "a", "Tier": "b"}, "differ only in letter case"),
        ({"tier": True}, "customProperties.tier: must be text, and YAML reads this as true or"),
        ({"tier": ["a", 1]}, "customProperties.tier[1]: must be text"),
    ],
)
def test_plan_names_a_mistake_in_the_values(plan, values, said):
    result = plan([repository(**values)], output="text")

    assert result.status == 1
    assert said in result.out + result.err
    assert "\x1b[2J" not in result.out + result.err


def test_plan_warns_of_a_default_and_of_a_repository_that_github_would_refuse(plan, github):
    define(github, "tier")
    define(github, "owner", required=True, default_value="nobody", require_explicit_values=True)
    optional = definition(new, "region", defaultValue="eu")

    result = plan([optional, repository("api", tier="a"), repository("web", owner="ann")])

    default, creation = sorted(each["message"] for each in result.json["warnings"])
    assert "default/region: spec.defaultValue: is for a property with `required: true`" in default
    assert "default/api: " in creation
    assert creation.endswith("without a value of owner")


@pytest.mark.parametrize("github_would", ["refuse", "accept"])
def test_a_default_that_is_not_required_is_left_to_github(engine, github, github_would):
    github.configure(default_without_required=github_would)
    optional = definition(new, defaultValue="a")

    if github_would == "refuse":
        with pytest.raises(Refused, match="Default value must be empty"):
            engine.establish(optional)
    else:
        assert len(engine.establish(optional)) == 1
        assert engine.compare(optional).observation.warning == ""


REPOSITORIES = {"namespaces": ["default"], "kinds": ["GitHubRepository"]}
PROPERTIES = {"namespaces": ["default"], "kinds": ["GitHubCustomProperty"]}


@pytest.mark.parametrize(
    ("rules", "allowed"),
    [
        ([REPOSITORIES], False),
        ([REPOSITORIES, PROPERTIES | {"namespaces": ["other"]}], False),
        ([REPOSITORIES, PROPERTIES | {"repositories": ["web"]}], False),
        ([REPOSITORIES, PROPERTIES | {"repositories": ["api"]}], True),
        ([{"namespaces": ["default"]}], True),
    ],
)
def test_a_property_of_the_organisations_takes_a_rule_for_properties(
    github, engine, rules, allowed
):
    define(github, "tier")
    define(github, "topic", values_editable_by="org_and_repo_actors")
    with_value(github, "high")
    engine.edit(engine.provider, access=rules)
    made = repository(tier="", topic="cards")

    if allowed:
        engine.establish(made)
    else:
        assert problem(engine, made).startswith("AccessDenied: spec.customProperties.tier")

    assert values_of(github, "api") == {"topic": "cards"} | ({} if allowed else {"tier": "high"})


def test_a_changed_value_wakes_only_a_repository_that_declares_any(github, engine, deliveries_of):
    define(github, "tier")
    engine.establish(repository(tier="high"), new.repository("web"))

    sent = deliveries_of(lambda: [set_values(github, it, tier="low") for it in ("api", "web")])

    assert engine.woken_by(sent) == {("GitHubRepository", "api")}


# The commands


def test_plan_and_import_read_all_values_in_one_list(github, plan, tmp_path):
    define(github, "tier")
    names = [f"repo-{n}" for n in range(12)]
    for name in names:
        with_value(github, "high", name)
    set_values(github, names[0], tier="low")
    traffic = github.traffic()

    imported(github, tmp_path / "out", "--all")
    importing = traffic.requests()
    planned = plan([repository(name, tier="high") for name in names])

    def of_values(requests):
        return [each.split("/")[1] for each in requests if each.endswith("/properties/values")]

    assert of_values(importing) == ["orgs"]
    assert list(planned.changes()) == ["update repository repo-0"]
    assert of_values(planned.requests) == ["orgs"]


def test_plan_sees_definitions_as_they_are_going_to_be(github, plan):
    create_repository(github, "api")
    define(github, "old")
    old = definition(new, "old", deletionPolicy="Delete")
    using = [repository(name, tier="gold") for name in ("api", "web")]

    added = plan([definition(new, "tier", "gold"), *using])
    removed = plan([repository(old="a")], base=[old, repository(old="a")])

    assert added.status == 2, added.out
    for change in ("update repository api", "create repository web"):
        assert added.changes()[change]["customProperties.tier"] == (None, "gold")
    assert removed.status == 1
    assert "no such custom property" in removed.objects["api"]["error"]


def test_a_plain_import_and_its_plan_ask_nothing_about_properties_or_roles(github, tmp_path):
    define(github, "tier")
    with_value(github, "high")
    traffic = github.traffic()

    report = imported(github, tmp_path)

    assert command(github, "plan", "-f", tmp_path).returncode == 0
    assert [it for it in traffic.requests() if "properties" in it or "-roles" in it] == []
    assert "custom properties" in report.partition("pass --all:")[2]


def test_an_import_is_reproduced_and_defaults_stay_inherited(github, engine, tmp_path):
    source = SimulatedOrg(github.simulator)
    define(source, "tier", "no", "1e3", required=True, default_value="no", description="a: b")
    define(source, "regions", "us", "eu", value_type="multi_select")
    define(source, "$cards#", value_type="true_false", values_editable_by="org_and_repo_actors")
    for name in ("api", "web"):
        create_repository(source, name)
    set_values(source, "api", tier="1e3", regions=["eu", "us"], **{"$cards#": "true"})

    report = imported(source, tmp_path, "--kind=ghproperty,ghrepo")

    assert "values of the custom property tier that are its default" in report
    assert command(source, "plan", "-f", tmp_path).returncode == 0
    for each in manifests_in(tmp_path):
        each["metadata"]["namespace"] = "default"
        engine.establish(each if "valueType" in each["spec"] else edited(each, autoInit=True))
    assert defined(github) == defined(source)
    for name in ("api", "web"):
        assert values_of(github, name) == values_of(source, name)


def test_import_says_once_that_it_may_not_read_the_values(github, tmp_path):
    define(github, "tier")
    for name in ("api", "web"):
        with_value(github, "high", name)
    permissions = {"metadata": "read"}
    weak = github.simulator.create_token(github.org, kind="fine-grained", permissions=permissions)

    report = imported(github, tmp_path, "--all", token=weak.value)

    assert report.count("  custom properties of the repositories: ") == 1
    assert not any("customProperties" in each["spec"] for each in manifests_in(tmp_path))
