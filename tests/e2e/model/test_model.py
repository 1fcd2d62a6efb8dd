"""Random edits, moves, deletions, approvals, changes in GitHub, faults, restarts and restores.

    pytest tests/e2e/model/test_model.py                              8 short scripts
    MODEL_RUNS=500 MODEL_SEED=7 pytest tests/e2e/model/test_model.py  the long profile
    MODEL_REPLAY=script.json pytest tests/e2e/model/test_model.py     a failed script, ten times

Each script has an organisation and a namespace of its own. Those of a batch run side by side
against one operator, so a restart hits them all.
"""

import functools

import pytest

from tests.e2e.model.batch import RUNS, SEED, each_batch, play, scripts_of
from tests.e2e.model.ending import finish
from tests.e2e.model.fleet import Fleet
from tests.e2e.model.run import Run
from tests.e2e.model.scripts import Script, draw_one, scripts

SIZE = {"acts": 3, "steps": 12} if RUNS else {"acts": 2, "steps": 10}
TIMERS = {"drift_interval": 5.0, "consistency_window": 1.0, "github_timeout": 2.0}


def draw(number):
    return draw_one(scripts(number, **SIZE), f"{SEED}/{number}")


@pytest.mark.timeout(900)
@each_batch
def test_once_faults_stop_github_is_as_declared_and_nothing_else_has_changed(
    first, private_stage, github_simulator, tmp_path
):
    drawn = scripts_of(first, Script, draw)
    with Fleet.checked(private_stage, github_simulator) as fleet:
        start = functools.partial(fleet.start, timers=TIMERS, wait=False)
        play(start, (Run(fleet, each) for each in drawn), finish, tmp_path)
