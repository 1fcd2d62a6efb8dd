"""An object that fails for ever is cheap, and in nobody's way."""

import json
import math
import sys
from functools import partial
from pathlib import Path

from sandbox.github.effects import Respond
from tests.e2e.faults.estate import EVERY_KIND, VALUES, Estate
from tests.e2e.model.fleet import side_by_side
from tests.support.invariants import condition
from tests.support.waiting import PATIENCE, becomes
from tests.support.world import reason

FIRST_MINUTES = 600
HOUR = 3600
BUDGET = 60
# A provider checks its credential on a timer of its own, whatever its objects do.
PROVIDER_CHECKS = math.floor(HOUR / 55)
FAILURES = {
    "500": Respond(500),
    "422": Respond(422, {"message": "Validation Failed"}),
    "404": Respond(404, {"message": "Not Found"}),
}
# For secrets and variables, the scope that takes the most reads.
EACH_KIND = {thing.kind: thing for thing in (*EVERY_KIND, *VALUES)} | {"guest": EVERY_KIND[3]}


class SkippingOperator:
    def __init__(self, fleet, folder):
        self._orders = folder / "clock"
        self._orders.touch()
        self._orders.with_suffix(".reached").touch()
        # The provisioning window goes by the wall clock, and in real time would have ended.
        timers = json.dumps({"provisioning_timeout": 1})
        launcher = Path(__file__).with_name("skipping_clock.py")
        fleet.start(program=[sys.executable, "-P", launcher, self._orders, timers])

    def run_until(self, seconds):
        self._orders.write_text(str(seconds))
        becomes(self._orders.with_suffix(".reached").read_text, str(seconds), 2 * PATIENCE)


def start_failing(fleet, thing, failure):
    """Its parents are suspended, so every request but the provider's is on its account."""
    estate = Estate(world := fleet.world(), [thing])
    estate.wait_for_parents()
    for parent in estate.parents:
        world.suspend(parent)
    if failure in FAILURES:
        estate.inject(FAILURES[failure], times=None)
        estate.create()
        world.not_ready(estate.manifests[thing], "ReconciliationFailed")
    else:
        estate.create()
        estate.wait_until_settled(0)
        world.github.inject(FAILURES["500"], path="^(?!/orgs/[^/]+$)", times=None)
    return world


def test_an_hour_of_failing_costs_under_60_requests_for_every_kind(fleet, tmp_path):
    operator = SkippingOperator(fleet, tmp_path)
    worlds = side_by_side(
        {
            (kind, failure): partial(start_failing, fleet, thing, failure)
            for kind, thing in EACH_KIND.items()
            for failure in (*FAILURES, "500 on every drift check")
        }
    )
    operator.run_until(FIRST_MINUTES)
    traffic = {name: world.github_traffic() for name, world in worlds.items()}

    operator.run_until(FIRST_MINUTES + HOUR)

    costs = {name: len(each.requests()) - PROVIDER_CHECKS for name, each in traffic.items()}
    for (kind, failure), cost in costs.items():
        print(f"{cost:3} requests an hour: {kind}, {failure}")
    assert {name: cost for name, cost in costs.items() if cost >= BUDGET} == {}
    gave_up = [name for name, each in traffic.items() if not each.requests(provider_checks=False)]
    assert gave_up == []


def test_objects_that_keep_failing_delay_no_other_even_with_one_worker(fleet):
    fleet.start("--max-concurrent-reconciles=1", wait=False)
    world = fleet.world()
    broken = [world.new.repository(f"broken-{status}", topics=["a"]) for status in FAILURES]
    for status, effect in FAILURES.items():
        world.github.inject(effect, path=f"/broken-{status}/topics", times=None)
    world.apply(*broken)
    for repository in broken:
        world.not_ready(repository, "ReconciliationFailed")

    for healthy in (world.new.repository(f"healthy-{n}") for n in range(5)):
        world.establish(healthy)

        assert {reason(stored) for stored in world.history(healthy)} <= {"RepositoryCreated"}
    assert all(condition(world.kube.get(each))["status"] == "False" for each in broken)
