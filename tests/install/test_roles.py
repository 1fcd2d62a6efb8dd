"""What each role allows, as the API server's authoriser answers it."""

import pytest

from controller.cli.crds import MODELS
from controller.kinds import KINDS
from sandbox.kube import reference
from sandbox.manager import GROUP
from tests.install.helm import NAME, NAMESPACE, render
from tests.support.waiting import becomes

RELEASE = "roles"
FULL = f"{RELEASE}-{NAME}"
RBAC = "rbac.authorization.k8s.io"
VERBS = ("get", "list", "watch", "create", "update", "patch", "delete", "deletecollection")
READ = {"get", "list", "watch"}
EDIT = READ | {"create", "update", "patch", "delete"}
NAMESPACED = [kind.model.plural for kind in KINDS]
PROVIDERS = "githubproviderconfigs"
POLICIES = "githubrepositorypolicies"
GENERATED = {
    *(kind.model.plural for kind in KINDS if "GitHubRepository" in kind.lives_in),
    "githubrepositories",
    "githuborganizationmembers",
    "githubteammemberships",
}
STATUSES = "githuboperatorstatuses"
OPERATOR = f"system:serviceaccount:{NAMESPACE}:{FULL}"


@pytest.fixture(scope="module")
def allows(cluster):
    """Installs the chart's roles, with a user named after each unbound one."""
    client = cluster.client
    if not client.find(home := reference("v1", "Namespace", NAMESPACE)):
        client.create(home)
    objects = [obj for obj in render(RELEASE) if obj["apiVersion"].startswith(RBAC)]
    objects += [
        reference(f"{RBAC}/v1", "ClusterRoleBinding", f"{FULL}-{user}")
        | {
            "roleRef": {"kind": "ClusterRole", "name": f"{FULL}-{user}"},
            "subjects": [{"kind": "User", "name": user}],
        }
        for user in ("viewer", "editor", "pipeline")
    ]
    for obj in objects:
        client.create(obj)

    def is_allowed(user, **attributes):
        review = reference("authorization.k8s.io/v1", "SubjectAccessReview")
        review["spec"] = {"user": user, "resourceAttributes": attributes}
        return client.create(review)["status"]["allowed"]

    def check(user, expected, target, group=GROUP, namespace="team-a", name=""):
        resource, _, subresource = target.partition("/")
        where = {"group": group, "resource": resource, "subresource": subresource}
        where |= {"namespace": namespace, "name": name}
        becomes(lambda: {v for v in VERBS if is_allowed(user, verb=v, **where)}, set(expected))

    yield check
    for obj in objects:
        client.delete(obj)


def test_the_operator_creates_and_deletes_only_what_lists_and_policies_yield(allows):
    assert {model.plural for model in MODELS} == {*NAMESPACED, PROVIDERS, POLICIES}
    for model in MODELS:
        generating = {"create", "delete"} if model.plural in GENERATED else set()
        allows(OPERATOR, READ | {"patch"} | generating, model.plural)
        allows(OPERATOR, {"patch"}, f"{model.plural}/status")


def test_the_operator_only_reads_secrets_config_maps_and_namespaces(allows):
    allows(OPERATOR, READ, "secrets", "")
    allows(OPERATOR, {"get"}, "namespaces", "", "")
    allows(OPERATOR, {"create", "patch"}, "events", "")
    allows(OPERATOR, READ, "configmaps", "", NAMESPACE)


def test_the_operator_writes_its_own_status_and_not_its_settings(allows):
    allows(OPERATOR, READ | {"create"}, STATUSES, namespace="", name="cluster")
    allows(OPERATOR, {"patch"}, f"{STATUSES}/status", namespace="", name="cluster")


def test_the_operator_holds_only_its_own_lease_and_conditions(allows):
    leases, ours = ("leases", "coordination.k8s.io"), "8e4b4b51.k8sready.com"
    allows(OPERATOR, {"create", "get", "update"}, *leases, NAMESPACE, ours)
    allows(OPERATOR, {"create"}, *leases, NAMESPACE, "another")
    allows(OPERATOR, (), *leases, "kube-system", ours)
    allows(OPERATOR, {"get", "patch"}, "operatorconditions", "operators.coreos.com", NAMESPACE)
    allows(OPERATOR, (), "operatorconditions", "operators.coreos.com")


@pytest.mark.parametrize(
    ("user", "objects", "providers", "status"),
    [
        ("viewer", READ, READ, READ),
        ("editor", EDIT, READ, READ),
        ("pipeline", (), (), READ | {"patch"}),
    ],
)
def test_no_user_role_writes_a_status_or_a_provider_or_reads_a_secret(
    allows, user, objects, providers, status
):
    allows(user, status, STATUSES, namespace="", name="cluster")
    allows(user, providers, PROVIDERS, namespace="")
    allows(user, providers, POLICIES, namespace="")
    for plural in NAMESPACED:
        allows(user, objects, plural)
    for plural in (*NAMESPACED, PROVIDERS, POLICIES, STATUSES):
        allows(user, (), f"{plural}/status", name="cluster")
    allows(user, (), "secrets", "")
