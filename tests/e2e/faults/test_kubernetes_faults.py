"""The API server fails in each of its ways, and the same operator process carries on."""

import itertools
from http import HTTPStatus

import pytest

from sandbox.github.effects import Hold
from sandbox.kube import Client, reference
from sandbox.manager import crds
from tests.e2e.faults.estate import Estate
from tests.e2e.model.fleet import MANY_WORKERS
from tests.support.waiting import PATIENCE, becomes, eventually

LONGEST_SILENCE = 70


@pytest.fixture
def world(fleet, proxy):
    fleet.start(MANY_WORKERS, kubeconfig=proxy.kubeconfig(), timers={"github_timeout": PATIENCE})
    world = fleet.world()
    world.ready(world.provider)
    return world


def test_what_was_made_while_the_api_server_was_down_is_recorded_once_it_is_back(world):
    estate = Estate(world)
    estate.wait_for_parents()
    traffic, held = world.github_traffic(), estate.inject(Hold())
    estate.create(orphan=True)
    for fault in held:
        fault.wait()

    world.cluster.stop_apiserver()
    try:
        for fault in held:
            fault.release()
        eventually(lambda: "Cannot write to the API server" in world.operator.output())
    finally:
        world.cluster.start_apiserver()

    estate.wait_until_settled(0)
    writes = traffic.writes()
    assert len(writes) == len(set(writes))
    estate.edit()
    estate.wait_until_settled(1)


def test_a_restore_of_etcd_is_noticed_and_no_later_edit_is_missed(world):
    team, lost = world.new.team(description="backed up"), world.new.team("lost")
    world.establish(team)
    backup = world.cluster.back_up_etcd()
    # Far enough ahead that the restored cluster does not reach these versions again.
    for number in range(300):
        world.kube.patch(team, {"metadata": {"labels": {"churn": str(number)}}})
    world.edit(team, description="lost")
    world.ready(team)
    world.establish(lost)

    def description():
        return world.github.state()["teams"]["platform"]["description"]

    world.cluster.restore_etcd(backup)
    becomes(description, "backed up")
    world.edit(team, description="after the restore")

    becomes(description, "after the restore")
    assert "lost" in world.github.state()["teams"]


def test_conflicts_lose_nobodys_write_and_repeat_none_in_github(world, proxy):
    estate = Estate(world)
    estate.wait_for_parents()
    seen, traffic = {}, world.github_traffic()

    def meddle(path):
        """Gets in ahead of two of every three writes to an object."""
        path = path.removesuffix("/status")
        if (count := next(seen.setdefault(path, itertools.count(1)))) % 3:
            labels = {"metadata": {"labels": {f"meddled-{count}": "yes"}}}
            world.kube.request("PATCH", path, labels)

    calls = world.kube_traffic()
    proxy.precede(f"^PATCH /apis/.*/namespaces/{world.namespace}/", meddle, times=10_000)
    estate.create()

    estate.wait_until_settled(0)
    for manifest in estate.manifests.values():
        metadata = world.kube.get(manifest)["metadata"]
        assert len(metadata["finalizers"]) == 1
        assert {"meddled-1", "meddled-2", "meddled-4"} <= metadata["labels"].keys()
    estate.delete()
    estate.wait_until_gone()
    writes = traffic.writes()
    assert len(writes) == len(set(writes))
    assert sum(call.status == HTTPStatus.CONFLICT for call in calls()) >= 6 * len(estate.things)
    events = [call.response for call in calls() if call.resource == "events"]
    assert [event["message"] for event in events if event and event["type"] == "Warning"] == []


def test_after_a_410_a_list_finds_what_the_watch_missed(world, proxy):
    for in_stream, name in ((False, "a-status"), (True, "an-event")):
        doomed = world.new.team(f"doomed-{name}", deletionPolicy="Delete")
        world.establish(doomed)
        lists = len(proxy.lists("githubteams"))
        proxy.silence_watches("/githubteams")
        world.kube.delete(doomed)
        world.apply(missed := world.new.team(name))

        proxy.expire_watches("/githubteams", in_stream=in_stream).wait()

        world.ready(missed)
        world.gone(doomed)
        assert len(proxy.lists("githubteams")) > lists
    assert world.github.state()["teams"].keys() == {"a-status", "an-event"}


def test_the_operator_waits_for_a_crd_that_is_installed_late(fleet):
    cluster = fleet.stage.cluster
    [crd] = [each for each in crds() if each["spec"]["names"]["kind"] == "GitHubEnvironment"]
    cluster.client.delete(crd)
    try:
        becomes(lambda: cluster.client.find(crd), None)
        operator = fleet.start()
        world = fleet.world()
        world.apply(repository := world.new.repository())

        eventually(lambda: '"resource": "githubenvironments"' in operator.output())
        assert operator.probe("/readyz")[0] == HTTPStatus.SERVICE_UNAVAILABLE
        assert world.all_traffic.requests() == []
    finally:
        cluster.install_crds([crd])

    world.establish(world.new.environment(repository))
    operator.wait_ready()


class ServiceAccount:
    """Each token is bound to a Secret, so that it can be ended before its time."""

    def __init__(self, world, token_file):
        self._world, self._file, self._names = world, token_file, itertools.count()
        self._account = reference("v1", "ServiceAccount", "operator", world.namespace)
        binding = reference("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", world.namespace)
        binding["roleRef"] = {"kind": "ClusterRole", "name": "cluster-admin"}
        binding["subjects"] = [{"kind": "ServiceAccount", **self._account["metadata"]}]
        world.apply(self._account, binding)
        self._issue()

    def rotate(self):
        """Returns once the API server, which caches its verdicts, refuses the old token."""
        cluster, old, anchor = self._world.cluster, self._file.read_text(), self._anchor
        self._issue()
        cluster.client.delete(anchor)
        client = Client(cluster.url, old, cluster.ca_file)
        becomes(lambda: client.send("GET", "/api")[0], HTTPStatus.UNAUTHORIZED)

    def _issue(self):
        world, name = self._world, f"anchor-{next(self._names)}"
        self._anchor = world.apply(world.new.source(name))
        spec = {"boundObjectRef": {"apiVersion": "v1", "kind": "Secret", "name": name}}
        answer = world.kube.request(
            "POST", f"{world.kube.path(self._account)}/token", {"spec": spec}
        )
        world.sensitive.add(token := answer["status"]["token"])
        draft = self._file.with_suffix(".new")
        draft.write_text(token)
        draft.replace(self._file)


def test_a_silent_watch_is_resumed_and_a_rotated_token_is_picked_up(fleet, proxy, tmp_path):
    """One test, since the token can be rotated while the silence lasts."""
    world = fleet.world()
    account = ServiceAccount(world, tmp_path / "token")
    operator = fleet.start(kubeconfig=proxy.kubeconfig(tokenFile=str(tmp_path / "token")))
    world.establish(world.new.team("heard"))
    lists = proxy.lists("githubteams")
    proxy.silence_watches("/githubteams")
    world.apply(unheard := world.new.team("unheard"))

    account.rotate()

    world.establish(world.new.repository())
    eventually(lambda: "unheard" in world.github.state()["teams"], LONGEST_SILENCE + PATIENCE)
    world.ready(unheard)
    # A list of one only asks for the server's version.
    assert [it for it in proxy.lists("githubteams") if not it.endswith("?limit=1")] == lists
    assert "cannot list or watch" not in operator.output()
