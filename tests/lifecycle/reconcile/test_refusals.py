"""Which changes are still sent after GitHub has refused or ignored one."""

from dataclasses import replace

import pytest

from controller.github.errors import NotFound, Refused
from controller.github.messages import Request
from controller.lifecycle.change import Change, Verb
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
