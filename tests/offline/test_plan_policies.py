"""`plan`, `audit` and `doctor` expand policies as the operator does."""

import json

import pytest

from controller.lifecycle.expansion.yields import generated_ref
from sandbox.github.effects import Respond
from sandbox.kube import reference
from sandbox.manager import API_VERSION
from tests.e2e.expansion.generated import RULESET, ruleset_entry
from tests.offline.organisation import PULL_REQUEST, command
from tests.support.planning import edited, new

ADOPT = {"namespace": "github"}
TIDY = {"deleteBranchOnMerge": True}


def policy(name="baseline", **spec):
    return {**reference(API_VERSION, "GitHubRepositoryPolicy", name), "spec": spec}


def seed(github, *names):
    github.simulator.seed({"repositories": list(names)}, github.org)


def reviews(count):
    parameters = PULL_REQUEST | {"required_approving_review_count": count}
    return [{"type": "pull_request", "parameters": parameters}]


def protect(github, name, rules=RULESET["rules"]):
    conditions = {"ref_name": {"include": ["~DEFAULT_BRANCH"], "exclude": []}}
    body = RULESET | {"conditions": conditions, "rules": rules}
    github.rest("POST", f"/repos/{github.login}/{name}/rulesets", body)


def set_on(github, name, **settings):
    github.rest("PATCH", f"/repos/{github.login}/{name}", settings)


def notes(result):
    return [note for each in result.json["objects"] for note in each["notes"]]


def test_a_shared_change_is_shown_once_with_its_exceptions(github, plan):
    behind = [f"r{number:02}" for number in range(12)]
    seed(github, *behind, "done", "own", "broken")
    for name in (*behind, "done", "own"):
        protect(github, name, reviews(2 if name == "done" else 1))
    github.configure(graphql="missing")
    own = new.repository("own")
    head = [
        policy(adopt=ADOPT, resources=[ruleset_entry(rules=reviews(2))]),
        own,
        new.ruleset(own, "Protect main", meta="main", rules=reviews(1)),
    ]

    with github.inject(Respond(422), method="GET", path="/broken/rulesets", times=None):
        result, *texts = (plan(head, output=each) for each in ("json", "text", "markdown"))

    expected = f"""\
 update ruleset Protect main of <name>  (in 12 repositories, by GitHubRepositoryPolicy baseline)
    rules.pull_request.required_approving_review_count: 1 -> 2
    for {", ".join(behind)}
    except 1 with an error:
      broken
    except 1 where it is already so:
      done
    except 1 where it is overridden:
      own
"""
    assert all(expected in each.out for each in texts), texts[0].out
    changed = [each for each in result.json["objects"] if each["changes"]]
    assert sorted(each["repository"] for each in changed) == behind
    maker = {"kind": "GitHubRepositoryPolicy", "namespace": "", "name": "baseline", "entry": "main"}
    assert all(each["generatedBy"] == maker for each in changed)
    assert len(result.objects["baseline"]["selected"]) == 15


def test_a_setting_is_one_change_whatever_else_each_repository_gets(github, plan):
    seed(github, "a", "b", "own", "resting")
    head = [
        policy(defaults=TIDY | {"labels": [{"name": "Triage", "color": "ff0000"}]}),
        *(new.repository(name, description=name) for name in "ab"),
        new.repository("own", deleteBranchOnMerge=False),
        new.repository("resting", suspended=True),
    ]

    text = plan(head, output="text").out

    assert (
        "~ update repository <name>  (in 2 repositories, by GitHubRepositoryPolicy baseline)\n"
        "    deleteBranchOnMerge: false -> true\n"
        "    for a, b\n"
        "    except 1 suspended or only observed:\n      resting\n"
        "    except 1 where it is overridden:\n      own\n"
    ) in text, text
    assert "(in 3 repositories, by GitHubRepositoryPolicy baseline)\n    labels[Triage]" in text
    assert "~ update repository a  (GitHubRepository default/a)\n    description" in text


def test_a_deleted_policy_removes_only_what_an_entry_says_and_own_values_return(github, plan):
    seed(github, "api", "adopted")
    for name in ("api", "adopted"):
        protect(github, name)
        set_on(github, name, delete_branch_on_merge=True, has_wiki=False)
    api = new.repository(deleteBranchOnMerge=False)
    settings = TIDY | {"features": {"wiki": False}}
    entry = ruleset_entry(deletionPolicy="Delete")
    baseline = policy(adopt=ADOPT, enforced=settings, resources=[entry])

    result = plan([api], base=[api, baseline])

    assert result.changes() == {
        "update repository api": {"deleteBranchOnMerge": (True, False)},
        "delete ruleset Protect main of api": {},
        "delete ruleset Protect main of adopted": {},
    }
    assert result.json["removals"][0]["count"] == 2
    own, left = result.objects["api"]["notes"]
    assert "its own deleteBranchOnMerge applies again" in own
    assert "no longer gives features.wiki, which stays" in left


@pytest.mark.parametrize("enforced", [True, False])
def test_an_enforced_entry_stays_where_a_repository_stops_matching(github, plan, enforced):
    seed(github, "api")
    protect(github, "api")
    entry = ruleset_entry(enforced=enforced, deletionPolicy="Delete")
    baseline = policy(selector={"labels": {"matchLabels": {"tier": "prod"}}}, resources=[entry])
    api = new.repository()
    labelled = api | {"metadata": api["metadata"] | {"labels": {"tier": "prod"}}}

    result = plan([baseline, api], base=[baseline, labelled])

    assert [*result.changes()] == ([] if enforced else ["delete ruleset Protect main of api"])
    assert result.objects["baseline"]["notes"] == ["selects no repository"]


def test_it_selects_by_the_names_and_properties_that_the_change_leaves(github, plan):
    seed(github, "svc-old", "tagged")
    github.rest("PUT", f"/orgs/{github.login}/properties/schema/tier", {"value_type": "string"})
    policies = [
        policy("named", selector={"repositories": ["svc-*"]}, enforced=TIDY),
        policy("gold", selector={"customProperties": {"tier": ["gold"]}}, enforced=TIDY),
    ]
    old, tagged, gold = new.repository("svc-old"), new.repository("tagged"), {"tier": "Gold"}
    head = [
        edited(old, name="lib"),
        edited(tagged, customProperties=gold),
        new.repository("svc-new", customProperties=gold),
    ]

    result = plan([*policies, *head], base=[*policies, old, tagged])

    assert result.objects["named"]["selected"] == ["svc-new"]
    assert result.objects["gold"]["selected"] == ["svc-new", "tagged"]
    assert result.changes()["update repository svc-old"] == {"name": ("svc-old", "lib")}


def test_an_observing_policy_shows_drift_and_managing_it_is_noted(github, plan):
    seed(github, "api", "adopted")
    managing = policy(adopt=ADOPT, enforced=TIDY, resources=[ruleset_entry()])
    api, observing = new.repository(), edited(managing, managementPolicy="Observe")

    preview, begun = plan([api, observing]), plan([api, managing], base=[api, observing])

    assert (preview.status, preview.json["summary"]["drifted"]) == (0, 4)
    assert preview.changes(["observed"]) == begun.changes()
    assert "goes from Observe to Manage" in begun.objects["baseline"]["notes"][0]


def test_an_entry_that_becomes_destructive_is_noted(github, plan):
    seed(github, "api")
    protect(github, "api")
    entries = ruleset_entry(), ruleset_entry(deletionPolicy="Delete")
    base, head = ([policy(adopt=ADOPT, resources=[each])] for each in entries)

    [note] = notes(plan(head, base=base))

    assert note.startswith("deletionPolicy goes from Orphan to Delete")


def test_a_tie_is_an_error_of_both_policies_and_the_rest_is_planned(github, plan):
    seed(github, "api")
    one = policy("one", enforced=TIDY | {"homepage": "https://a.test"})

    result = plan([one, policy("other", enforced={"homepage": "https://b.test"}), new.repository()])

    assert [(it["line"], "PolicyConflict" in it["message"]) for it in result.json["errors"]] == [
        (1, True),
        (2, True),
    ]
    assert result.changes() == {"update repository api": {"deleteBranchOnMerge": (False, True)}}


def test_a_list_that_cannot_be_read_unmatches_nothing_and_is_unknown(github, plan):
    seed(github, "api")
    protect(github, "api")
    api, entry = new.repository(), ruleset_entry(deletionPolicy="Delete")
    base = policy(resources=[entry])
    head = edited(base, selector={"customProperties": {"tier": ["gold"]}})

    with github.inject(Respond(403), method="GET", path="/properties/values", times=None):
        result = plan([api, head], base=[api, base])

    assert result.changes() == {}
    assert result.objects["baseline"]["unknowns"][0].startswith("which repositories it selects")


def test_a_mistake_in_an_entry_has_its_line_and_path(plan, tmp_path):
    path = tmp_path / "policy.yaml"
    path.write_text(
        f"apiVersion: {API_VERSION}\nkind: GitHubRepositoryPolicy\nmetadata: {{name: p}}\nspec:\n"
        "  resources:\n  - kind: GitHubRepositoryRuleset\n    name: main\n    spec:\n"
        "      name: main\n      rules: [{type: deletion}]\n      enforcement: on-ish\n"
    )

    result = plan.run("-f", path, "--org", plan.github.login)

    assert f"{path}:11: spec.resources[0].spec.enforcement: must be one of" in result.err
    assert (result.status, result.requests) == (1, [])


def test_generated_objects_in_the_output_of_kubectl_do_not_count(github, plan):
    seed(github, "api")
    api, origin = new.repository(), "GitHubRepositoryPolicy/baseline/0123456789/api"
    ruleset = new.ruleset(api, "Protect main", meta="main", enforcement="disabled")
    name = generated_ref(ruleset["kind"], "default", "api-main", origin).key.name
    ruleset["metadata"] |= {"name": name, "annotations": {"github.k8sready.com/generated": origin}}
    written = [api, policy(resources=[ruleset_entry()])]
    listed = {"apiVersion": "v1", "kind": "List", "items": [*written, ruleset]}

    assert plan([listed]).json == plan(written).json


def test_a_label_counts_that_a_kustomization_adds_and_one_of_flux_stops_the_plan(
    github, plan, tmp_path
):
    seed(github, "api")
    baseline = policy(selector={"labels": {"matchLabels": {"tier": "prod"}}}, enforced=TIDY)
    (folder := tmp_path / "org").mkdir()
    (folder / "all.yaml").write_text("\n---\n".join(map(json.dumps, (baseline, new.repository()))))
    (folder / "kustomization.yaml").write_text(
        "resources: [all.yaml]\nlabels: [pairs: {tier: prod}]"
    )

    def with_flux(**labels):
        flux = reference("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "org", "flux-system")
        flux["spec"] = {"path": "./org", "commonMetadata": {"labels": labels}}
        return plan([flux], "-f", folder)

    assert [*with_flux(team="a").changes()] == ["update repository api"]
    assert [it["field"] for it in with_flux(tier="b").json["errors"]] == [
        "spec.commonMetadata.labels"
    ]


@pytest.mark.parametrize("mode", ["Manage", "Observe"])
def test_audit_takes_what_a_policy_yields_as_declared(github, plan, mode):
    seed(github, "svc-declared", "svc-adopted", "other")
    for name in ("svc-declared", "svc-adopted", "other"):
        protect(github, name)
    spec = {"selector": {"repositories": ["svc-*"]}, "resources": [ruleset_entry()]}
    baseline = policy(adopt=ADOPT, managementPolicy=mode, **spec)

    path = plan.saved([baseline, new.repository("svc-declared")])
    found = json.loads(command(github, "audit", "-f", path, "-o", "json").stdout)["undeclared"]

    assert {(it["name"], it["parent"]) for it in found if it["collection"] != "members"} == {
        ("other", github.login),
        ("Protect main", f"{github.login}/other"),
    }


def test_doctor_asks_for_what_lists_policies_and_the_census_need(github, plan):
    seed(github, "api")
    variable = {"name": "A", "value": "1"}
    baseline = policy(
        selector={"customProperties": {"tier": ["gold"]}},
        resources=[{"kind": "GitHubActionsVariable", "name": "a", "spec": variable}],
    )
    path = plan.saved([baseline, new.team(members=[github.member()])])
    token = github.simulator.create_token(
        github.org, kind="fine-grained", permissions={"metadata": "read"}
    )

    text = " ".join(command(github, "doctor", "-f", path, token=token.value).stdout.split())

    assert "for GitHubRepositoryPolicy with `selector.customProperties`" in text, text
    assert "GitHubActionsVariable" in text
    assert "GitHubTeamMembership" in text


def test_a_change_of_visibility_is_held_if_a_policy_begins_or_ceases_to_cause_it(github, plan):
    seed(github, "api")
    api, closed = new.repository("api", visibility="public"), {"visibility": "private"}
    baseline = policy(adopt=ADOPT, enforced=closed)

    def held(head, base):
        return [each["held"] for each in plan(head, base=base).json["removals"]]

    set_on(github, "api", visibility="public")
    assert held([api, baseline], [api]) == [True]
    set_on(github, "api", visibility="private")
    assert held([api], [api, baseline]) == [True]
    assert held([api], [baseline]) == [True]
    assert held([api], [new.repository("api", **closed)]) == []
