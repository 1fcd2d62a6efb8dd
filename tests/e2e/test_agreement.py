"""What a plan lists is, unknowns aside, what the operator then changes.

The operator's side is read from the simulator's own state, before and after, and from its log of
requests. What a plan calls an error is why the object is then not Ready.
"""

import contextlib
import json
import random
import re
import time
from collections import Counter
from functools import partial

import pytest

from sandbox.kube import ApiError
from tests.e2e.estates import Cast, same_name, things
from tests.e2e.expansion.generated import generated, policy, ruleset_entry
from tests.e2e.hard_cases import HardCases
from tests.e2e.safety.test_removal_limits import held as holding
from tests.e2e.safety.test_removal_limits import limit
from tests.e2e.undeclared.watched import found
from tests.offline.organisation import command
from tests.support.invariants import condition
from tests.support.manifests import name_of
from tests.support.planning import Plan, edited, variable
from tests.support.waiting import becomes, eventually_passes
from tests.support.world import REQUESTED_AT, is_answered, reason

SEEDS = (1, 2)
ROUNDS = 3
# Stands in for the drift check, on which an object that has been held up tries again.
RETRY_AFTER = 3.0


@pytest.mark.parametrize("seed", SEEDS)
def test_the_operator_does_what_the_plan_said_and_an_observer_does_nothing(world, tmp_path, seed):
    cast, dice, plan = Cast(world), random.Random(seed), Plan(world.github, tmp_path)
    base = []
    for _ in range(ROUNDS):
        head = cast.draw(dice)
        before = things(world.github.state())
        planned = plan(head, base=base)
        assert planned.status == 2, planned.json["errors"]
        assert not any(value in planned.out for value in world.sensitive)
        apply(world, base, head, is_ready)
        check_agreement(planned, before, things(world.github.state()))
        base = head

    head, traffic = cast.draw(dice), world.github_traffic()
    planned = plan([edited(world.provider, managementPolicy="Observe"), *head], base=base)
    assert planned.status != 2
    assert planned.changes() == {}
    world.edit(world.provider, managementPolicy="Observe")
    drifted = {(it["kind"], it["name"]) for it in planned.json["objects"] if it["changes"]}
    failing = {(it["kind"], it["name"]) for it in planned.json["objects"] if it["error"]}

    def as_planned(obj):
        if key(obj) in drifted:
            return reason(obj) == "DriftDetected"
        return condition(obj).get("status") == str(key(obj) not in failing)

    apply(world, base, head, as_planned)
    assert drifted
    assert traffic.writes() == []


def test_they_agree_on_conflicts_missing_references_moves_and_removals(world, tmp_path):
    cases, plan = HardCases(world), Plan(world.github, tmp_path)
    apply(world, [], cases.base, is_ready)
    before, planned = things(world.github.state()), plan(cases.head, base=cases.base)
    entries = planned.json["objects"]
    errors = {(it["kind"], it["name"]): it["error"].split(":")[0] for it in entries if it["error"]}
    assert errors == {key(manifest): why for manifest, why in cases.errors}

    def as_planned(obj):
        return reason(obj) == errors[key(obj)] if key(obj) in errors else is_ready(obj)

    traffic = world.github_traffic()
    apply(world, cases.base, cases.head, as_planned, held=errors)

    check_agreement(planned, before, things(world.github.state()))
    # Each of these changes takes one request, so nothing else was sent, even in vain.
    sent = Counter(write.startswith("DELETE") for write in traffic.writes())
    assert sent == Counter(title.startswith("delete") for title in planned.changes())


def test_they_agree_on_what_is_pruned_what_is_held_and_what_audit_lists(world, tmp_path):
    github, new, plan = world.github, world.new, Plan(world.github, tmp_path)
    limit(world, delay="0s")
    provider = edited(world.provider, removals={"delay": "0s"})
    api = new.repository(undeclared={"variables": "Remove", "labels": "Report"})
    kept, orphaned = (variable(api, name, value="1") for name in ("KEPT", "ORPHANED"))
    revoked = variable(api, "REVOKED", value="1", deletionPolicy="Revoke")
    base = [api, *(in_namespace(each, world) for each in (kept, orphaned, revoked))]
    apply(world, [], base, is_ready)
    path, ann = f"/repos/{github.login}/api", github.member("ann")
    github.rest("PUT", f"{path}/collaborators/{ann}", {"permission": "push"})
    github.rest("POST", f"{path}/labels", {"name": "stray"})
    head = [
        edited(api, undeclared=api["spec"]["undeclared"] | {"collaborators": "Remove"}),
        base[1],
    ]

    planned, traffic = plan([provider, *head], base=[provider, *base]), world.github_traffic()
    apply(world, base, head, is_ready)

    outcomes = {each["name"]: each["outcome"] for each in planned.json["undeclared"]}
    assert outcomes == {"ORPHANED": "prune", ann: "approve", "stray": "report"}
    [tally] = planned.json["removals"]
    deletes = [f"DELETE {path}/actions/variables/{name}" for name in ("ORPHANED", "REVOKED")]
    becomes(lambda: sorted(traffic.writes()), deletes)
    found(world, api, ann, "stray")
    [waiting] = holding(world, tally["heldCount"])["items"]
    assert waiting["subject"].startswith(ann)
    assert tally["count"] == planned.json["summary"]["delete"] == 3
    audited = command(github, "audit", "--kubeconfig", world.cluster.kubeconfig, "-o", "json")
    listed = {each["name"] for each in json.loads(audited.stdout)["undeclared"]}
    assert (audited.returncode, listed) == (2, {ann, "stray", github.org.owner})


def test_they_agree_on_lists_and_policies(world, tmp_path):
    github, new, plan = world.github, world.new, Plan(world.github, tmp_path)
    limit(world, delay="0s")
    provider = edited(world.provider, removals={"delay": "0s"})
    github.simulator.seed({"repositories": ["svc-a", "svc-b", "other"]}, github.org)
    ann, bob, cy = map(github.member, ("ann", "bob", "cy"))
    team = new.team(members=[ann, bob])
    api = new.repository("svc-api", deleteBranchOnMerge=False, teams={"platform": "push"})
    baseline = policy(
        world,
        adopt={"namespace": world.namespace},
        selector={"repositories": ["svc-*"]},
        enforced={"deleteBranchOnMerge": True},
        defaults={"teams": {"platform": "pull"}},
        resources=[ruleset_entry(deletionPolicy="Delete")],
    )
    # An entry goes and one comes, a repository stops matching, and one is declared and overrides.
    narrower = edited(
        baseline,
        selector={"repositories": ["svc-*"], "exceptRepositories": ["svc-b"]},
        resources=[ruleset_entry(deletionPolicy="Delete", enforcement="disabled")],
    )
    declared = new.repository("svc-a")
    own = new.ruleset(declared, "Protect main", meta="main")
    second = [edited(team, members=[ann], maintainers=[cy]), api, declared, own]
    # The policy is deleted, and the lists are emptied.
    third = [edited(team, members=[]), edited(api, teams={}), declared, own]

    base = []
    for head in ([team, api, baseline], [*second, narrower], third):
        before, planned = things(github.state()), plan([provider, *head], base=[provider, *base])
        assert planned.status == 2, planned.json["errors"]
        apply(world, base, head, is_ready)
        eventually_passes(partial(check_settled, world, planned))
        check_agreement(planned, before, things(github.state()))
        assert plan([provider, *head], base=[provider, *head]).status == 0
        audits = (("--kubeconfig", world.cluster.kubeconfig), ("-f", plan.saved([provider, *head])))
        from_cluster, from_files = (command(github, "audit", *it, "-o", "json") for it in audits)
        assert json.loads(from_cluster.stdout) == json.loads(from_files.stdout)
        base = head


def check_settled(world, planned):
    """The generated objects that the plan calls removed are gone, and the others Ready."""
    kinds = ("Repository", "RepositoryRuleset", "RepositoryTeamAccess", "TeamMembership")
    found = {key(it): it for kind in kinds for it in generated(world, f"GitHub{kind}")}
    assert all(is_answered(each) and is_ready(each) for each in found.values())
    for each in (it for it in planned.json["objects"] if "generatedBy" in it):
        stored = found.get((each["kind"], each["name"]))
        assert (stored is None) == (each["mode"] == "removed"), each
        assert (bool(stored) and reason(stored) == "Overridden") == ("overriddenBy" in each), each


def in_namespace(manifest, world):
    return manifest | {"metadata": manifest["metadata"] | {"namespace": world.namespace}}


def is_ready(obj):
    return condition(obj).get("status") == "True"


def key(manifest):
    return manifest["kind"], name_of(manifest)


def apply(world, base, head, done, held=()):
    """All at once, as far as the operator can tell: the provider is suspended meanwhile.

    A removed object whose key is in `held` is expected to stay.
    """
    world.suspend(world.provider)
    earlier = {key(each): each for each in base}
    for manifest in head:
        if old := earlier.pop(key(manifest), None):
            world.kube.patch(manifest, merge_patch(old, manifest))
        else:
            world.apply(manifest)
    for manifest in earlier.values():
        world.kube.delete(manifest)
    world.resume(world.provider)
    world.ready(world.provider)
    staying = [earlier.pop(each) for each in held if each in earlier]
    settle(world, [each for each in (*head, *staying) if "spec" in each], earlier.values(), done)


def settle(world, kept, removed, done):
    for manifest in kept:
        world.request_pass(manifest)
    retry_at = time.monotonic() + RETRY_AFTER

    def check():
        nonlocal retry_at
        left = [obj for obj in map(world.kube.get, kept) if not (is_idle(obj) and done(obj))]
        held = list(filter(None, map(world.kube.find, removed)))
        if time.monotonic() > retry_at:
            retry_at = time.monotonic() + RETRY_AFTER
            for obj in (*filter(is_idle, left), *(it for it in held if reason(it) == "TeamInUse")):
                with contextlib.suppress(ApiError):  # It may have gone since.
                    world.request_pass(obj)
        assert not left + held, [(key(obj), condition(obj)) for obj in left + held]

    eventually_passes(check)


def is_idle(obj):
    asked = obj["metadata"]["annotations"][REQUESTED_AT]
    return is_answered(obj) and obj["status"].get("lastHandledReconcileAt") == asked


def merge_patch(old, new):
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return {name: merge_patch(old.get(name), new.get(name)) for name in old | new}


def check_agreement(planned, before, after):
    gone = before.keys() - after.keys()

    def goes_with_its_parent(subject):
        return subject in gone and bool(gone.intersection(before[subject][0]))

    listed = {"create": {}, "update": {}, "delete": {}}
    for title, fields in planned.changes().items():
        verb, subject = same_name(title).split(" ", 1)
        subject = re.sub(r"^invitation of (\S+) to", r"membership of \1 in", subject)
        listed[verb][subject] = {n: v if n == "name" else same_name(v) for n, v in fields.items()}

    assert listed["create"].keys() == after.keys() - before.keys()
    assert {it for it in listed["delete"] if not goes_with_its_parent(it)} == {
        it for it in gone if not goes_with_its_parent(it)
    }
    for subject, fields in listed["create"].items():
        known = {name: values[1] for name, values in fields.items() if not isinstance(values, str)}
        assert known == {name: after[subject][1].get(name) for name in known}, subject
    assert listed["update"].keys() <= before.keys() & after.keys()
    for subject in before.keys() & after.keys():
        check_update(
            subject, listed["update"].get(subject, {}), before[subject][1], after[subject][1]
        )


def check_update(subject, listed, old, new):
    changed = {name for name in old | new if old.get(name) != new.get(name)}
    if subject.startswith("secret "):
        changed.discard("value")
        assert listed.pop("value", "unknown") == "unknown"
    # These go with the setting that they belong to.
    if new.get("visibility") != "selected":
        changed.discard("selectedRepositoryRefs")
    if new.get("deploymentBranchPolicy") != "patterns":
        changed = {name for name in changed if not name.startswith("deploymentBranchPolicy.")}
    assert listed.keys() == changed, subject
    for name, values in listed.items():
        if values != "hidden":
            actual = old.get(name), new.get(name)
            assert [each or None for each in values] == [each or None for each in actual], subject
