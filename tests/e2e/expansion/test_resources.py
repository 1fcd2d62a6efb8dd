"""The entries of a policy's `resources`: their kinds, their sources and their removal."""

from controller.kinds import KINDS, POLICY
from sandbox.github.effects import Hold
from sandbox.kube import reference
from sandbox.manager import crds
from tests.e2e.expansion.generated import generated, only, policy, reached, ruleset_entry
from tests.e2e.expansion.test_policies import RULESET, adopting, rulesets, seed, setting
from tests.e2e.safety.estate import neighbour
from tests.e2e.safety.test_removal_limits import held, limit
from tests.kinds.deploy_key.keys import public_key
from tests.support.manifests import name_of
from tests.support.waiting import becomes

RBAC = "rbac.authorization.k8s.io"
SECRET = "GitHubActionsSecret"
FROM_SECRET = {"valueFrom": {"secretKeyRef": {"name": "shared", "key": "value"}}}
FROM_MAP = {"valueFrom": {"configMapKeyRef": {"name": "shared", "key": "value"}}}
INSIDE = {"target": {"environmentRef": {"name": "live"}}}


def entry(kind, stem, /, **spec):
    return {"kind": f"GitHub{kind}", "name": stem, "spec": spec}


LIVE = [
    entry("Environment", "live", name="production"),
    entry("ActionsSecret", "inner", name="TOKEN", **FROM_SECRET, **INSIDE),
]


def held_in(world, collection, name, environment=None):
    scope = world.github.state()["repositories"]["api"]
    scope = scope["environments"].get(environment, {}) if environment else scope
    return scope.get(collection, {}).get(name, {}).get("value")


def test_every_kind_needs_no_access_rule_and_takes_its_values_from_the_source_namespace(world):
    vault, spare = neighbour(world), neighbour(world, "c")
    first, second, third, tenants = (world.secret_value() for _ in range(4))
    secret = vault.new.source("shared", value=first)
    config = reference("v1", "ConfigMap", "shared", vault.namespace) | {"data": {"value": "eu"}}
    world.apply(secret, config, world.new.source("shared", value=tenants))
    world.github.simulator.seed({"teams": [{"name": "crew", "members": ["ann"]}]}, world.github.org)
    world.edit(world.provider, access=[])
    seed(world, "api")
    resources = [
        *LIVE,
        ruleset_entry(),
        entry("ActionsVariable", "region", name="REGION", **FROM_MAP),
        entry("DependabotSecret", "bot", name="TOKEN", **FROM_SECRET),
        entry("BranchProtection", "release", pattern="release/*"),
        entry("DeployKey", "key", title="flux", key=public_key(world.namespace)),
        entry("Webhook", "hook", url="https://hooks.test/in"),
        entry("RepositoryTeamAccess", "crew", teamSlug="crew", permission="pull"),
        entry("RepositoryCollaborator", "ann", username="ann", permission="push"),
    ]
    allowed = {each.model.kind for each in KINDS if "GitHubRepository" in each.lives_in}
    assert {each["kind"] for each in resources} == allowed
    baseline = adopting(world, sourceNamespace=vault.namespace, resources=resources)

    world.apply(baseline)

    reached(world, baseline, 1)
    assert held_in(world, "secrets", "TOKEN", "production") == first
    world.set_data(secret, value=second)
    world.kube.patch(config, {"data": {"value": "us"}})
    becomes(lambda: held_in(world, "secrets", "TOKEN", "production"), second)
    becomes(lambda: held_in(world, "variables", "REGION"), "us")
    world.apply(spare.new.source("shared", value=third))
    world.edit(baseline, sourceNamespace=spare.namespace)
    becomes(lambda: held_in(world, "secrets", "TOKEN", "production"), third)


def test_a_secret_stays_in_an_environment_that_gives_way_to_one_written_by_hand(world):
    values = [world.secret_value() for _ in range(2)]
    secret, repository = world.new.source("shared", value=values[0]), world.new.repository()
    environment = world.new.environment(repository, waitTimer=5, suspended=True)
    world.establish(secret, repository)
    world.apply(environment)
    baseline = policy(world, sourceNamespace=world.namespace, resources=LIVE)
    world.apply(baseline)
    world.ready(only(world, "GitHubEnvironment"), "Overridden")

    world.resume(environment)
    reached(world, baseline, 1)
    assert held_in(world, "secrets", "TOKEN", "production") == values[0]

    world.suspend(environment)
    world.set_data(secret, value=values[1])
    world.not_ready(only(world, SECRET), "DependencyUnavailable")
    world.resume(environment)
    becomes(lambda: held_in(world, "secrets", "TOKEN", "production"), values[1])

    traffic = world.github_traffic()
    world.delete(environment)
    world.ready(only(world, "GitHubEnvironment"), "EnvironmentAvailable")
    world.settled_quietly(only(world, SECRET))
    assert traffic.writes() == []


def test_a_new_parent_writes_nothing_and_a_removal_waits_though_no_limits_are_set(world):
    seed(world, "api")
    baseline = adopting(world, resources=[ruleset_entry(deletionPolicy="Delete")])
    world.apply(baseline)
    reached(world, baseline, 1)
    traffic, repository = world.github_traffic(), world.new.repository()

    for change in (world.establish, world.delete):
        before = only(world, RULESET)
        change(repository)
        world.gone(before)
        world.ready(only(world, RULESET))
    world.delete(baseline)

    world.not_ready(only(world, RULESET), "RemovalPending")
    assert traffic.writes() == []
    limit(world, delay="0s")
    becomes(lambda: rulesets(world, "api"), {})


def test_no_write_leaves_on_the_word_of_a_policy_that_has_since_been_edited(world):
    repository = world.new.repository()
    baseline = policy(world)
    world.establish(repository, baseline)
    traffic, old = world.github_traffic(), {"homepage": "https://old.test", "topics": ["old"]}

    with world.github.inject(Hold(), method="PATCH", path="/repositories/") as first_write:
        world.edit(baseline, enforced=old)
        first_write.wait()
        world.edit(baseline, enforced={"topics": ["new"]})
        world.wait(baseline, bool)
        first_write.release()

    reached(world, baseline, 1)
    assert (setting(world, "api", "topics"), len(traffic.writes())) == (["new"], 2)


def test_hidden_policies_are_not_taken_for_deleted_and_a_deleted_crd_goes_by_the_limits(solo):
    first = solo.start_operator()
    limit(solo, delay="0s")
    repository = solo.new.repository(deleteBranchOnMerge=False)
    baseline = policy(
        solo,
        enforced={"deleteBranchOnMerge": True},
        resources=[ruleset_entry(deletionPolicy="Delete")],
    )
    solo.establish(repository, baseline)
    reached(solo, baseline, 1)
    first.stop()
    account = reference("v1", "ServiceAccount", "operator", solo.namespace)
    plurals = [each.model.plural for each in KINDS]
    plurals += ["githubproviderconfigs", "githuboperatorstatuses", "secrets", "events"]
    allowed = [*plurals, *(f"{each}/status" for each in plurals)]
    role = reference(f"{RBAC}/v1", "ClusterRole", solo.namespace)
    role["rules"] = [{"apiGroups": ["*"], "resources": allowed, "verbs": ["*"]}]
    binding = reference(f"{RBAC}/v1", "ClusterRoleBinding", solo.namespace) | {
        "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": name_of(role)},
        "subjects": [{"kind": "ServiceAccount", **account["metadata"]}],
    }
    solo.apply(account, role, binding)
    traffic = solo.github.traffic(None)

    kubeconfig = solo.cluster.service_account_kubeconfig(solo.namespace, "operator")
    solo.start_operator(kubeconfig=kubeconfig, timers={"drift_interval": 1.0})

    solo.not_ready(repository, "ReconciliationSuspended")
    solo.reconcile(repository)
    assert (traffic.writes(), len(generated(solo, RULESET))) == ([], 1)
    solo.kube.patch(role, {"rules": [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]})
    solo.ready(repository)
    assert traffic.writes() == []

    limit(solo, limit=0)
    [crd] = (each for each in crds() if each["spec"]["names"]["kind"] == POLICY.kind)
    try:
        solo.delete(crd)
        held(solo, 1)
        becomes(lambda: setting(solo, "api"), False)
        assert rulesets(solo, "api") == {"Protect main": "active"}
    finally:
        solo.cluster.install_crds([crd])
