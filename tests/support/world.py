"""One test's namespace, organisation, credential and provider, and the verbs that act on them.

Objects are passed around as manifests. A method that waits returns the object as stored.
"""

import contextlib
import secrets
import time

from controller.cli.crds import MODELS
from sandbox.kube import ApiError, reference
from sandbox.manager import API_VERSION, GROUP
from tests.support.invariants import condition
from tests.support.manifests import Manifests, encoded, name_of
from tests.support.waiting import becomes, eventually

REQUESTED_AT = "reconcile.fluxcd.io/requestedAt"
LISTS = {"owners", "maintainers", "members", "teams", "collaborators"}


def reason(obj):
    return condition(obj).get("reason")


def message(obj):
    return condition(obj).get("message", "")


def is_answered(obj):
    return obj.get("status", {}).get("observedGeneration") == obj["metadata"]["generation"]


def _generates(manifest):
    return manifest["kind"] == "GitHubRepositoryPolicy" or LISTS & set(manifest.get("spec") or ())


class World:
    def __init__(self, stage, github):
        self.stage = stage
        self.cluster = stage.cluster
        self.kube = stage.cluster.client
        self.github = github
        self.namespace = f"test-{secrets.token_hex(4)}"
        self.kube.create(reference("v1", "Namespace", self.namespace))
        self.new = Manifests(self.namespace, provider_name=self.namespace)
        self.credential = self.new.source("credential", token=github.token)
        self.provider = self.new.provider(github, self.credential)
        self.sensitive = {github.token}
        self.applied = []
        # Whatever has been given lists by an edit.
        self._listing = []
        self.all_traffic = github.traffic()
        self._audit_start = self.cluster.audit.mark()

    # The operator

    @property
    def operator(self):
        """The one started last."""
        return self.stage.operators[-1]

    def start_operator(self, *flags, timers=None, wait=True, **options):
        """For the `solo` fixture. `options` are those of `Stage.start_operator`."""
        timers = {"consistency_window": self.github.consistency_window, **(timers or {})}
        flags = (*self.github.operator_flags, *flags)
        operator = self.stage.start_operator(*flags, timers=timers, **options)
        if wait:
            operator.wait_alive()
        return operator

    def passes(self, kind):
        """How many passes the operator has made over objects of this kind."""
        name = "controller_runtime_reconcile_total"
        return self.operator.metrics(name).total(name, controller=kind.lower())

    def wait_for_passes(self, kind, count):
        target = self.passes(kind) + count
        eventually(lambda: self.passes(kind) >= target)

    # Changing things

    def apply(self, *manifests):
        """Create the objects, to be removed after the test. Returns the last as stored."""
        for manifest in manifests:
            if manifest["kind"] == "GitHubProviderConfig":
                self.stage.check_address(manifest)
            stored = self.kube.create(manifest)
            self.applied.append(manifest)
        return stored

    def establish(self, *manifests):
        """Apply each in turn and wait until it is Ready. Returns the last as stored."""
        for manifest in manifests:
            stored = self.apply(manifest)
            if manifest["apiVersion"].startswith(GROUP):
                stored = self.ready(manifest)
        return stored

    def edit(self, obj, /, **spec):
        """Merge into the spec. None removes a field."""
        if LISTS & spec.keys():
            self._listing.append(obj)
        return self.kube.patch(obj, {"spec": spec})

    def set_data(self, secret, /, **data):
        return self.kube.patch(secret, {"data": encoded(data)})

    def secret_value(self):
        """A new value that must never show in a log, a status or an Event."""
        value = f"marker-{secrets.token_hex(8)}"
        self.sensitive.add(value)
        return value

    def request_pass(self, obj):
        token = secrets.token_hex(4)
        self.kube.patch(obj, {"metadata": {"annotations": {REQUESTED_AT: token}}})
        return token

    def reconcile(self, obj):
        """Ask for a fresh pass and wait for its end."""
        token = self.request_pass(obj)
        return self.wait(obj, lambda o: o["status"].get("lastHandledReconcileAt") == token)

    def settled_quietly(self, obj):
        """Check that a fresh pass finds nothing to do."""
        traffic = self.github_traffic()
        stored = self.reconcile(obj)
        assert reason(stored).endswith("Available"), condition(stored)
        assert traffic.writes() == []
        return stored

    def suspend(self, obj):
        self.edit(obj, suspended=True)
        return self.not_ready(obj, "ReconciliationSuspended")

    def resume(self, obj):
        self.edit(obj, suspended=False)

    def delete(self, *objects):
        """Delete, and wait until they are gone."""
        for obj in objects:
            self.kube.delete(obj)
        self.gone(*objects)

    # Waiting

    def wait(self, obj, holds, expected="as expected"):
        """Wait until status speaks of the current generation and `holds` of the object."""
        __tracebackhide__ = True

        def check():
            stored = self.kube.get(obj)
            if not (is_answered(stored) and holds(stored)):
                raise AssertionError(
                    f"{obj['kind']} {name_of(obj)} is not {expected} at generation "
                    f"{stored['metadata']['generation']}: {stored.get('status')}"
                )
            return stored

        return eventually(check)

    def ready(self, obj, *reasons):
        """Wait for Ready=True, with one of the reasons if any is given."""
        return self._wait_for_ready(obj, "True", reasons)

    def not_ready(self, obj, *reasons):
        return self._wait_for_ready(obj, "False", reasons)

    def gone(self, *objects):
        for obj in objects:
            becomes(lambda obj=obj: self.kube.find(obj), None)

    def event(self, obj, *words, type="Normal"):  # noqa: A002 - the Event's own field
        """Wait for an Event about the object whose reason and message hold all the words."""

        def check():
            seen = [(e["type"], f"{e['reason']}: {e.get('message')}") for e in self.events(obj)]
            found = [t for kind, t in seen if kind == type and all(word in t for word in words)]
            assert found, f"no {type} Event with {words} among {seen}"
            return found[-1]

        return eventually(check)

    # Looking

    def events(self, obj):
        about = f"involvedObject.kind={obj['kind']},involvedObject.name={name_of(obj)}"
        namespace = obj["metadata"].get("namespace") or "default"
        return self.kube.items("v1", "Event", namespace, fieldSelector=about)

    def github_traffic(self):
        """The operator's requests to this organisation from now on."""
        return self.github.traffic(self.operator if self.stage.operators else None)

    def kube_traffic(self):
        """A function that gives the operator's calls about this world's objects from now on."""
        since, now = self.cluster.audit.mark(), time.time()
        # A call that the test has already seen the effect of can still be on its way to the log.
        return lambda: [call for call in self._calls(since) if call.received > now]

    def history(self, obj=None):
        """The object, or every object, as each status write of the operator's left it."""
        written = [c.response for c in self.recorded_writes() if c.subresource == "status"]
        wanted = obj and (obj["kind"], name_of(obj))
        return [o for o in written if wanted in (None, (o["kind"], name_of(o)))]

    def recorded_writes(self):
        return [
            call for call in self._calls(self._audit_start) if call.response and call.status < 300
        ]

    def remove_everything(self):
        """Delete what was applied without waiting for the operator, which may be gone."""
        for manifest in reversed(self.applied):
            self._remove(manifest)
        if self._listing or any(map(_generates, self.applied)):
            for each in self._generated():
                self._remove(each)

    def _remove(self, manifest):
        with contextlib.suppress(ApiError):
            left = self.kube.request("DELETE", self.kube.path(manifest))
            if left["metadata"].get("finalizers"):
                self.kube.patch(manifest, {"metadata": {"finalizers": None}})

    def _generated(self):
        """Those in this world's namespace and its neighbours'. The next test would count them."""
        for kind in (model.kind for model in MODELS if model.generable):
            with contextlib.suppress(ApiError):
                found = self.kube.items(API_VERSION, kind, labelSelector=f"{GROUP}/generated-by")
                yield from (it for it in found if self.namespace in it["metadata"]["namespace"])

    def _calls(self, since):
        providers = {name_of(m) for m in self.applied if m["kind"] == "GitHubProviderConfig"}

        def is_ours(call):
            regarding = (call.response or {}).get("involvedObject", {})
            return call.namespace == self.namespace or bool(
                providers & {call.name, regarding.get("name")}
            )

        return [call for call in self.cluster.audit.calls(since) if is_ours(call)]

    def _wait_for_ready(self, obj, status, reasons):
        __tracebackhide__ = True

        def holds(stored):
            return condition(stored).get("status") == status and (
                not reasons or reason(stored) in reasons
            )

        return self.wait(obj, holds, f"Ready={status} {' or '.join(reasons)}")
