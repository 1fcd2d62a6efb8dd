"""Whether a deletion policy is applied, waits, or leaves GitHub as it is."""

import pytest
from msgspec.structs import replace

from controller.api.base import Named, ScopeRef, Unreadable
from controller.api.reasons import Reason
from controller.lifecycle.decide.deletion import HANDED_OVER, Delete, Leave, Wait, deletion
from controller.lifecycle.decide.location import Location
from controller.lifecycle.decide.removals import as_former, former
from controller.lifecycle.problems import Problem
from tests.lifecycle.objects import (
    cache_of,
    deleting,
    edited,
    environment,
    kind_of,
    not_ready,
    observing,
    older,
    provider,
    repository,
    variable,
    with_status,
)

DOOMED = repository("api", 1, deletionPolicy="Delete")
UNMADE = repository(deletionPolicy="Delete")
PAUSED, HEIR = edited(DOOMED, suspended=True), repository(meta="heir")


def decided(obj, *others):
    return deletion(cache_of(deleting(obj), *others), kind_of(obj), deleting(obj))


def unreadable(policy):
    return replace(DOOMED, spec=Unreadable(error="spec.name: wrong", deletion_policy=policy))


# The object, the rest of the cluster, the decision, and the reason of its Event.
DECISIONS = {
    "a recorded resource": (DOOMED, [], Delete, ""),
    "a create that may have happened": (with_status(UNMADE, pending_create="api"), [], Delete, ""),
    "nothing recorded": (UNMADE, [], Leave, ""),
    "the default policy": (repository("api", 1), [], Leave, ""),
    "Orphan, though suspended": (repository("api", 1, suspended=True), [], Leave, ""),
    "Orphan, though unreadable": (unreadable("Orphan"), [], Leave, ""),
    "only ever observed": (observing(DOOMED), [], Leave, ""),
    "just told to observe": (edited(DOOMED, management_policy="Observe"), [], Leave, ""),
    "a provider that observes": (PAUSED, [provider(managementPolicy="Observe")], Leave, ""),
    "no longer admitted": (PAUSED, [provider(access=[])], Leave, Reason.ACCESS_DENIED),
    "suspended": (PAUSED, [], Wait, ""),
    "suspended, with an heir": (PAUSED, [HEIR], Wait, ""),
    "a suspended provider": (DOOMED, [provider(suspended=True)], Wait, ""),
    "an heir": (DOOMED, [HEIR], Leave, HANDED_OVER),
    "an heir that is going too": (DOOMED, [deleting(HEIR)], Delete, ""),
    "an older owner that is going too": (
        DOOMED,
        [deleting(older(repository("api", 1, meta="owner")))],
        Leave,
        HANDED_OVER,
    ),
}


@pytest.mark.parametrize(("obj", "others", "expected", "event"), DECISIONS.values(), ids=DECISIONS)
def test_decisions(obj, others, expected, event):
    decision = decided(obj, *others)
    assert (type(decision), getattr(decision, "event", "")) == (expected, event)


@pytest.mark.parametrize("parents", [[], [repository("api", 9)]], ids=["gone", "replaced"])
def test_a_child_is_deleted_where_it_was_made_whatever_became_of_its_parent(parents):
    decision = decided(environment("production", 3, deletionPolicy="Delete"), *parents)
    assert decision.location == Location(provider(), ScopeRef(Named(1, "api")))


OBSTACLES = {
    "an unreadable spec": (unreadable("Delete"), [], Reason.INVALID_DESIRED_STATE),
    "another organisation": (DOOMED, [provider(organization="other")], Reason.PROVIDER_CHANGED),
    "a missing provider": (
        with_status(edited(DOOMED, provider_config_ref="gone"), provider_config_ref="gone"),
        [],
        Reason.DEPENDENCY_UNAVAILABLE,
    ),
}


@pytest.mark.parametrize(("obj", "others", "reason"), OBSTACLES.values(), ids=OBSTACLES)
def test_a_policy_that_cannot_be_applied_holds_the_object(obj, others, reason):
    with pytest.raises(Problem) as raised:
        decided(obj, *others)
    assert raised.value.reason == reason


def test_an_heir_to_the_present_target_does_not_take_over_an_earlier_one():
    api, production = repository("api", 1), environment("production", 2)
    earlier = former(variable(api, recorded=True).status)
    moved = variable(production, recorded=True, deletionPolicy="Revoke")
    heir = not_ready(variable(production, "heir"), Reason.OWNERSHIP_CONFLICT)
    others = api, production, with_status(heir, owned_by="default/region")

    assert decided(moved, *others).event == HANDED_OVER
    assert isinstance(decided(as_former(moved, earlier), *others), Delete)
