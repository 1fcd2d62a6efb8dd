"""Lists and policies under random edits, tampering, changes in GitHub, faults and restarts.

    pytest tests/e2e/model/governing                              a few short scripts
    MODEL_RUNS=500 MODEL_SEED=7 pytest tests/e2e/model/governing  the long profile
    MODEL_REPLAY=script.json pytest tests/e2e/model/governing     a failed script, ten times

With `-s`, each batch says how much was at stake in it.
"""

import functools
from collections import Counter

import pytest

from tests.e2e.model.batch import REPLAY, RUNS, SEED, each_batch, play, scripts_of
from tests.e2e.model.fleet import MANY_WORKERS, Fleet
from tests.e2e.model.governing import judge, settling
from tests.e2e.model.governing.run import Run
from tests.e2e.model.governing.scripts import Script, Settle, draw_script

SIZE = {"acts": 2, "scenes": 8} if RUNS else {"acts": 2, "scenes": 4}
# No drift check comes in time to make up for a change that the operator has overlooked.
TIMERS = {"drift_interval": 600.0, "consistency_window": 1.0, "github_timeout": 2.0}


def finish(run):
    try:
        run.play([Settle()])
        settling.check_another_pass_writes_nothing(run)
    finally:
        judge.check(run)


@pytest.mark.timeout(900)
@each_batch
def test_github_ends_as_precedence_says_and_loses_only_what_was_to_be_removed(
    first, private_stage, github_simulator, tmp_path
):
    scripts = scripts_of(first, Script, functools.partial(draw_script, SEED, **SIZE))
    with Fleet.checked(private_stage, github_simulator) as fleet:
        start = functools.partial(fleet.start, MANY_WORKERS, timers=TIMERS, wait=False)
        runs = play(start, (Run(fleet, each) for each in scripts), finish, tmp_path)

        tally = sum(map(_tally, runs), Counter())
    print(f"\nAt stake: {dict(tally)}")
    assert tally["removals"] or REPLAY


def _tally(run):
    writes = judge.writes(run)
    return Counter(
        runs=1,
        writes=len(writes),
        removals=sum(each.verb == "DELETE" for each in writes),
        required_removals=run.revocations,
    )
