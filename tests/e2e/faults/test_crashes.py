"""SIGKILL between any two writes leaves no duplicate, no leaked grant and no stuck finalizer.

Each point gets a world with an object of every kind, all held there, so one kill serves them all.
"""

from collections import Counter
from functools import partial

import pytest

from sandbox.github.effects import Hold
from tests.e2e.faults.estate import EVERY_KIND, Estate
from tests.e2e.model import things
from tests.e2e.model.fleet import MANY_WORKERS, side_by_side
from tests.support.waiting import PATIENCE
from tests.support.world import reason

TIMERS = {"github_timeout": PATIENCE}
A_LONG_LAG = 3600


def in_github(estate, _proxy, *, applied, among=None, skip=0):
    faults = estate.inject(Hold(applied=applied), among, skip=skip)
    return [partial(fault.wait, timeout=PATIENCE / 2) for fault in faults]


def in_kubernetes(estate, proxy, *, applied, subresource=""):
    objects = f"^PATCH .*/namespaces/{estate.world.namespace}/\\w+/[\\w-]+{subresource}$"
    count = len(estate.things)
    return [partial(proxy.hold(objects, applied=applied, times=count).wait, count)]


BEFORE_THE_WRITE = partial(in_github, applied=False)
AFTER_THE_WRITE = partial(in_github, applied=True)
AFTER_THE_SECOND_WRITE = partial(in_github, applied=True, skip=1)
AFTER_THE_FINALIZER = partial(in_kubernetes, applied=True)
AFTER_THE_INTENT = partial(in_kubernetes, applied=True, subresource="/status")
BEFORE_THE_FINALIZER_GOES = partial(in_kubernetes, applied=False)

# A repository then gets its topics, and a team loses its creator.
CREATED_IN_TWO_WRITES = [t for t in EVERY_KIND if isinstance(t, things.Repository | things.Team)]
# The invitation is cancelled, and then the grant that it may just have become.
DELETED_IN_TWO_WRITES = [t for t in EVERY_KIND if isinstance(t, things.Guest)]
EDITABLE = [thing for thing in EVERY_KIND if thing.setting]


class Crash:
    """Worlds that each wait at one point, until the operator is killed."""

    def __init__(self, fleet, proxy, points):
        self._fleet, self._proxy = fleet, proxy
        self._operator = fleet.start(
            MANY_WORKERS, timers=TIMERS, kubeconfig=proxy.kubeconfig(), wait=False
        )
        self._points = {name: point for name, (point, _) in points.items()}
        self.estates = {name: Estate(fleet.world(), among) for name, (_, among) in points.items()}
        self.each(Estate.wait_for_parents)

    def each(self, job):
        return side_by_side({name: partial(job, estate) for name, estate in self.estates.items()})

    def kill_during(self, action):
        def reach(name):
            arrivals = self._points[name](self.estates[name], self._proxy)
            action(name, self.estates[name])
            for arrival in arrivals:
                arrival()

        side_by_side({name: partial(reach, name) for name in self.estates})
        self._operator.kill()
        self.each(lambda estate: estate.world.github.close())

    def restart(self):
        self._fleet.start()


# The operator has too few requests to the API server in flight to be held at two points there.
EARLY = {
    "after the finalizer": (AFTER_THE_FINALIZER, EVERY_KIND),
    "after the write": (AFTER_THE_WRITE, EVERY_KIND),
}
LATE = {
    "after the intent": (AFTER_THE_INTENT, EVERY_KIND),
    "before the second write": (partial(BEFORE_THE_WRITE, skip=1), CREATED_IN_TWO_WRITES),
    "after the second write": (AFTER_THE_SECOND_WRITE, CREATED_IN_TWO_WRITES),
}
UNDER_ORPHAN = {"after the write, under Orphan": (AFTER_THE_WRITE, EVERY_KIND)}


def settle(value):
    return lambda estate: estate.wait_until_settled(value)


@pytest.mark.parametrize("points", [EARLY | UNDER_ORPHAN, LATE], ids=["early", "late"])
def test_a_create_is_finished_and_nothing_is_made_twice(fleet, proxy, points):
    crash = Crash(fleet, proxy, points)
    traffic = crash.each(lambda estate: estate.world.github_traffic())
    crash.kill_during(lambda point, estate: estate.create(orphan="Orphan" in point))
    made = crash.each(Estate.ids)

    crash.restart()

    crash.each(settle(0))
    for point, estate in crash.estates.items():
        assert made[point].items() <= estate.ids().items(), point
        answered = [r for r in traffic[point].log(write=True) if r.status or "after" in point]
        sent = Counter(map(str, answered))
        # Nothing can tell whose value a secret holds, so it is uploaded again.
        assert [w for w, n in sent.items() if n > 1 + ("/secrets/" in w)] == [], point
        crew = estate.world.github.state()["teams"]["crew"]
        assert crew["members"] == {}, f"{point}: the team's creator keeps a grant"


@pytest.mark.parametrize("points", [EARLY, LATE], ids=["early", "late"])
def test_what_an_unfinished_create_made_goes_with_its_object(fleet, proxy, points):
    crash = Crash(fleet, proxy, points)
    crash.kill_during(lambda _, estate: estate.create())
    crash.each(Estate.delete)

    crash.restart()

    crash.each(Estate.wait_until_gone)


def test_an_update_is_finished_on_the_same_things(fleet, proxy):
    points = {"before": (BEFORE_THE_WRITE, EDITABLE), "after": (AFTER_THE_WRITE, EDITABLE)}
    crash = Crash(fleet, proxy, points)
    crash.each(Estate.create)
    crash.each(settle(0))
    made = crash.each(Estate.ids)
    crash.kill_during(lambda _, estate: estate.edit())

    crash.restart()

    crash.each(settle(1))
    assert crash.each(Estate.ids) == made


def test_a_delete_is_finished(fleet, proxy):
    points = {
        "before the write": (BEFORE_THE_WRITE, EVERY_KIND),
        "after the write": (AFTER_THE_WRITE, EVERY_KIND),
        "after the second write": (AFTER_THE_SECOND_WRITE, DELETED_IN_TWO_WRITES),
        "before the finalizer goes": (BEFORE_THE_FINALIZER_GOES, EVERY_KIND),
    }
    crash = Crash(fleet, proxy, points)
    crash.each(Estate.create)
    crash.each(settle(0))
    crash.kill_during(lambda _, estate: estate.delete())

    crash.restart()

    crash.each(Estate.wait_until_gone)


def test_a_create_that_reads_do_not_show_yet_is_not_forgotten_by_a_restart(fleet):
    patient = {"consistency_window": A_LONG_LAG}
    operator = fleet.start(timers=patient, wait=False)
    world = fleet.world()
    estate = Estate(world, [t for t in EVERY_KIND if not t.within])
    world.ready(world.provider)
    world.github.configure(read_lag=A_LONG_LAG)
    estate.create()
    for manifest in estate.manifests.values():
        world.wait(manifest, lambda stored: stored["status"].get("conditions"))
    operator.kill()
    estate.delete()

    fleet.start(timers=patient)

    for manifest in estate.manifests.values():
        assert reason(world.not_ready(manifest)) == "AwaitingGitHub"
    world.github.configure(read_lag=0)
    for manifest in estate.manifests.values():
        world.request_pass(manifest)
    estate.wait_until_gone()
