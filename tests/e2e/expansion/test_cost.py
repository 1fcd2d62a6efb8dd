"""The benchmark's policy, at a size where its costs can be counted in a test."""

from collections import Counter

import msgspec

from benchmark.policy import GRANTED, KINDS, LIMITS, OTHER, edits, manifest, organization
from controller.api import provider
from controller.api.references import REPOSITORY
from controller.kinds import KINDS as REGISTRY
from controller.kinds import POLICY
from controller.lifecycle.census import Seen
from controller.lifecycle.expansion.view import Expansion
from controller.runtime.store import Store
from tests.e2e.expansion.generated import generated, reached
from tests.support.waiting import becomes

SIZE = 12


def test_each_repository_costs_the_same_few_writes_and_other_teams_keep_their_grants(world):
    world.github.simulator.seed(organization(SIZE), world.github.org)
    baseline = manifest(world.new.provider_name, world.namespace, world.namespace)

    def check(step, act, wait):
        traffic, calls = world.github_traffic(), world.kube_traffic()
        act()
        wait()
        writes, _, stored = LIMITS[step]
        own = (it for it in calls() if it.is_write and it.namespace and it.resource != "events")
        assert len(traffic.writes()) == writes * SIZE, step
        assert Counter(it.resource for it in own).total() <= stored * SIZE, step

    check("apply", lambda: world.apply(baseline), lambda: reached(world, baseline, SIZE))
    for step, patch in edits(baseline).items():
        check(
            step,
            lambda patch=patch: world.kube.patch(baseline, patch),
            lambda: reached(world, baseline, SIZE),
        )
    check(
        "delete",
        lambda: world.delete(baseline),
        lambda: becomes(lambda: [it for kind in KINDS for it in generated(world, kind)], []),
    )
    for team, role in ((OTHER, "write"), (GRANTED, "read")):
        listed = world.github.rest("GET", f"/orgs/{world.github.login}/teams/{team}/repos")
        assert [each["role_name"] for each in listed] == [role] * SIZE


def test_a_large_edit_is_spread_and_what_comes_is_shown_before_anything_goes():
    kinds, later, size = {each.model.kind: each for each in REGISTRY}, [], 2000
    stored = {kind: Store() for kind in (*kinds, provider.MODEL.kind, POLICY.kind)}
    expansion = Expansion(kinds, POLICY, stored, defer=later.append)

    def store(model, name, spec):
        obj = model.decode(msgspec.json.encode({"metadata": {"name": name}, "spec": spec}))
        stored[model.kind].watched_change(obj.metadata.key, obj)
        return obj

    def finish():
        assert expansion.is_behind
        while later:
            later.pop()()
        assert not expansion.is_behind

    secret = {"secretRef": {"namespace": "a", "name": "b", "key": "c"}}
    address = {"organization": "acme", "apiURL": "http://127.0.0.1:1"}
    home = store(provider.MODEL, "default", {**address, "credentials": secret}).spec.home
    store(POLICY, "baseline", spec := manifest("default", "old")["spec"])
    census = {number: Seen(number, f"repo-{number}") for number in range(1, size + 1)}
    expansion.set_census(home, census, with_properties=False)
    finish()
    repositories, sizes = expansion.cache.stores[REPOSITORY], []
    repositories.subscribe(lambda _old, _new: sizes.append(len(repositories)))

    store(POLICY, "baseline", spec | {"adopt": {"namespace": "overtaken"}})
    store(POLICY, "baseline", spec | {"adopt": {"namespace": "new"}})
    finish()

    assert Counter(ref.key.namespace for ref, _ in expansion.cache) == {"new": 3 * size, "": 2}
    assert (min(sizes), max(sizes)) == (size, 2 * size)
