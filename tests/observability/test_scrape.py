"""A real Prometheus scrapes two replicas through secure metrics, during one shared workload."""

import http.client
import math
import re
import ssl
import subprocess
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from controller import __version__
from controller.api.reasons import Phase
from controller.health.checks import CHECKS
from sandbox.certificates import write_self_signed
from sandbox.github.effects import Drop, RateLimit, Respond
from sandbox.kube import reference
from sandbox.manager import API_VERSION
from sandbox.process import LOOPBACK
from sandbox.tools import tool
from tests.observability.prometheus import HTTP_TIMEOUT, JOB, Prometheus
from tests.observability.shipped import ALERTS, DASHBOARD, GITHUB, OWN, PANELS, page, selectors
from tests.support.fixtures import Worlds
from tests.support.waiting import becomes, eventually_passes
from tests.support.world import World

RBAC = "rbac.authorization.k8s.io"
# Longer than the test, so that a rate covers the whole workload however slow the machine is.
WINDOW = "1h"
# Every name in the workload holds one of these, so that a label which repeats it is recognised.
REPOSITORY, TEAM, USER = "named-repository", "named-team", "named-user"


@dataclass
class Scraped:
    world: World
    ca_file: Path
    token: str
    replicas: list
    prometheus: Prometheus

    def fetch(self, token, replica=0):
        tls = ssl.create_default_context(cafile=self.ca_file)
        port = self.replicas[replica].metrics_port
        connection = http.client.HTTPSConnection(LOOPBACK, port, timeout=HTTP_TIMEOUT, context=tls)
        with closing(connection):
            headers = {"Authorization": f"Bearer {token}"} if token else {}
            connection.request("GET", "/metrics", headers=headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def texts(self):
        answers = [self.fetch(self.token, replica) for replica in range(len(self.replicas))]
        assert {status for status, _ in answers} == {http.client.OK}
        return [text for _, text in answers]

    def families(self):
        return [family for text in self.texts() for family in text_string_to_metric_families(text)]

    def query(self, expression):
        """As Grafana would send it."""
        filled = re.sub(r"\$__(rate_interval|range)", WINDOW, expression).replace("$job", JOB)
        return self.prometheus.query(filled)

    def panel(self, title):
        """What the panel shows, by legend."""
        return {
            re.sub(r"\{\{(\w+)}}", r"{\1}", target["legendFormat"]).format(**labels): value
            for target in PANELS[title]["targets"]
            for labels, value in self.query(target["expr"])
        }


def account_token(world, name):
    world.apply(reference("v1", "ServiceAccount", name, world.namespace))
    return world.cluster.service_account_token(world.namespace, name)


def reader_token(world):
    rule = {"nonResourceURLs": ["/metrics"], "verbs": ["get"]}
    binding = {
        "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": world.namespace},
        "subjects": [{"kind": "ServiceAccount", "name": "reader", "namespace": world.namespace}],
    }
    world.apply(
        {**reference(f"{RBAC}/v1", "ClusterRole", world.namespace), "rules": [rule]},
        {**reference(f"{RBAC}/v1", "ClusterRoleBinding", world.namespace), **binding},
    )
    return account_token(world, "reader")


def start_replicas(world, folder):
    write_self_signed(folder / "tls.crt", folder / "tls.key")
    flags = (
        "--metrics-secure=true",
        f"--metrics-cert-path={folder}",
        "--leader-elect",
        f"--leader-election-namespace={world.namespace}",
    )
    return [world.start_operator(*flags, wait=False) for _ in range(2)]


def run_workload(world):
    """Leaves four objects Ready and one Degraded."""
    github, new = world.github, world.new
    github.inject(Respond(502, {"message": "Bad Gateway"}), write=True)
    github.inject(Drop(), write=True)
    watching = {"collaborators": "Report"}
    repository = new.repository(REPOSITORY, description="declared", undeclared=watching)
    world.establish(repository)

    github.inject(RateLimit("secondary", 1), write=True)
    world.establish(new.team(TEAM), new.member(github.member(USER)))

    path = f"/repos/{github.login}/{REPOSITORY}"
    github.rest("PATCH", path, {"description": "drifted"})
    github.rest("PUT", f"{path}/collaborators/{github.member(USER)}")
    world.reconcile(repository)
    becomes(lambda: github.rest("GET", path)["description"], "declared")

    world.apply(nobody := new.collaborator(repository, f"no-{USER}"))
    world.not_ready(nobody, "ReconciliationFailed")


@pytest.fixture(scope="module")
def scraped(request, tmp_path_factory, needs_control_plane):
    folder, worlds = tmp_path_factory.mktemp("scrape"), Worlds(request)
    with closing(worlds):
        world = worlds.private()
        # An earlier test's may ignore checks.
        world.kube.delete(reference(API_VERSION, "GitHubOperatorStatus", "cluster"))
        token, replicas = reader_token(world), start_replicas(world, folder)
        ports = [replica.metrics_port for replica in replicas]
        with Prometheus(folder, ports, token, folder / "tls.crt") as prometheus:
            world.establish(world.credential, world.provider)
            # A counter's increase shows only if Prometheus has seen the value before it.
            becomes(lambda: [value for _, value in prometheus.query("up")], [1, 1])
            run_workload(world)
            yield Scraped(world, folder / "tls.crt", token, replicas, prometheus)
        worlds.check()


def test_every_dashboard_query_returns_data(scraped):
    def lacks_data(target):
        return not any(math.isfinite(value) for _, value in scraped.query(target["expr"]))

    targets = [(title, target) for title, panel in PANELS.items() for target in panel["targets"]]
    becomes(lambda: [(title, t["expr"]) for title, t in targets if lacks_data(t)], [])


def test_the_job_variable_finds_the_job(scraped):
    [variable] = [each for each in DASHBOARD["templating"]["list"] if each["name"] == "job"]
    metric, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", variable["query"]).groups()

    assert scraped.prometheus.api(f"label/{label}/values", **{"match[]": metric}) == [JOB]


def test_the_dashboard_tells_what_happened_and_counts_nothing_twice(scraped):
    def check():
        assert scraped.panel("Replicas") == {__version__: 2}
        assert scraped.panel("Leaders") == {"leaders": 1}
        assert scraped.panel("Healthy") == {"Healthy": 0}
        checks = dict.fromkeys(CHECKS, 1) | {"DegradedWithinTolerance": 0}
        assert scraped.panel("Health checks") == checks
        phases = dict.fromkeys(Phase, 0) | {"Ready": 4, "Degraded": 1}
        assert scraped.panel("Objects by phase") == phases
        not_ready = {"GitHubRepositoryCollaborator Degraded": 1}
        assert scraped.panel("Objects that are not Ready") == not_ready
        assert scraped.panel("Undeclared, by collection") == {"GitHubRepository collaborators": 1}
        assert scraped.panel("Lists that cannot be read") == {"lists": 0}
        assert scraped.panel("Gate") == {"pause": 0}
        assert positive("Rate limits met") == {"secondary"}
        assert scraped.panel("Errors").keys() == {"403", "502", "no response"}
        assert "no response" in positive("Errors")
        assert positive("Repairs") == {"GitHubRepository"}
        assert positive("Failed reconciles") >= {"githubrepositorycollaborator"}

    def positive(title):
        return {legend for legend, value in scraped.panel(title).items() if value > 0}

    eventually_passes(check)


def test_a_standbys_queue_is_not_shown_as_a_backlog(scraped):
    def check():
        assert scraped.query("sum(workqueue_depth) > 0")
        assert set(scraped.panel("Queue depth").values()) == {0}

    eventually_passes(check)


def test_every_series_that_an_alert_reads_exists(scraped):
    read = {each for alert in ALERTS.values() for each in selectors(alert["expr"])}

    assert all(selectors(alert["expr"]) for alert in ALERTS.values())
    becomes(lambda: sorted(each for each in read if not scraped.query(each)), [])


def test_the_alerts_see_the_degraded_object_and_one_leader(scraped):
    def check():
        [group] = scraped.prometheus.api("rules")["groups"]
        rules = group["rules"]
        assert [rule["name"] for rule in rules if rule["health"] == "ok"] == list(ALERTS)
        active = {rule["name"].removeprefix("GitHubOperator") for rule in rules if rule["alerts"]}
        assert active >= {"Unhealthy", "NotConverged"}
        assert not active & {"Absent", "NoLeader", "SeveralLeaders", "CannotWork", "InternalError"}

    eventually_passes(check)


def test_promtool_finds_no_fault_in_either_replicas_metrics(scraped):
    for text in scraped.texts():
        command = [tool("promtool"), "check", "metrics"]
        done = subprocess.run(command, input=text, capture_output=True, text=True)

        assert (done.returncode, done.stdout + done.stderr) == (0, "")


def test_no_label_names_anything_in_github_or_a_credential(scraped):
    world = scraped.world
    names = (world.github.login, world.new.provider_name, *world.sensitive, REPOSITORY, TEAM, USER)
    samples = [sample for family in scraped.families() for sample in family.samples]
    values = {value.lower() for sample in samples for value in sample.labels.values()}

    assert any(sample.name == f"{GITHUB}api_requests_total" for sample in samples)
    assert [value for value in values if any(name.lower() in value for name in names)] == []


def test_the_docs_list_exactly_the_exported_series_with_their_types_and_labels(scraped):
    def exported():
        found = {}
        for family in scraped.families():
            name = family.name + "_total" * (family.type == "counter")
            labels = {label for sample in family.samples for label in sample.labels} - {"le"}
            found.setdefault(name, (family.type, set()))[1].update(labels)
        return found

    rows = re.findall(
        r"^\| `(\w+)` \| (counter|gauge|histogram) \|(.*?)\|", page("metrics.md"), re.M
    )
    documented = {name: (kind, set(re.findall(r"`(\w+)`", labels))) for name, kind, labels in rows}

    assert f"{OWN}build_info" in documented
    assert exported() == documented


@pytest.mark.parametrize("replica", [0, 1])
def test_metrics_are_refused_without_a_token_that_may_read_them(scraped, replica):
    stranger = account_token(scraped.world, f"stranger-{replica}")

    assert scraped.fetch(None, replica) == (401, "Unauthorized\n")
    assert scraped.fetch("not-a-token", replica) == (401, "Unauthorized\n")
    assert scraped.fetch(stranger, replica) == (403, "Forbidden\n")
    assert scraped.fetch(scraped.token, replica)[0] == 200
