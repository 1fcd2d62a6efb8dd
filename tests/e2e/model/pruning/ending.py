"""Ends a pruning script: approves all that is held, until nothing undeclared is left."""

import time

from tests.e2e.model.fleet import patiently
from tests.e2e.model.pruning import catalogue
from tests.e2e.model.pruning.judge import Judge
from tests.e2e.model.run import stamped

# Seconds between the first two requests for a reconcile, which stand in for drift checks.
ASK_AFTER = 4.0


def finish(run):
    run.diary += stamped("faults stop")
    run.answerinpart(None)
    run.world.github.close()
    run.world.github.configure(read_lag=0)
    for each in run.history.living():
        for parent in catalogue.parents(each.thing):
            run.declare(parent)
    try:
        patiently(_Chaser(run))
    finally:
        run.notice()
        Judge(run).check()


class _Chaser:
    """Fails while GitHub has something that should have gone, or lacks something declared."""

    def __init__(self, run):
        self._run, self._approved = run, set()
        self._rounds, self._next_round = 0, 0.0

    def __call__(self):
        run = self._run
        state = run.notice()
        left = [it for it in run.cast if run.exists(it, state) and _must_go(run, it)]
        lacking = [it for it in run.cast if not run.exists(it, state) and _must_be(run, it, state)]
        if left and (hold := run.approver.look()):
            self._approve(hold)
        elif time.monotonic() > self._next_round:
            self._ask(left, lacking)
        assert not left, f"undeclared, and never removed: {left}"
        assert not lacking, f"declared, and not in GitHub: {lacking}"

    def _approve(self, hold):
        if hold.digest not in self._approved:
            self._approved.add(hold.digest)
            self._run.diary += stamped(f"approve {hold.digest}")
            self._run.approver.decide(hold, approve=True)

    def _ask(self, left, lacking):
        """Ever less often, so that an operator which is behind is not swamped."""
        run, self._rounds = self._run, self._rounds + 1
        self._next_round = time.monotonic() + ASK_AFTER * self._rounds
        # At first, it is for the operator to think of a grant that has to come back.
        helped = lacking if not left else run.cast if self._rounds > 2 else ()
        for thing in {*(catalogue.place(it)[0] for it in left), *helped}:
            for each in run.history.living(thing):
                run.world.request_pass(each.manifest)


def _must_go(run, thing):
    watcher, collection = catalogue.place(thing)
    declared = (it.thing for it in run.history.living())
    if any(thing in (it, *catalogue.supports(it)) for it in declared):
        return False
    return run.history.living(watcher) and run.modes(watcher)[collection] == "Remove"


def _must_be(run, thing, state):
    active = any(it.active for it in run.history.living(thing))
    return active and all(run.exists(it, state) for it in catalogue.supports(thing))
