"""What becomes of a finding under `Remove`, given what was stored of it."""

import pytest

from controller.api.removals import Decision, Ledger
from controller.api.undeclared import Pruning, Stage
from controller.kinds.team.model import TeamRules
from controller.lifecycle.decide.limits import Fate
from controller.lifecycle.inventory import Spared, Thing
from controller.lifecycle.undeclared import entries
from controller.lifecycle.undeclared.survey import Finding

ANN = Finding(Thing(name="ann", id=1))
KEPT = Finding(ANN.thing, Spared("for now"))
RENAMED, NAMESAKE = Finding(Thing(name="ann-2", id=1)), Finding(Thing(name="Ann", id=2))


def stored(stage, number=1, **fields):
    return Pruning(collection="members", name="ann", id=number, stage=stage, ticket=7, **fields)


HELD = stored(Stage.HELD)
# What is stored, what is found, whether it is armed, and the stage, ticket and need of approval.
MERGES = {
    "new, and armed": (None, ANN, True, (Stage.PENDING, 0, False)),
    "new, on switching on": (None, ANN, False, (Stage.PENDING, 0, True)),
    "a hold outlasts a rename": (HELD, RENAMED, True, (Stage.HELD, 7, False)),
    "and an invitation's acceptance": (stored(Stage.HELD, 0), ANN, True, (Stage.HELD, 7, False)),
    "a namesake is another": (HELD, NAMESAKE, True, (Stage.PENDING, 0, False)),
    "being kept is no way round a hold": (HELD, KEPT, True, (Stage.KEPT, 0, True)),
    "nor is no longer being kept": (
        stored(Stage.KEPT, needs_approval=True),
        ANN,
        True,
        (Stage.PENDING, 0, True),
    ),
    "cancelled stays so": (stored(Stage.CANCELLED), ANN, True, (Stage.CANCELLED, 7, False)),
    "refused stays so": (stored(Stage.REFUSED), ANN, True, (Stage.REFUSED, 7, False)),
    "gone by other hands": (HELD, None, True, None),
    "gone once released counts": (stored(Stage.RELEASED), None, True, (Stage.REMOVED, 7, False)),
}


def outcome(before, finding, **options):
    given = ([each] if each else [] for each in (before, finding))
    found = [entry for entry, _ in entries.merged("members", *given, **options)]
    return [(each.stage, each.ticket, each.needs_approval) for each in found]


@pytest.mark.parametrize(("before", "finding", "armed", "expected"), MERGES.values(), ids=MERGES)
def test_merging_a_list_into_the_entries(before, finding, armed, expected):
    assert outcome(before, finding, armed=armed) == ([expected] if expected else [])


@pytest.mark.parametrize("stage", [Stage.CANCELLED, Stage.REFUSED])
def test_asking_again_takes_a_fresh_approval(stage):
    assert outcome(stored(stage), ANN, armed=True, asked_again=True) == [(Stage.PENDING, 0, True)]


@pytest.mark.parametrize(
    ("stage", "fate", "expected"),
    [
        (Stage.PENDING, Fate.HELD, Stage.HELD),
        (Stage.RELEASED, Fate.HELD, Stage.HELD),
        (Stage.HELD, Fate.APPROVED, Stage.PENDING),
        (Stage.HELD, Fate.CANCELLED, Stage.CANCELLED),
        (Stage.REMOVED, Fate.CANCELLED, Stage.REMOVED),
        (Stage.KEPT, Fate.HELD, Stage.KEPT),
    ],
)
def test_the_ledger_moves_only_what_still_waits(stage, fate, expected):
    assert entries.staged(stored(stage), fate).stage == expected


def test_what_an_object_declared_until_it_was_denied_needs_approval():
    assert outcome(None, ANN, armed=True, was_declared=bool) == [(Stage.PENDING, 0, True)]


@pytest.mark.parametrize(
    ("before", "after", "same"),
    [("ab", "ba", True), ("", "a", True), ("a", "", False), ("ab", "ac", False)],
)
def test_a_list_in_which_an_excepted_name_may_have_gone_is_doubted(before, after, same):
    held = entries.armed_with("rules", set(before))

    assert entries.is_armed(held, "rules")
    assert not entries.is_armed(held, "other")
    assert entries.has_same_exceptions(held, set(after)) is same


def test_only_the_same_exceptions_and_no_new_cancellation_keep_a_collection_armed():
    def arming(*globs, **ledger):
        rules = TeamRules(members="Remove", exceptions={"members": globs})
        return entries.arming(rules, "members", Ledger(**ledger))

    assert arming("a", "b") == arming("b", "a")
    assert len({arming("a", "b"), arming("a"), arming("a", cancelled_through=5)}) == 3
    under_way = (Decision(through=5, approved=False),)
    assert arming("a", cancelled_through=5, decisions=under_way) == ""
