"""Starts this checkout's operator on what a release stored, and notes what it does."""

import hmac
import http.client
import json
import sys
from contextlib import closing

from prometheus_client.parser import text_string_to_metric_families

from sandbox.process import LOOPBACK, free_port
from tests.release import commands, objects
from tests.release.objects import OPERATOR_STATUS, label, ready_reason
from tests.release.organisation import differences
from tests.release.releases import breaks, read, without_wording
from tests.support.invariants import check_no_crash, condition
from tests.support.waiting import eventually, eventually_passes
from tests.support.world import REQUESTED_AT, is_answered

# No command, and flags as an existing Deployment may spell them.
PROGRAM = (sys.executable, "-m", "controller")
FLAGS = (
    "-leader-elect",
    "-drift-detection-interval",
    "1h30m",
    "--zap-devel",
    "--enable-http2=false",
)
# Long enough that an object which was waiting when it was stored is still Provisioning.
VARIABLES = {"PROVISIONING_TIMEOUT": "876000h"}
WEBHOOK_SECRET = "not-a-real-secret"
IGNORED = "ChangeNotApplied"
# Labels whose values alerts match on.
CLOSED_LABELS = ("cause", "check", "condition", "phase", "result")
HTTP_TIMEOUT = 60


class Upgrade:
    def __init__(self, release, stage, github):
        self._release = release
        self._stage = stage
        self._kube = stage.cluster.client
        self._github = github
        self._stored = objects.stored(release, github.simulator.url)
        self._managed = [each for each in self._stored if objects.is_managed(each)]
        self._webhook_port = free_port()

    def run(self):
        """Fails if a stored object is disturbed. Returns all else, to compare with the release."""
        self._start()
        seen = {"afterDriftCheck": self._check_for_drift()}
        seen["statusWhenDegraded"] = self._status("degraded")
        seen["routes"] = self._routes()
        seen["afterChanges"] = self._apply_changes()
        seen["metrics"] = self._metrics()
        seen["deletion"] = self._delete_everything()
        seen["statusWhenEmpty"] = self._status("empty")
        leases = self._kube.items("coordination.k8s.io/v1", "Lease", objects.NAMESPACE)
        seen["leases"] = {each["metadata"]["name"] for each in leases}
        seen["exitOnSigterm"] = self._operator.stop(grace=60)
        check_no_crash(self._operator.output())
        return seen

    def routes(self):
        """The kinds of request that the run has made of GitHub."""
        return self._github.routes(self._since)

    def _start(self):
        objects.restore(self._stage.cluster, self._stored)
        self._since = self._github.simulator.cursor()
        webhook = f"--github-webhook-bind-address={LOOPBACK}:{self._webhook_port}"
        self._operator = self._stage.start_operator(*FLAGS, webhook, program=PROGRAM, env=VARIABLES)
        self._operator.wait_ready()

    # Stored objects

    def _check_for_drift(self):
        """The check that follows a start, which shares reads, and then one with exact reads."""
        self._wait_for(self._managed, _has_had_a_drift_check)
        self._wait_for_ignored_changes()
        self._assert_undisturbed()
        # A request is how a user has an ignored change sent again.
        asked = [each for each in self._managed if ready_reason(each) != IGNORED]
        for obj in asked:
            self._kube.patch(obj, {"metadata": {"annotations": {REQUESTED_AT: "upgraded"}}})
        self._wait_for(asked, lambda it: it["status"].get("lastHandledReconcileAt") == "upgraded")
        self._assert_undisturbed()
        return {label(each): ready_reason(each) for each in self._current(self._managed)}

    def _wait_for_ignored_changes(self):
        """Looking at one again changes no status, so only a metric shows that it has happened."""
        name = "controller_runtime_terminal_reconcile_errors_total"
        kinds = {each["kind"].lower() for each in self._managed if ready_reason(each) == IGNORED}

        def check():
            metrics = self._operator.metrics(name)
            stalled = all(metrics.total(name, controller=kind) for kind in kinds)
            return stalled or bool(self._github.writes(self._since))

        eventually(check)

    def _assert_undisturbed(self):
        writes = list(map(str, self._github.writes(self._since)))
        assert not writes, f"the upgrade wrote to GitHub: {writes}"
        before = {label(each): _lasting(each) for each in self._managed}
        after = {label(each): _lasting(each) for each in self._current(self._managed)}
        changed = breaks(before, after)
        assert not changed, "the upgrade changed stored objects:\n" + "\n".join(changed)

    def _apply_changes(self):
        """Edits one stored object of each kind and creates another, for their Ready reasons."""
        changes = objects.manifests(read(self._release, "changes"))
        stored = set(map(label, self._managed))
        self._github.simulator.configure(self._github.org, invitations=False)  # added at once
        for change in changes:
            if label(change) in stored:
                self._kube.patch(change, {"spec": change["spec"]})
            else:
                self._managed.append(self._kube.create(change))
        done = self._wait_for(changes, lambda it: condition(it).get("status") == "True")
        return {label(each): [ready_reason(each), *each["metadata"]["finalizers"]] for each in done}

    def _delete_everything(self):
        before = self._github.state()
        # Providers were stored first, and go last.
        for obj in reversed(self._managed):
            self._kube.delete(obj)

        def check():
            left = {label(each): condition(each) for each in self._current(self._managed)}
            assert not left, f"cannot be deleted: {left}"

        eventually_passes(check)
        # A list, so that one more thing destroyed is a difference too.
        return [f"{path}: {it}" for path, it in differences(before, self._github.state()).items()]

    def _current(self, wanted):
        labels = set(map(label, wanted))
        kinds = dict.fromkeys((each["apiVersion"], each["kind"]) for each in wanted)
        return [it for kind in kinds for it in self._kube.items(*kind) if label(it) in labels]

    def _wait_for(self, wanted, holds):
        def check():
            found = self._current(wanted)
            late = {label(it): condition(it) for it in found if not (is_answered(it) and holds(it))}
            assert len(found) == len(wanted), "the API server does not list every object"
            assert not late, f"still waiting for {late}"
            return found

        return eventually(check)

    # What the running operator offers

    def _status(self, revision):
        """The `status` command, once the operator has reported on everything up to now."""
        self._kube.patch(OPERATOR_STATUS, {"spec": {"revision": revision}})
        self._wait_for(
            [OPERATOR_STATUS], lambda it: condition(it, "Converged").get("reason") != "CatchingUp"
        )
        cluster = self._stage.cluster
        done = commands.run(cluster.folder, "status", "-ojson", KUBECONFIG=str(cluster.kubeconfig))
        return {"exit": done.returncode, "json": _comparable_status(json.loads(done.stdout))}

    def _routes(self):
        def signed(body):
            signature = hmac.new(WEBHOOK_SECRET.encode(), body, "sha256").hexdigest()
            return self._deliver(body, {"X-Hub-Signature-256": f"sha256={signature}"})

        probes = ("/healthz", "/readyz", "/readyz?verbose")
        return {
            **{f"GET {path}": self._operator.probe(path)[0] for path in probes},
            "POST /webhook, signed": signed(b"{}"),
            "POST /webhook, signed but no event": signed(b"no event"),
            "POST /webhook, unsigned": self._deliver(b"{}", {}),
        }

    def _deliver(self, body, headers):
        headers = {"Content-Type": "application/json", "X-GitHub-Event": "ping", **headers}
        connection = http.client.HTTPConnection(LOOPBACK, self._webhook_port, timeout=HTTP_TIMEOUT)
        with closing(connection):
            connection.request("POST", "/webhook", body, headers)
            return connection.getresponse().status

    def _metrics(self):
        families = text_string_to_metric_families(self._operator.metrics_text())
        return {each.name + "_total" * (each.type == "counter"): _series(each) for each in families}


def _has_had_a_drift_check(obj):
    """A drift check turns a reason such as `TeamCreated` into `TeamAvailable`."""
    return condition(obj)["status"] == "False" or ready_reason(obj).endswith("Available")


def _lasting(obj):
    """All of a stored object that a reconcile with nothing to do has to leave alone."""
    status = without_wording(obj["status"], ("message", "subject"))
    status.pop("sourceSecretResourceVersion", None)  # etcd numbers what is restored anew
    conditions = {each["type"]: each for each in status["conditions"]}
    if conditions["Ready"]["status"] == "True":
        del conditions["Ready"]["reason"]
    kept = {key: obj["metadata"].get(key) for key in ("uid", "generation", "finalizers")}
    return kept | {"spec": obj["spec"], "status": status | {"conditions": conditions}}


def _comparable_status(status):
    """With lists keyed, so that they may grow, and without what differs from run to run."""
    times = ("lastTransitionTime", "lastSuccessfulReconcile", "updatedAt", "staleAfter", "resetsAt")
    status = without_wording(status, ("message", "version", *times))
    keys = {"conditions": "type", "checks": "name", "notReady": "name", "quotas": "resource"}
    for name in keys.keys() & status.keys():
        status[name] = {each[keys[name]]: each for each in status[name]}
    if "quotas" in status:
        core = status["quotas"]["core"]
        status["quotas"] = {"core": core | {"remaining": type(core["remaining"]).__name__}}
    return status


def _series(family):
    labels = {name for sample in family.samples for name in sample.labels} - {"le"}
    values = {
        name: {sample.labels[name] for sample in family.samples}
        for name in CLOSED_LABELS
        if name in labels
    }
    return {"type": family.type, "labels": sorted(labels), **values}
