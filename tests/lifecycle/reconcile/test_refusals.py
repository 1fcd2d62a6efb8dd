"""Which changes are still sent after GitHub has refused or ignored one."""

from dataclasses import replace

import pytest

from controller.github.errors import NotFound, Refused
from controller.github.messages import Request
from controller.lifecycle.change import Change, Difference, Verb
from controller.lifecycle.problems import RetryThenStall, invalid
from controller.lifecycle.reconcile.object_state import SENDS_BEFORE_GIVING_UP, ObjectState


def change(subject, **traits):
    return Change(Verb.UPDATE, subject, Request("PATCH", "/"), **traits)


VISIBILITY = change("visibility", independent=True, reobserve_after=True)
TOPICS, ARCHIVE = change("topics", independent=True), change("archive", freezes=True)
ALL = [VISIBILITY, TOPICS, ARCHIVE]


def due(state, changes):
    state.note_outstanding(changes)
    return state.triage(changes, 100, 1).due


def test_a_refused_change_waits_until_its_refusal_has_been_reported():
    state = ObjectState()
    state.set_aside(VISIBILITY, Refused("policy"))

    assert due(state, ALL) == [TOPICS]
    assert due(state, [VISIBILITY, ARCHIVE]) == []
    assert str(state.take_refusal()) == "policy"
    assert due(state, [VISIBILITY]) == [VISIBILITY]


def test_a_refusal_is_forgotten_once_its_change_is_not_needed():
    state = ObjectState()
    state.set_aside(VISIBILITY, Refused("policy"))

    assert due(state, [ARCHIVE]) == [ARCHIVE]
    assert state.take_refusal() is None


def test_an_ignored_change_holds_back_only_archiving():
    state = ObjectState()
    for _ in range(SENDS_BEFORE_GIVING_UP):
        state.note_sent(VISIBILITY, 0)

    assert due(state, ALL) == [TOPICS]


@pytest.mark.parametrize(
    ("refused", "refusal"),
    [(VISIBILITY, NotFound("gone")), (replace(VISIBILITY, independent=False), Refused("no"))],
)
def test_any_other_refusal_ends_the_reconcile(refused, refusal):
    with pytest.raises(type(refusal)):
        ObjectState().set_aside(refused, refusal)


def test_a_foreseen_change_is_never_sent_and_holds_back_archiving():
    assert due(ObjectState(), [TOPICS, change("domain", foreseen=True), ARCHIVE]) == [TOPICS]


def test_the_report_names_each_field_and_what_else_is_wrong():
    state = ObjectState()
    for field, answer in (("a", "no"), ("b", "never"), ("c", "no")):
        edit = replace(TOPICS, differences=(Difference(field, 1, 2),))
        state.set_aside(edit, Refused(answer))

    assert str(state.take_refusal(invalid("d is wrong"))) == "a, c: no; b: never; d is wrong"


def test_a_change_that_may_be_early_lets_the_others_go_and_is_then_retried():
    state, branch = ObjectState(), change("branch", independent=True, may_be_early=True)
    state.set_aside(branch, Refused("no such branch"))

    assert due(state, [branch, TOPICS]) == [TOPICS]
    assert type(state.take_refusal()) is RetryThenStall
