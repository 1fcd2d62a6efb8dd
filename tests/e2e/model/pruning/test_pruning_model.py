"""Pruning under faults, partial answers, restarts, restores, and objects that arrive late.

    pytest tests/e2e/model/pruning                              8 short scripts
    MODEL_RUNS=500 MODEL_SEED=7 pytest tests/e2e/model/pruning  the long profile
    MODEL_REPLAY=script.json pytest tests/e2e/model/pruning     a failed script, ten times

With `-s`, each batch says how much was at stake in it.
"""

from collections import Counter
from typing import get_args

import msgspec
import pytest

from controller.kinds import KINDS
from tests.e2e.faults.proxy import KubeProxy
from tests.e2e.model.batch import RUNS, SEED, each_batch, play, scripts_of
from tests.e2e.model.fleet import MANY_WORKERS, Fleet
from tests.e2e.model.pruning import catalogue
from tests.e2e.model.pruning.ending import finish
from tests.e2e.model.pruning.judge import Judge
from tests.e2e.model.pruning.run import Run
from tests.e2e.model.pruning.scripts import Script, draw_script
from tests.e2e.model.scripts import ROUND

SIZE = {"acts": 2, "scenes": 2} if RUNS else {"acts": 2, "scenes": 1}
TIMERS = {"drift_interval": 45.0, "consistency_window": 1.0, "github_timeout": 2.0}
# In the first act, an object can reach the operator after a removal's delay has passed.
WATCH_LAG = 1.0


def draw(number):
    return draw_script(SEED, number, **SIZE)


@pytest.mark.timeout(900)
@each_batch
def test_all_that_is_undeclared_goes_and_nothing_that_is_declared_or_forked(
    first, private_stage, github_simulator, tmp_path
):
    scripts = scripts_of(first, Script, draw)
    with (
        KubeProxy.running(private_stage.cluster) as proxy,
        Fleet.checked(private_stage, github_simulator) as fleet,
    ):
        proxy.watch_lag = WATCH_LAG

        def start():
            lagging = not private_stage.operators
            kubeconfig = proxy.kubeconfig() if lagging else None
            return fleet.start(MANY_WORKERS, timers=TIMERS, wait=False, kubeconfig=kubeconfig)

        runs = play(start, (Run(fleet, each) for each in scripts), finish, tmp_path)

        tally = sum(map(_tally, runs), Counter())
    print(f"\nAt stake: {dict(tally)}")
    assert tally["removals"]


def _tally(run):
    judge = Judge(run)
    return Counter(
        runs=1,
        objects=len(run.history.declarations),
        removals=len(judge.removals),
        unapproved=len(judge.unapproved()),
        forks=run.forks,
        forks_rightly_lost=len(run.history.losses),
    )


def test_one_round_of_scripts_has_every_collection_that_can_be_pruned():
    kinds = {kind.model.kind: kind for kind in KINDS}
    offered = {
        (name, collection)
        for name, kind in kinds.items()
        for field in msgspec.structs.fields(kind.model.spec)
        if field.name == "undeclared"
        for rules in get_args(get_args(field.type)[0])[:1]
        for collection in rules.__struct_encode_fields__[1:]
    }

    cast = {catalogue.THINGS[it] for number in range(ROUND) for it in draw(number).cast}

    played = {(watcher.kind, collection) for watcher, collection in map(catalogue.place, cast)}
    assert played == offered - {("GitHubOrganization", "repositories")}
