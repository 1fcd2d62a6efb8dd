"""A tenant, with a ServiceAccount of its own, cannot weaken what a policy enforces."""

from contextlib import suppress

import pytest

from controller.lifecycle.expansion.yields import generated_ref
from sandbox.github.effects import Respond
from sandbox.kube import ApiError, Client, reference
from sandbox.manager import GROUP
from tests.e2e.expansion.generated import generated, only, reached, ruleset_entry
from tests.e2e.expansion.test_policies import RULESET, adopting, rulesets, seed, setting
from tests.e2e.safety.estate import neighbour
from tests.e2e.safety.test_removal_limits import limit
from tests.support.manifests import name_of
from tests.support.waiting import becomes, eventually
from tests.support.world import REQUESTED_AT

RBAC = "rbac.authorization.k8s.io"
REPOSITORY = "GitHubRepository"
MARK = f"{GROUP}/generated"
PROTECTED = {"Protect main": "active"}
WEAK = {"deleteBranchOnMerge": False, "visibility": "public"}


class Tenant:
    """The policy's stand-ins are in the world's namespace, which the tenant cannot write."""

    def __init__(self, world, resources, **rule):
        self.world, self.home = world, neighbour(world)
        self.new, namespace = self.home.new, self.home.namespace
        account = reference("v1", "ServiceAccount", "tenant", namespace)
        role = reference(f"{RBAC}/v1", "Role", "tenant", namespace)
        role["rules"] = [{"apiGroups": [GROUP], "resources": resources, "verbs": ["*"]}]
        binding = reference(f"{RBAC}/v1", "RoleBinding", "tenant", namespace) | {
            "roleRef": {"apiGroup": RBAC, "kind": "Role", "name": "tenant"},
            "subjects": [{"kind": "ServiceAccount", **account["metadata"]}],
        }
        world.apply(account, role, binding)
        token = world.cluster.service_account_token(namespace, "tenant")
        self.home.kube = self.kube = Client(world.cluster.url, token, world.cluster.ca_file)
        listing = self.kube.path(self.new.repository(), collection=True)
        eventually(lambda: self.kube.send("GET", listing)[0] == 200)
        self.access = [{"namespaces": [namespace], **rule}]
        world.edit(world.provider, access=self.access)
        limit(world, delay="0s")
        seed(world, "api", "web")
        self.github("PATCH", "", {"visibility": "private"})

    def govern(self, **enforced):
        baseline = adopting(
            self.world,
            selector={"repositories": ["api"]},
            enforced={"deleteBranchOnMerge": True, "visibility": "private", **enforced},
            resources=[ruleset_entry(enforced=True, deletionPolicy="Delete")],
        )
        self.world.apply(baseline)
        reached(self.world, baseline, 1)

    def github(self, method, path, body=None):
        github = self.world.github
        return github.rest(method, f"/repos/{github.login}/api{path}", body)

    def is_still_bound(self):
        """The operator has written nothing since the last time, and repairs what an admin does."""
        __tracebackhide__ = True
        assert self.traffic.writes() == []
        [ruleset] = self.github("GET", "/rulesets")
        self.github("PATCH", "", {"delete_branch_on_merge": False, "visibility": "public"})
        self.github("PUT", f"/rulesets/{ruleset['id']}", {"enforcement": "disabled"})

        def repaired():
            self._check_for_drift()
            repository = self.github("GET", "")
            settings = repository["delete_branch_on_merge"], repository["visibility"]
            return (settings, rulesets(self.world, "api")) == ((True, "private"), PROTECTED)

        eventually(repaired)
        self.watch()

    def watch(self):
        self.traffic = self.world.github_traffic()

    def _check_for_drift(self):
        """As the schedule would, for the objects that are not in the middle of a check."""
        world = self.world
        for namespace in (world.namespace, self.home.namespace):
            for kind in (REPOSITORY, RULESET):
                for each in world.kube.items(world.provider["apiVersion"], kind, namespace):
                    asked = each["metadata"].get("annotations", {}).get(REQUESTED_AT)
                    if asked == each.get("status", {}).get("lastHandledReconcileAt"):
                        with suppress(ApiError):
                            world.request_pass(each)


@pytest.fixture
def tenant(world):
    return Tenant(world, ["githubrepositories"], kinds=[REPOSITORY])


def test_no_edit_weakens_it(world, tenant):
    tenant.govern()
    tenant.watch()
    home, repository = tenant.home, tenant.new.repository(**WEAK)
    home.establish(repository)
    tenant.is_still_bound()

    for edit, reason in (
        ({"suspended": True}, "ReconciliationSuspended"),
        ({"managementPolicy": "Observe"}, None),
        ({"topics": ["not a topic"]}, "InvalidDesiredState"),
        ({"customProperties": {"unreadable": 5}}, "InvalidDesiredState"),
        ({"name": "web"}, "NameTaken"),
        ({"repositoryID": 987654321}, "RepositoryMissing"),
    ):
        home.edit(repository, **edit)
        home.not_ready(repository, reason) if reason else home.ready(repository)
        world.ready(only(world, REPOSITORY))
        tenant.is_still_bound()
        home.edit(repository, **dict.fromkeys(edit) | {"name": "api"})
        home.ready(repository)
        becomes(lambda: generated(world, REPOSITORY), [])

    home.edit(repository, archived=True)
    home.wait(repository, lambda it: it["status"].get("archived"))
    home.edit(repository, archived=False)
    home.ready(repository)
    assert len(tenant.traffic.writes()) == 2
    tenant.watch()
    tenant.is_still_bound()


def test_nor_does_a_second_object_a_deletion_or_another_provider(world, tenant):
    tenant.govern()
    tenant.watch()
    home, first = tenant.home, tenant.new.repository(**WEAK)
    second = tenant.new.repository(meta="second", **WEAK)
    second["metadata"]["finalizers"] = ["example.com/kept"]
    home.establish(first)
    home.apply(second)
    home.not_ready(second, "OwnershipConflict")

    home.delete(first)
    home.ready(second)
    tenant.is_still_bound()

    tenant.kube.delete(second)
    world.ready(only(world, REPOSITORY))
    tenant.is_still_bound()

    twin = world.new.provider(
        world.github, world.credential, meta=home.namespace, managementPolicy="Observe"
    )
    world.establish(twin)

    def enforcers():
        return [it for it in generated(world, REPOSITORY) if name_of(it).startswith("enforced")]

    home.establish(tenant.new.repository(meta="third", providerConfigRef=name_of(twin), **WEAK))
    becomes(lambda: [it.get("status", {}).get("phase") for it in enforcers()], ["Ready"])
    tenant.is_still_bound()


def test_forged_marks_give_nothing_and_a_list_gives_no_kind(world, tenant):
    world.github.simulator.seed({"teams": [{"name": "crew"}]}, world.github.org)
    tenant.govern(undeclared={"rulesets": "Remove"})
    tenant.watch()
    home, stand_in = tenant.home, only(world, REPOSITORY)
    invalid = tenant.new.repository("no such name")
    home.apply(invalid)
    of_a_list = f"{REPOSITORY}/{name_of(invalid)}/x#teams"

    for origin, name in (
        (stand_in["metadata"]["annotations"][MARK], name_of(stand_in)),
        (of_a_list, generated_ref(REPOSITORY, "", "x", of_a_list).key.name),
    ):
        forged = tenant.new.repository(meta=name, deletionPolicy="Delete", **WEAK)
        owner = {it: stand_in[it] for it in ("apiVersion", "kind")}
        forged["metadata"] |= {
            "annotations": {MARK: origin},
            "labels": stand_in["metadata"]["labels"],
            "ownerReferences": [owner | {it: stand_in["metadata"][it] for it in ("name", "uid")}],
        }
        home.apply(forged)
        world.gone(forged)
    undeclared = {"rulesets": "Ignore", "except": {"rulesets": ["*"]}}
    repository = tenant.new.repository(teams={"crew": "admin"}, undeclared=undeclared)
    home.establish(repository)

    world.not_ready(only(world, "GitHubRepositoryTeamAccess", home.namespace), "AccessDenied")
    with pytest.raises(ApiError, match="403"):
        tenant.kube.patch(repository, {"status": {"policies": None}}, "status")
    tenant.is_still_bound()
    tenant.github("POST", "/rulesets", {"name": "stray", "enforcement": "active"})
    world.reconcile(repository)
    becomes(lambda: rulesets(world, "api"), PROTECTED)


def test_a_tenant_who_may_write_the_entry_s_kind_does_not_get_past_an_enforced_entry(world):
    tenant = Tenant(world, ["githubrepositories", "githubrepositoryrulesets"])
    tenant.govern()
    tenant.watch()
    home, repository = tenant.home, tenant.new.repository()
    rival = tenant.new.ruleset(
        repository, "Protect main", enforcement="disabled", deletionPolicy="Delete"
    )
    home.establish(repository)
    made = world.ready(only(world, RULESET, home.namespace))
    home.apply(rival)
    home.not_ready(rival, "OwnershipConflict")

    weakened = {"enforcement": "disabled", "suspended": True, "deletionPolicy": "Delete"}
    marks = {"annotations": {MARK: None}, "finalizers": ["example.com/kept"]}
    tenant.kube.patch(made, {"metadata": marks, "spec": weakened})
    becomes(lambda: world.kube.get(made)["spec"], made["spec"])
    tenant.kube.delete(made)
    eventually(lambda: only(world, RULESET, home.namespace)["metadata"]["uid"] != uid(made))
    tenant.is_still_bound()

    tenant.kube.patch(repository, {"metadata": {"finalizers": finalizers(world, repository)}})
    tenant.kube.delete(repository)
    world.ready(only(world, RULESET))
    home.delete(rival)
    tenant.is_still_bound()


def uid(obj):
    return obj["metadata"]["uid"]


def finalizers(world, obj):
    return [*world.kube.get(obj)["metadata"]["finalizers"], "example.com/kept"]


def test_what_github_refuses_of_a_tenant_s_own_spec_halts_nobody_else(world):
    seed(world, "api", "web")
    baseline = adopting(
        world, selector={"repositories": ["api", "new"]}, maxFailures=1, defaults={"homepage": "x"}
    )
    refused, absent = world.new.repository(topics=["mine"]), world.new.repository("new")

    with (
        world.github.inject(Respond(422), method="PUT", path="/api/topics", times=None),
        world.github.inject(Respond(422), method="POST", path="/repos$", times=None),
    ):
        world.apply(refused, absent)
        world.not_ready(refused, "ReconciliationFailed")
        world.not_ready(absent, "ReconciliationFailed")
        world.apply(baseline)
        world.ready(only(world, REPOSITORY))
        world.edit(baseline, selector=None)

        becomes(lambda: setting(world, "web", "homepage"), "x")
        world.not_ready(baseline, "ReconciliationFailed")
