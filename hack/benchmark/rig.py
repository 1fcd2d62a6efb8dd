"""One control plane, one simulated organisation and one operator, holding the workload."""

import os
import secrets
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

from benchmark.workload import Owner, Workload, seed
from controller.github.pacing import READS_PER_MINUTE, WRITES_PER_MINUTE
from sandbox.cluster import ControlPlane
from sandbox.github.handle import Simulator
from sandbox.github.records import App, LoggedRequest, Token
from sandbox.kube import Json, reference
from sandbox.manager import API_VERSION, Operator, crds
from sandbox.process import LOOPBACK, free_port

Login = Literal["token", "app", "app-opaque"]

LATENCY = 0.1
# As many as the operator has workers for one kind. More make the API server no faster.
CLIENTS = 8
ADOPTION_PATIENCE = 3600.0
PROBE_PERIOD = 0.5
MIB = 2**20


def say(text: str) -> None:
    print(f"{time.strftime('%H:%M:%S')} load {os.getloadavg()[0]:4.1f}  {text}", file=sys.stderr)


def in_parallel(call: Callable[[Json], object], objects: Iterable[Json]) -> None:
    with ThreadPoolExecutor(CLIENTS) as pool:
        for _ in pool.map(call, objects):
            pass


class Rig:
    operator: Operator
    # The clock and the simulator's cursor at the operator's last start.
    started_at: float
    start_cursor: int

    def __init__(
        self,
        exits: ExitStack,
        name: str,
        size: int,
        login: Login = "token",
        objects: list[Json] | None = None,
    ) -> None:
        """`objects` are applied in place of the whole workload."""
        self.name = name
        self.workload = Workload(size)
        self.objects = list(self.workload.manifests()) if objects is None else objects
        self.webhook_secret = secrets.token_hex(16)
        self.webhook_address = f"{LOOPBACK}:{free_port()}"
        self._exits = exits
        self.github = exits.enter_context(Simulator(validate=False))
        org = self.github.create_org(invitations=False, opaque_etags=login == "app-opaque")
        self.owner = Owner(self.github, org)
        self.credential: Token | App = (
            self.github.create_token(org) if login == "token" else self.github.create_app(org)
        )
        self.cluster = exits.enter_context(ControlPlane())
        self.cluster.install_crds(crds())
        with ThreadPoolExecutor(1) as pool:
            seeded = pool.submit(seed, self.workload, self.owner)
            everything = [*self._provider(), *self.workload.sources(), *self.objects]
            in_parallel(self.cluster.client.create, everything)
            seeded.result()
        say(f"{name}: {len(self.objects):,} objects are applied")

    def adopt(self, *flags: str, program: Sequence[str | Path] | None = None) -> float:
        """Unpaced, with no latency and no quota. Returns the seconds until all are Ready."""
        self._start(*flags, program=program)
        self._wait_ready(ADOPTION_PATIENCE)
        took = time.monotonic() - self.started_at
        if self._ready_objects() < len(self.objects):
            raise RuntimeError(f"{self.name}: not every object is Ready:\n{self.operator.tail()}")
        say(f"{self.name}: adopted in {took:.0f} s")
        return took

    def restart(self, *flags: str) -> float:
        """At the default pace, under GitHub's limits. Returns the seconds until /readyz passes."""
        self.operator.stop()
        self.github.configure(
            self.owner.org, latency=LATENCY, primary_limits=True, secondary_limits=True
        )
        # What adoption has spent belongs to an earlier hour.
        self.github.set_quota(self.credential, sys.maxsize)
        self.github.set_quota(self.credential, sys.maxsize, resource="graphql")
        self._start(
            f"--github-reads-per-minute={READS_PER_MINUTE}",
            f"--github-writes-per-minute={WRITES_PER_MINUTE}",
            *flags,
        )
        self._wait_ready(ADOPTION_PATIENCE)
        return time.monotonic() - self.started_at

    def requests(self, since: int) -> list[LoggedRequest]:
        return self.github.requests(credential=self.credential, since=since)

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.operator.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def peak_mib(self) -> float:
        status = Path(f"/proc/{self.operator.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / MIB

    def pause(self, seconds: float) -> None:
        """Raises if the operator exits meanwhile."""
        end = time.monotonic() + seconds
        self.operator.wait_until(lambda: time.monotonic() >= end, seconds + 60)

    def _start(self, *flags: str, program: Sequence[str | Path] | None = None) -> None:
        log = self.cluster.folder / "operator.log"
        self.start_cursor, self.started_at = self.github.cursor(), time.monotonic()
        self.operator = Operator(self.cluster.operator_kubeconfig, *flags, log=log, program=program)
        self._exits.callback(self.operator.kill)

    def _wait_ready(self, patience: float) -> None:
        def ready() -> bool:
            time.sleep(PROBE_PERIOD)
            return self.operator.probe("/readyz")[0] == 200

        self.operator.wait_until(ready, patience)

    def _ready_objects(self) -> int:
        kinds = {obj["kind"] for obj in self.objects}
        stored = (obj for kind in kinds for obj in self.cluster.client.items(API_VERSION, kind))
        return sum(obj.get("status", {}).get("phase") == "Ready" for obj in stored)

    def _provider(self) -> list[Json]:
        held = self.credential
        key = {"namespace": self.workload.namespace, "name": "github", "key": "credential"}
        if isinstance(held, App):
            app = {"appID": str(held.id), "installationID": held.installation_id}
            value = held.private_key
            credentials: Json = {"githubApp": {**app, "privateKeySecretRef": key}}
        else:
            value, credentials = held.value, {"secretRef": key}
        spec = {
            "organization": self.owner.org.login,
            "apiURL": self.github.url,
            "credentials": credentials,
            "webhookSecretRef": key | {"key": "webhook"},
        }
        secret = reference("v1", "Secret", key["name"], key["namespace"])
        return [
            {**secret, "stringData": {"credential": value, "webhook": self.webhook_secret}},
            {**reference(API_VERSION, "GitHubProviderConfig", "default"), "spec": spec},
        ]
