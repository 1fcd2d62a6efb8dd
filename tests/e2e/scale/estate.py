"""The benchmark's workload at a small size, in a test's world."""

import re
from collections import Counter

from benchmark.workload import Owner, Workload, seed
from sandbox.manager import API_VERSION
from tests.support.manifests import key_ref
from tests.support.waiting import becomes
from tests.support.world import is_answered

# Long enough that a test sees the round of checks after a start, and no other.
ONE_ROUND = {"drift_interval": 3600.0}
WEBHOOK_SECRET = "shared with GitHub"


class Estate:
    """Seeded in GitHub and applied, with the provider. No operator runs yet."""

    def __init__(self, world, size=4, kinds=None):
        self.world = world
        self.workload = Workload(size, world.namespace, world.new.provider_name)
        self.owner = Owner(world.github.simulator, world.github.org)
        self.objects = [o for o in self.workload.manifests() if not kinds or o["kind"] in kinds]
        self.kinds = {obj["kind"] for obj in self.objects}
        seed(self.workload, self.owner)
        hook = world.new.source("hook", secret=WEBHOOK_SECRET + "\n")
        world.provider["spec"]["webhookSecretRef"] = key_ref(hook, "secret")
        world.apply(world.credential, hook, world.provider, *self.workload.sources(), *self.objects)

    def adopt(self, *flags, timers=ONE_ROUND):
        operator = self.world.start_operator(*flags, timers=timers)
        operator.wait_ready()
        self.wait_all_ready()
        return operator

    def wait_all_ready(self, suffix=""):
        """Until each object is Ready, with a reason that ends in `suffix`."""

        def settled(obj):
            conditions = obj["status"]["conditions"]
            return any(c["status"] == "True" and c["reason"].endswith(suffix) for c in conditions)

        def others():
            ready = [o for o in self.stored() if is_answered(o) and o["status"]["phase"] == "Ready"]
            return len(self.objects) - sum(map(settled, ready))

        becomes(others, 0)

    def stored(self):
        world = self.world
        return [o for k in self.kinds for o in world.kube.items(API_VERSION, k, world.namespace)]

    def object(self, kind, name):
        return next(o for o in self.objects if (o["kind"], o["metadata"]["name"]) == (kind, name))

    def passes(self):
        name = "controller_runtime_reconcile_total"
        metrics = self.world.operator.metrics(name)
        return Counter({k: int(metrics.total(name, controller=k.lower())) for k in self.kinds})

    def wait_idle(self):
        names = "workqueue_depth", "controller_runtime_active_workers"
        becomes(lambda: sum(s.value for s in self.world.operator.metrics(*names).samples), 0)

    def limit_quota(self, limit, remaining):
        github = self.world.github
        github.configure(primary_limits=True, rest_quota=limit)
        github.simulator.set_quota(github.credential, remaining)

    def quota_left(self):
        github = self.world.github
        return github.simulator.rest(github.credential, "GET", "/rate_limit").body["rate"][
            "remaining"
        ]


def routes(log):
    """How often each route was asked for, apart from the provider's own check."""
    paths = (re.sub(r"\d+", "N", re.sub(r"^/(repos|orgs)/[^/]+", "", r.path)) for r in log)
    return Counter(filter(None, paths))
