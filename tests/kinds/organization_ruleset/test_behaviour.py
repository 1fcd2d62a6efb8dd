"""The organisation's rulesets against the simulator: the engine, `plan` and `import`."""

import pytest

from controller.github.errors import Refused
from controller.lifecycle.problems import Problem
from tests.kinds.shared.properties import define
from tests.kinds.shared.rulesets import DEFAULT_BRANCH
from tests.offline.organisation import command, create_repository, imported, manifests_in
from tests.support.planning import edited, new

API, WEB = new.repository("api"), new.repository("web")
EVERYWHERE = {"repository_name": {"include": ["~ALL"], "exclude": []}}
BY_PROPERTY = {
    "repositoryProperty": {
        "include": [{"name": "tier", "propertyValues": ["silver", "gold"]}],
        "exclude": [{"name": "visibility", "propertyValues": ["public"], "source": "system"}],
    }
}
SIZE = {"type": "max_file_size", "parameters": {"max_file_size": 10}}


def add(github, name="baseline", selector=EVERYWHERE, **fields):
    body = {
        "name": name,
        "enforcement": "active",
        "conditions": DEFAULT_BRANCH | selector,
        "rules": [{"type": "deletion"}],
    }
    return github.rest("POST", f"/orgs/{github.login}/rulesets", body | fields)["id"]


def held(github, name="baseline"):
    return github.state()["rulesets"][name]


def covered(github):
    names = {each["id"]: name for name, each in github.state()["repositories"].items()}
    ids = held(github)["conditions"]["repository_id"]["repository_ids"]
    return sorted(names[each] for each in ids)


def reason_of(act, *arguments):
    with pytest.raises(Problem) as raised:
        act(*arguments)
    return raised.value.reason


def app(slug):
    return [{"actorType": "Integration", "appSlug": slug}]


def test_each_selector_takes_the_place_of_the_last_in_one_write(engine, github):
    define(github, "tier", "gold", "silver")
    by_name = {"repositoryName": {"include": ["b*", "a*"], "exclude": ["ab"], "protected": True}}
    engine.establish(API, WEB)
    seen = []

    for covering in (by_name, [WEB, API], BY_PROPERTY, by_name):
        assert len(engine.establish(new.organization_ruleset(covering=covering))) == 1
        seen.append(held(github)["conditions"])

    assert [each.keys() - {"ref_name"} for each in seen] == [
        {f"repository_{by}"} for by in ("name", "id", "property", "name")
    ]
    assert seen[0]["repository_name"]["protected"] is True
    assert seen[2]["repository_property"]["exclude"][0]["source"] == "system"


def test_the_target_can_go_to_push_and_back(engine, github):
    baseline = new.organization_ruleset()
    push = {"target": "push", "rules": [SIZE], "conditions": {"repositoryName": {"include": ["a"]}}}
    engine.establish(baseline)

    assert len(engine.establish(edited(baseline, **push))) == 1
    assert list(held(github)["conditions"]) == ["repository_name"]
    assert len(engine.establish(baseline)) == 1
    assert held(github)["target"] == "branch"


def test_references_go_by_id_and_none_is_dropped_while_one_is_missing(engine, github):
    late = new.repository("late")
    baseline = new.organization_ruleset(covering=[API])
    engine.establish(API, WEB, baseline)
    github.rest("PATCH", f"/repos/{github.login}/api", {"name": "renamed"})
    assert engine.converge(baseline) == []

    edit = new.organization_ruleset(covering=[WEB, late])
    assert reason_of(engine.establish, edit) == "DependencyUnavailable"
    assert covered(github) == ["renamed", "web"]

    engine.establish(late, edit)
    assert covered(github) == ["late", "web"]


@pytest.mark.parametrize("its_object", ["makes it again", "may not", "is not referred to"])
def test_a_deleted_repository_does_not_keep_the_rules_from_being_mended(engine, github, its_object):
    baseline = new.organization_ruleset(covering=[API, WEB])
    engine.establish(API, WEB, baseline)
    path = f"/orgs/{github.login}/rulesets/{held(github)['id']}"
    github.rest("DELETE", f"/repos/{github.login}/api")
    github.rest("PUT", path, {"enforcement": "disabled"})

    if its_object == "may not":
        never = edited(API, recreatePolicy="Never")
        assert reason_of(engine.establish, never) == "RepositoryMissing"
    else:
        engine.converge(API)
    if its_object == "is not referred to":
        baseline = new.organization_ruleset(covering=[WEB, new.repository("late")])

    if its_object == "makes it again":
        engine.establish(baseline)
    else:
        assert reason_of(engine.establish, baseline) == "DependencyUnavailable"
    assert held(github)["enforcement"] == "active"
    assert covered(github) == (["api", "web"] if its_object == "makes it again" else ["web"])


def test_a_repository_that_is_only_hidden_from_the_credential_stays_covered(engine, github):
    secret = github.find(create_repository(github, "secret", private=True))["id"]
    add(github, selector={"repository_id": {"repository_ids": [secret]}})
    narrow = github.simulator.create_token(github.org, kind="fine-grained", repositories=[])
    engine.use_token(narrow.value)
    baseline = new.organization_ruleset(covering=[WEB, new.repository("late")])

    assert reason_of(engine.establish, WEB, baseline) == "DependencyUnavailable"
    assert covered(github) == ["secret", "web"]


def test_an_edit_of_the_name_renames_it(engine, github):
    baseline = new.organization_ruleset()
    engine.establish(baseline)
    number = held(github)["id"]

    engine.establish(edited(baseline, name="floor"))

    assert {name: it["id"] for name, it in github.state()["rulesets"].items()} == {"floor": number}


def test_an_enterprises_ruleset_is_not_adopted_nor_one_of_an_unknown_target(engine, github):
    theirs = github.simulator.add_enterprise_ruleset(
        github.org, name="baseline", conditions=DEFAULT_BRANCH | EVERYWHERE
    )
    add(github, "policy", target="repository", conditions=EVERYWHERE, rules=[])
    baseline = new.organization_ruleset()
    policy = new.organization_ruleset("policy", deletionPolicy="Delete")

    engine.establish(baseline)

    assert engine.status(baseline)["rulesetID"] == held(github)["id"] != theirs
    assert reason_of(engine.establish, policy) == "NameTaken"
    assert engine.delete(policy) == []
    assert held(github, "policy")["target"] == "repository"


def test_a_free_plan_is_told_in_githubs_words(engine, github):
    github.configure(plan="free")

    with pytest.raises(Refused, match="Upgrade to GitHub Team"):
        engine.establish(new.organization_ruleset())


def test_a_webhook_tells_it_from_a_repositorys_ruleset_of_the_same_name(
    engine, github, deliveries_of
):
    baseline, own = new.organization_ruleset(), new.ruleset(API, "baseline")
    engine.establish(API, baseline, own)

    for manifest, root in (
        (baseline, f"/orgs/{github.login}"),
        (own, f"/repos/{github.login}/api"),
    ):
        path = f"{root}/rulesets/{engine.status(manifest)['rulesetID']}"
        deliveries = deliveries_of(lambda p=path: github.rest("PUT", p, {"name": "Baseline"}))
        assert engine.woken_by(deliveries) == {(manifest["kind"], "baseline")}


@pytest.mark.parametrize("token", ["classic", "fine-grained"])
@pytest.mark.parametrize("public", [True, False], ids=["public", "private"])
def test_an_app_is_found_by_its_slug_at_either_level(engine, github, token, public):
    made = github.simulator.register_app(github.org, public=public)
    engine.use_token(github.simulator.create_token(github.org, kind=token).value)
    actors = app(made.slug.upper())

    engine.establish(new.organization_ruleset(bypassActors=actors))
    engine.establish(API, new.ruleset(API, bypassActors=actors))

    for ruleset in (held(github), github.state()["repositories"]["api"]["rulesets"]["main"]):
        [actor] = ruleset["bypass_actors"]
        assert (actor["actor_type"], actor["actor_id"]) == ("Integration", made.id)


def test_an_app_that_takes_over_a_slug_does_not_get_to_bypass(engine, github):
    first = github.simulator.register_app(github.org, f"bot-of-{github.login}")
    baseline = new.organization_ruleset(bypassActors=app(first.slug))
    engine.establish(baseline)

    github.simulator.rename_app(first.slug, f"{first.slug}-renamed")
    github.simulator.register_app(github.org, first.slug)

    assert len(engine.establish(edited(baseline, enforcement="disabled"))) == 1
    assert [each["actor_id"] for each in held(github)["bypass_actors"]] == [first.id]


def test_an_unknown_app_holds_the_ruleset_back(engine, github, plan):
    baseline = new.organization_ruleset(bypassActors=app("no-such-app"))

    assert reason_of(engine.establish, baseline) == "BypassActorUnavailable"
    assert github.state()["rulesets"] == {}
    result = plan([baseline])
    assert result.status == 1
    assert "GitHub has no app no-such-app" in result.out


def test_plan_names_repositories_and_actors_even_if_it_would_create_them(plan, github):
    number = github.find(create_repository(github, "api"))["id"]
    add(github, selector={"repository_id": {"repository_ids": [number]}})
    slug = github.simulator.register_app(github.org).slug
    actors = [*app(slug), {"actorType": "Team", "teamSlug": "crew"}]
    baseline = new.organization_ruleset(covering=[API, WEB], bypassActors=actors)

    result = plan([API, WEB, new.team("crew"), baseline])

    assert result.changes()[f"update ruleset baseline of {github.login}"] == {
        "bypassActors": ([], [f"Integration {slug} always", "Team crew always"]),
        "conditions.repositoryRefs": (["api"], ["api", "web"]),
    }
    assert result.status == 2


def test_plan_with_a_base_shows_a_rename_that_frees_the_name_and_a_removal(plan, github):
    add(github, selector={"repository_name": {"include": ["svc-*"], "exclude": []}})
    baseline = new.organization_ruleset(deletionPolicy="Delete")
    head = [edited(baseline, name="floor"), new.organization_ruleset(meta="successor")]

    assert list(plan(head, base=[baseline]).changes()) == [
        f"update ruleset floor of {github.login}",
        f"create ruleset baseline of {github.login}",
    ]
    assert list(plan([API], base=[API, baseline]).changes(["removed"])) == [
        f"delete ruleset baseline of {github.login}"
    ]


def test_an_access_rule_for_some_repositories_does_not_admit_it(engine):
    baseline = new.organization_ruleset(covering=[API])
    engine.edit(engine.provider, access=[{"namespaces": ["*"], "repositories": ["*"]}])

    assert reason_of(engine.establish, API, baseline) == "AccessDenied"


def furnish(github):
    define(github, "tier", "gold")
    ids = [github.find(create_repository(github, name))["id"] for name in ("api", "web")]
    bot = {"actor_type": "Integration", "actor_id": github.simulator.register_app(github.org).id}
    names = {"repository_name": {"include": ["~ALL"], "exclude": ["x*"], "protected": True}}
    gold = {"include": [], "exclude": [{"name": "tier", "property_values": ["gold"]}]}
    add(github, "names", names, bypass_actors=[bot])
    add(github, "ids", {"repository_id": {"repository_ids": ids}}, target="tag")
    add(github, "properties", {"repository_property": gold})
    add(github, "pushes", target="push", conditions=EVERYWHERE, rules=[SIZE])
    add(github, "no refs", conditions=EVERYWHERE)
    add(
        github,
        "policy",
        target="repository",
        conditions=EVERYWHERE,
        rules=[{"type": "repository_delete"}],
    )
    github.simulator.add_enterprise_ruleset(
        github.org, name="theirs", conditions=DEFAULT_BRANCH | EVERYWHERE
    )


@pytest.mark.parametrize(
    ("flags", "written"),
    [
        ("", ""),
        ("--all", "ids names properties pushes"),
        ("--kind=ghorgruleset", "ids names properties pushes"),
        ("--all --repository=api", "names properties pushes"),
    ],
)
def test_import_writes_what_it_can_express_and_names_the_rest(github, tmp_path, flags, written):
    furnish(github)

    report = imported(github, tmp_path, *flags.split())

    found = (it for it in manifests_in(tmp_path) if it["kind"] == "GitHubOrganizationRuleset")
    assert [each["spec"]["name"] for each in found] == written.split()
    for name in github.state()["rulesets"].keys() - written.split():
        assert f"ruleset {name} of the organisation" in report
    planned = command(github, "plan", "-f", tmp_path)
    assert planned.returncode == 0, planned.stdout + planned.stderr
