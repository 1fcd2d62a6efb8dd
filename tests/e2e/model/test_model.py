"""Random edits, moves, deletions, approvals, changes in GitHub, faults, restarts and restores.

    pytest tests/e2e/model                              8 short scripts
    MODEL_RUNS=500 MODEL_SEED=7 pytest tests/e2e/model  the long profile, 25 scripts to a batch
    MODEL_REPLAY=script.json pytest tests/e2e/model     a failed script, ten times as it races

Each script has an organisation and a namespace of its own. Those of a batch run side by side
against one operator, so a restart hits them all.
"""

import functools
import os
from pathlib import Path

import msgspec
import pytest

from tests.e2e.model.ending import finish
from tests.e2e.model.fleet import Fleet, side_by_side
from tests.e2e.model.run import Run
from tests.e2e.model.scripts import Script, draw_script

RUNS = int(os.environ.get("MODEL_RUNS", 0))
SEED = int(os.environ.get("MODEL_SEED", 0))
REPLAY = os.environ.get("MODEL_REPLAY")
BATCH = 25
COPIES = 10
# Every script plays these last steps of an act at the same time, so the kill finds work under way.
CLOSING_STEPS = 3
TIMERS = {"drift_interval": 5.0, "consistency_window": 1.0, "github_timeout": 2.0}


def scripts_from(first):
    if REPLAY:
        return [msgspec.json.decode(Path(REPLAY).read_bytes(), type=Script)] * COPIES
    count, size = (RUNS, {"acts": 3, "steps": 12}) if RUNS else (8, {"acts": 2, "steps": 10})
    return [draw_script(f"{SEED}/{each}", **size) for each in range(count)[first : first + BATCH]]


class Batch:
    """A script that fails drops out, and the others carry on."""

    def __init__(self, fleet, scripts):
        self.runs = [Run(fleet, script) for script in scripts]
        self.failures = {}

    def each(self, job):
        def attempt(run):
            try:
                job(run)
            except AssertionError as error:
                self.failures[run] = error

        left = [run for run in self.runs if run not in self.failures]
        if left:
            side_by_side({run.world.namespace: functools.partial(attempt, run) for run in left})

    def play(self, act, part):
        self.each(lambda run: run.play(run.script.acts[act][part]))

    def report(self, folder):
        for run, error in self.failures.items():
            world = run.world
            script = folder / f"{world.namespace}.json"
            script.write_text(str(run.script))
            log = "".join(each.output() for each in world.stage.operators).splitlines()
            ours = "\n".join(line for line in log if world.namespace in line)
            script.with_suffix(".log").write_text(f"{run.diary}\n{world.all_traffic}\n{ours}\n")
            yield f"{error}\n  MODEL_REPLAY={script} (its log is beside it)\n  {run.script}"


@pytest.mark.timeout(900)
@pytest.mark.parametrize("first", range(0, 1 if REPLAY else RUNS or 1, BATCH))
def test_once_faults_stop_github_is_as_declared_and_nothing_else_has_changed(
    first, private_stage, github_simulator, tmp_path
):
    scripts = scripts_from(first)
    with Fleet.checked(private_stage, github_simulator) as fleet:
        operator = fleet.start(timers=TIMERS, wait=False)
        batch = Batch(fleet, scripts)
        operator.wait_alive()
        for act in range(len(scripts[0].acts)):
            if act:
                operator.kill()
                batch.each(functools.partial(Run.while_down, act=act))
                operator = fleet.start(timers=TIMERS, wait=False)
            batch.play(act, slice(-CLOSING_STEPS))
            operator.wait_alive()
            batch.play(act, slice(-CLOSING_STEPS, None))
        batch.each(finish)

        assert operator.poll() is None, operator.tail()
        if batch.failures:
            pytest.fail("\n\n".join(batch.report(tmp_path)), pytrace=False)
