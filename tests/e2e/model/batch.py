"""Plays scripts side by side against one operator, which is killed between their acts."""

import functools
import os
from pathlib import Path

import msgspec
import pytest

from tests.e2e.model.fleet import side_by_side
from tests.e2e.model.scripts import ROUND

RUNS = int(os.environ.get("MODEL_RUNS", 0))
SEED = int(os.environ.get("MODEL_SEED", 0))
REPLAY = os.environ.get("MODEL_REPLAY")
BATCH = int(os.environ.get("MODEL_BATCH", 25))
COPIES = 10
# Every script plays these last steps of an act at the same time, so the kill finds work under way.
CLOSING_STEPS = 3

each_batch = pytest.mark.parametrize("first", range(0, 1 if REPLAY else RUNS or 1, BATCH))


def scripts_of(first, script_type, draw):
    """The batch that begins with this number. A replay has many copies, since a script races."""
    if REPLAY:
        return [msgspec.json.decode(Path(REPLAY).read_bytes(), type=script_type)] * COPIES
    return [*map(draw, range(RUNS or ROUND)[first : first + BATCH])]


class Batch:
    """A script that fails drops out, and the others carry on."""

    def __init__(self, runs):
        self.runs = runs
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


def play(start_operator, runs, finish, folder):
    """`runs` is lazy, so the worlds are made while the operator starts. Returns them."""
    operator = start_operator()
    batch = Batch(list(runs))
    operator.wait_alive()
    for act in range(len(batch.runs[0].script.acts)):
        if act:
            operator.kill()
            batch.each(lambda run, act=act: run.while_down(act))
            operator = start_operator()
        batch.play(act, slice(-CLOSING_STEPS))
        operator.wait_alive()
        batch.play(act, slice(-CLOSING_STEPS, None))
    batch.each(finish)

    assert operator.poll() is None, operator.tail()
    if batch.failures:
        pytest.fail("\n\n".join(batch.report(folder)), pytrace=False)
    return batch.runs
