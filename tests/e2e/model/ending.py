"""Ends a script: clears away all that could rightly hold the operator up, and checks the result."""

import json
from functools import partial

from tests.e2e.model import judge, things
from tests.e2e.model.fleet import patiently
from tests.e2e.model.lives import is_ready
from tests.e2e.model.person import MOVED
from tests.e2e.model.run import UNMANAGED
from tests.e2e.model.scripts import DECLARABLE, NEIGHBOURS, OTHER_TARGETS
from tests.support.invariants import condition


def finish(run):
    run.stop_faults()
    _empty_what_is_being_deleted(run)
    _await_removals(run)
    _await_declared_state(run)
    _check_another_pass_writes_nothing(run)
    _check_the_rest_is_untouched(run)
    _check_the_writes(run)


def _empty_what_is_being_deleted(run):
    """What lives in a team or an environment holds its deletion."""
    for life in run.lives.living():
        holder = life.thing.within[-1] if life.thing.within else things.REPOSITORY
        held = any(it.may_remove for it in run.lives.leaving(holder))
        if held and holder != things.REPOSITORY and not run.lives.living(holder):
            run.delete(life.thing)


def _await_removals(run):
    def stuck():
        run.lives.notice_gone()
        run.supply_parents()
        if shown := run.script.limits and run.approver.look():
            run.approver.decide(shown, approve=True)
        return [(it.thing, run.world.kube.find(it.obj.manifest)) for it in run.lives.leaving()]

    def check():
        try:
            left = stuck()
        except AssertionError as fault:
            return fault  # Waiting longer would only hide it.
        assert not left, f"a removal is stuck: {[(it, obj and condition(obj)) for it, obj in left]}"
        return None

    if fault := patiently(check):
        raise fault


def _await_declared_state(run):
    patiently(partial(_check_github_is_as_declared, run))
    for life in run.lives.living():
        patiently(partial(_check_ready, run, life))
    _check_github_is_as_declared(run)


def _check_github_is_as_declared(run):
    world, state = run.world, run.person.state(as_declared=False)
    assert MOVED not in json.dumps(state), "a rename was not set back"
    for life in run.lives.living():
        thing = life.thing
        actual, declared = thing.value(world, state), thing.declared(world, life.obj.value)
        assert actual == declared, f"{thing} is {actual!r}, not {declared!r}"


def _check_ready(run, life):
    stored = run.world.kube.get(life.obj.manifest)
    assert is_ready(stored), f"{life.thing} is not Ready: {stored.get('status')}"


def _check_another_pass_writes_nothing(run):
    """GitHub never shows a secret, so one whose answer was lost may be due once more."""
    writes = _writes_of_a_pass(run)
    if writes and all("/secrets/" in write or "/hooks/" in write for write in writes):
        writes = _writes_of_a_pass(run)
    assert not writes, f"a pass over settled objects wrote {writes}"


def _writes_of_a_pass(run):
    traffic, manifests = run.world.github_traffic(), [it.obj.manifest for it in run.lives.living()]
    for manifest, token in [(each, run.world.request_pass(each)) for each in manifests]:
        patiently(partial(_check_handled, run, manifest, token))
    _await_declared_state(run)
    return traffic.writes()


def _check_handled(run, manifest, token):
    status = run.world.kube.get(manifest)["status"]
    assert status.get("lastHandledReconcileAt") == token, f"no pass was made: {status}"


def _check_the_rest_is_untouched(run):
    state = run.person.state()
    for thing in (*DECLARABLE.values(), *OTHER_TARGETS.values(), *NEIGHBOURS.values()):
        run.lives.check_untouched(thing, state)
    api = things.REPOSITORY.entry(run.world, state)
    if api and api["id"] == run.unmanaged_on:
        assert UNMANAGED.items() <= api.items(), "a setting that no spec mentions has changed"


def _check_the_writes(run):
    removals = judge.removals_among(run.world, run.person.operator_writes(), run.lives.all)
    judge.check_nothing_declared_is_destroyed(removals, run.lives.all)
    if limits := run.script.limits:
        judge.check_limits(removals, limits, run.approver.approvals, run.ledger_lost_at)
