"""Each kind works with exactly the permissions that it declares, and needs every one of them."""

import json
import re
from contextlib import ExitStack, closing
from dataclasses import dataclass

import pytest

from controller.github.auth import App, Token
from controller.github.cache.view import Consistency
from controller.github.errors import Refused
from controller.kinds import KINDS
from controller.lifecycle.permissions import Level, Plan
from controller.lifecycle.problems import Problem
from sandbox.tools import OPENAPI, description
from tests.kinds.engine import BY_NAME, Engine
from tests.kinds.shared.properties import define
from tests.offline.organisation import (
    command,
    create_repository,
    create_team,
    furnish,
    imported,
    manifests_in,
)
from tests.support.cases import ALL_CASES
from tests.support.remote import SimulatedOrg

SORTS = ("app", "fine-grained", "classic")


# Specs that meet the conditions in the tables. Each is laid over its case's.


def template(case):
    create_repository(case.github, "pattern", private=True, is_template=True)
    return {"template": {"owner": case.github.login, "repository": "pattern"}}


def bypassing_team(case):
    create_team(case.github, "pilots")
    return {"bypassActors": [{"actorType": "Team", "teamSlug": "pilots"}]}


def bypassing_app(case):
    app = case.github.simulator.register_app(case.github.org, public=False)
    return {"bypassActors": [{"actorType": "Integration", "appSlug": app.slug}]}


def reviewing_team(case):
    create_team(case.github, "pilots", case.repository_path)
    return {"reviewers": [{"teamSlug": "pilots"}]}


def pushing_team(case):
    create_team(case.github, "pilots", case.repository_path)
    return {"pushRestrictions": {"actors": [{"teamSlug": "pilots"}]}}


def pushing_user(case):
    return {"pushRestrictions": {"actors": [{"username": case.github.org.owner}]}}


def defined_property(case):
    define(case.github, "tier")
    return {"customProperties": {"tier": "gold"}}


def custom_role(case):
    case.github.configure(custom_roles={"Pilot": "write"})
    return {"permission": "Pilot"}


def selected(case):
    chosen = case.new.repository("chosen")
    case.world.establish(chosen)
    return chosen


def selected_target(case):
    return {"target": case.new.organization(selected(case))}


def selected_by_reference(case):
    made = case.new.organization_ruleset(covering=[selected(case)])
    return {"conditions": made["spec"]["conditions"]}


def running_actions(case):
    refs = [{"name": selected(case)["metadata"]["name"]}]
    policy = {"allowedActions": "selected", "selectedActions": {"verifiedAllowed": True}}
    return {"actions": policy | {"enabledRepositories": "selected", "selectedRepositoryRefs": refs}}


VARIANTS = {
    "organization": {
        "actions": running_actions,
        "internal": {"membersCanCreateInternalRepositories": True},
        "private and not internal": {
            "membersCanCreatePublicRepositories": False,
            "membersCanCreatePrivateRepositories": True,
        },
    },
    "repository": {
        "alerts": {"vulnerabilityAlerts": True},
        "merging": {"mergeOptions": {"allowAutoMerge": True}},
        "default branch": {"autoInit": True, "defaultBranch": "main"},
        "first branch": {"autoInit": True, "defaultBranch": "trunk"},
        "template": template,
        "actions": {"actions": {"shaPinningRequired": True, "accessLevel": "organization"}},
        "custom properties": defined_property,
        "internal": {"visibility": "internal"},
        "security": {"security": {"secretScanning": True}},
        "labels": {"labels": [{"name": "triage"}]},
        "autolinks": {"autolinks": [{"keyPrefix": "T-", "urlTemplate": "https://t.example/<num>"}]},
        "pages": {"pages": {"buildType": "workflow", "public": True}},
        "private site": {"pages": {"buildType": "workflow", "public": False}},
    },
    "ruleset": {
        "team": bypassing_team,
        "app": bypassing_app,
        "evaluate": {"enforcement": "evaluate"},
    },
    "org-ruleset": {
        "team": bypassing_team,
        "app": bypassing_app,
        "references": selected_by_reference,
        "evaluate": {"enforcement": "evaluate"},
    },
    "member": {"absent": {"absent": True}},
    "branch-protection": {"team": pushing_team, "user": pushing_user},
    "environment": {"team": reviewing_team},
    "team-access": {"custom role": custom_role},
    "collaborator": {"custom role": custom_role},
    "organization-secret": {"selected": selected_target},
    "organization-dependabot-secret": {"selected": selected_target},
    "organization-variable": {"selected": selected_target},
}
EXAMPLES = [
    pytest.param(case, extra, id=f"{case.id} {name}".strip())
    for case in ALL_CASES
    for name, extra in {"": {}, **VARIANTS.get(case.id, {})}.items()
]
# These take a plan, and no further permission.
FOR_THE_PLAN = ("private site", "internal", "evaluate")
# It has no life to go through. `member/test_offboarding.py` checks its permissions.
LEFT_OUT = (*FOR_THE_PLAN, "absent")
every_example = pytest.mark.parametrize(
    ("case_type", "extra"), [each for each in EXAMPLES if not each.id.endswith(LEFT_OUT)]
)


@dataclass
class Example:
    """An object that is yet to be created, inside parents that an owner has made."""

    case: object

    @classmethod
    def of(cls, case_type, extra, engine):
        case = case_type(engine)
        for parent in case.parents:
            if parent["kind"] == "GitHubRepository":
                parent["spec"] |= {"visibility": "private", "autoInit": True}
        case.prepare()
        spec = extra(case) if callable(extra) else extra
        case.apply(**case.destructive, **spec)
        return cls(case)

    @property
    def spec(self):
        return BY_NAME[self.case.kind].model.decode(json.dumps(self.case.manifest).encode()).spec

    def needs(self, *, observing=False):
        return list(BY_NAME[self.case.kind].permissions.of(self.spec, observing=observing))

    def use(self, sort, needs):
        self.case.world.use(credential(self.case.github, sort, needs))

    def live(self):
        """Create, check, drift, repair and delete. Returns what the check took."""
        case, engine = self.case, self.case.world
        assert engine.converge(case.manifest)
        wanted, traffic = case.read(), case.github.traffic()
        assert self.check() == ()
        requests = traffic.requests()
        case.drift()
        assert self.check()
        assert engine.converge(case.manifest)
        assert case.read() == wanted
        if not case.permanent:
            assert engine.delete(case.manifest)
            assert case.read() is None
        return requests

    def check(self):
        found = self.case.world.compare(self.case.manifest, Consistency.CACHED)
        if found.problem:
            raise found.problem
        return found.changes


def levels(sort, needs):
    held = {}
    for need, level in needs:
        if not (need.only_tokens and sort == "app"):
            held[need.permission.name] = max(level, held.get(need.permission.name, level))
    return {name: str(level) for name, level in held.items()}


def credential(github, sort, needs):
    simulator, org = github.simulator, github.org
    if sort == "app":
        app = simulator.create_app(org, permissions=levels(sort, needs))
        return App(str(app.id), app.installation_id, app.private_key.encode())
    scopes = sorted({need.scope(level) for need, level in needs})
    made = simulator.create_token(org, kind=sort, permissions=levels(sort, needs), scopes=scopes)
    return Token(made.value.encode())


def read_in_bulk(example, requests):
    """Whether no repository or team was read on its own, in a part that GraphQL has."""
    in_bulk = r"/repositories/\d+|.*/(vulnerability-alerts|labels|collaborators|keys|members)"
    alone = [it for it in requests if re.fullmatch(f"GET ({in_bulk})", it) and "/orgs/" not in it]
    reads = BY_NAME[example.case.kind].reads
    expected = example.case.parent_kind != "GitHubProviderConfig" or any(it.bulk for it in reads)
    return not alone and ("POST /graphql" in requests or not expected)


@every_example
@pytest.mark.parametrize("sort", SORTS)
def test_its_whole_life_takes_no_more_than_it_declares(case_type, extra, sort, engine):
    example = Example.of(case_type, extra, engine)
    engine.add_neighbours()
    needs = example.needs()
    if sort == "classic":
        needs += repository_needs(example)
    example.use(sort, needs)

    requests = example.live()

    assert read_in_bulk(example, requests), requests
    assert engine.bulk_shortfall == ""


def repository_needs(example):
    """Those of its repository's own object, without which a classic token has no bulk reads."""
    parents = (it for it in example.case.parents if it["kind"] == "GitHubRepository")
    kind = BY_NAME["GitHubRepository"]
    specs = (kind.model.decode(json.dumps(it).encode()).spec for it in parents)
    return [each for spec in specs for each in kind.permissions.of(spec, observing=True)]


@every_example
def test_observing_takes_no_more_than_it_declares_for_reading(case_type, extra, engine):
    example = Example.of(case_type, extra, engine)
    engine.add_neighbours()
    engine.converge(example.case.manifest)
    engine.edit(example.case.manifest, managementPolicy="Observe")
    example.use("fine-grained", example.needs(observing=True))
    fresh = engine.compare(example.case.manifest)
    traffic = example.case.github.traffic()

    assert (fresh.changes, fresh.problem, example.check()) == ((), None, ())
    assert read_in_bulk(example, traffic.requests()), traffic.requests()
    example.case.drift()
    assert example.check()
    assert engine.bulk_shortfall == ""


@every_example
def test_it_declares_nothing_that_it_can_do_without(case_type, extra, engine):
    """Each required permission in turn is one level short."""
    example = Example.of(case_type, extra, engine)
    required = [(need, level) for need, level in example.needs() if not need.without]
    held = levels("fine-grained", required)
    held.pop("metadata", None)  # It cannot be withheld.

    for name, level in held.items():
        lower = Level(Level[level.upper()] - 1)
        short = [(it, lower if it.permission.name == name else at) for it, at in example.needs()]
        example.use("fine-grained", [(need, at) for need, at in short if at])
        with pytest.raises((Refused, Problem)):
            example.live()
        example.use("fine-grained", example.needs())
        engine.delete(example.case.manifest)


@pytest.fixture
def examples(github_simulator):
    """Gives a fresh example in an organisation of its own."""
    with ExitStack() as stack:

        def make(case_type, extra):
            github = SimulatedOrg(github_simulator)
            return Example.of(case_type, extra, stack.enter_context(closing(Engine(github))))

        yield make


@pytest.mark.parametrize("name", BY_NAME)
def test_every_row_has_an_example_and_every_feature_takes_just_its_plan(name, examples):
    own = [each.values for each in EXAMPLES if each.values[0].kind == name]
    made = [(values, examples(*values).spec) for values in own]
    declared = BY_NAME[name].permissions

    for row in (*declared.needs, *declared.features):
        assert any(row.when.holds(spec) for _, spec in made), row.when.text
    for feature in declared.features:
        values = next(values for values, spec in made if feature.when.holds(spec))
        assert works(examples(*values), feature.plan), feature.title
        assert not works(examples(*values), Plan(feature.plan - 1)), feature.title


def works(example, plan):
    example.case.github.configure(plan=plan.name.lower())
    try:
        example.case.world.converge(example.case.manifest)
    except (Refused, Problem, AssertionError):  # The last: GitHub accepts it, and ignores it.
        return False
    return True


def test_each_event_takes_the_permission_that_githubs_description_names():
    webhooks = json.loads(description(OPENAPI).read_bytes())["x-webhooks"].values()
    summaries = {it["post"]["operationId"].split("/")[0]: it["post"]["summary"] for it in webhooks}

    for event in (event for kind in KINDS for event in kind.events):
        summary = summaries[event.name.replace("_", "-")]
        title, levels = re.search(r'read-level access for the "(.+?)" (.+?) perm', summary).groups()
        assert title == event.permission.title
        assert ("organization" if event.permission.of_organization else "repository") in levels


@pytest.mark.parametrize("sort", ["app", "fine-grained"])
def test_import_and_plan_work_with_read_permissions_alone(sort, github, tmp_path):
    furnish(github)
    needs = (need for kind in KINDS for need in kind.permissions.needs)
    reading = levels(sort, ((need, Level.READ) for need in needs if need.observe is Level.READ))
    assert "contents" not in reading
    whole = imported(github, tmp_path / "whole", "--all")
    flags = []
    token = github.simulator.create_token(github.org, kind="fine-grained", permissions=reading)
    if sort == "app":
        app = github.simulator.create_app(github.org, permissions=reading)
        (key := tmp_path / "key.pem").write_text(app.private_key)
        flags = [f"--app-id={app.id}", f"--installation-id={app.installation_id}"]
        flags.append(f"--private-key={key}")
    traffic = github.traffic()

    report = imported(github, tmp_path / "read", "--all", *flags, token=token.value)
    planned = command(github, "plan", "-f", tmp_path / "read", *flags, token=token.value)

    assert planned.returncode == 0, planned.stdout + planned.stderr
    assert [it for it in traffic.requests() if re.fullmatch(r"GET /repositories/\d+", it)] == []
    assert specs_in(tmp_path / "read") == specs_in(tmp_path / "whole")
    for hidden in ("merge settings of Shop", "bypass actors", "rulesets of the organisation"):
        assert hidden in report
        assert hidden not in whole


def specs_in(folder):
    """Without what GitHub shows only to a credential that may write it."""
    hidden = ("mergeOptions", "deleteBranchOnMerge", "bypassActors")
    return [
        {name: value for name, value in each["spec"].items() if name not in hidden}
        for each in manifests_in(folder)
    ]
