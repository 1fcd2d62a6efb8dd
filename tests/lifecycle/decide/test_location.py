"""Where an object's spec points, where its status says it is, and when the two differ."""

import pytest

from controller.api.base import Named, ScopeRef
from controller.api.reasons import Reason
from controller.lifecycle.decide.location import (
    Location,
    has_moved,
    parent_chain,
    recorded_location,
    without_identity,
)
from controller.lifecycle.problems import Problem, Waiting
from tests.lifecycle.objects import (
    cache_of,
    environment,
    grant,
    membership,
    not_ready,
    observing,
    provider,
    repository,
    team,
    variable,
    with_status,
)

API, CREW, PRODUCTION = repository("api", 1), team("crew", 2), environment("production", 3)
IN_API = ScopeRef(Named(1, "api"))
ELSEWHERE = provider(organization="other")


def location(obj, *others):
    return parent_chain(cache_of(*others), obj).location()


SCOPES = {
    "the organisation": (API, [], ScopeRef()),
    "a repository": (PRODUCTION, [API], IN_API),
    "a team": (membership(CREW), [CREW], ScopeRef(team=Named(2, "crew"))),
    "an environment": (
        variable(PRODUCTION),
        [API, PRODUCTION],
        IN_API._replace(environment=Named(3, "production")),
    ),
    "a parent that was renamed in GitHub": (
        PRODUCTION,
        [with_status(API, name="web")],
        ScopeRef(Named(1, "web")),
    ),
    "a parent that is not Ready": (PRODUCTION, [not_ready(API, Reason.RATE_LIMITED)], IN_API),
}


@pytest.mark.parametrize(("obj", "others", "expected"), SCOPES.values(), ids=SCOPES)
def test_a_scope_is_what_the_parents_record(obj, others, expected):
    assert location(obj, *others).scope_ref == expected


# The cluster, and whether the wait is too brief to show in status.
WAITS = {
    "a parent before its first reconcile": ([repository(), environment()], True),
    "a parent that has failed": ([not_ready(repository(), Reason.NAME_TAKEN), PRODUCTION], False),
    "a parent in a repository that has been replaced": ([repository("api", 9), PRODUCTION], False),
    "parents in the provider's former organisation": ([ELSEWHERE, API, PRODUCTION], False),
}


@pytest.mark.parametrize(("others", "quiet"), WAITS.values(), ids=WAITS)
def test_a_child_waits_for(others, quiet):
    with pytest.raises(Waiting) as raised:
        location(variable(PRODUCTION), *others)
    assert (raised.value.reason, raised.value.quiet) == (Reason.DEPENDENCY_UNAVAILABLE, quiet)


# What status records, and then whether that is the repository api, and whether it has moved.
RECORDS = {
    "the same ID": ({}, True, False),
    "the same ID by another name": ({"repository": "web"}, True, False),
    "another ID by the same name": ({"repository_id": 9}, False, True),
    "no ID, and the same name": ({"repository_id": 0, "repository": "API"}, True, False),
    "no ID, and another name": ({"repository_id": 0, "repository": "web"}, False, False),
    "the organisation itself": ({"repository_id": 0, "repository": ""}, False, True),
    "the organisation in other letters": ({"organization": "ACME"}, True, False),
    "another organisation": ({"organization": "other"}, False, True),
    "another host": ({"api_url": "http://127.0.0.1:1"}, False, True),
    "no host": ({"api_url": ""}, True, False),
}


@pytest.mark.parametrize(("fields", "matches", "moved"), RECORDS.values(), ids=RECORDS)
def test_a_record_against_the_place_that_the_spec_points_to(fields, matches, moved):
    status, here = with_status(PRODUCTION, **fields).status, Location(provider(), IN_API)
    assert (here.matches(status), has_moved(status, here)) == (matches, moved)


RECORDED = {
    "the parent has gone": (PRODUCTION, []),
    "the parent stands for another repository": (PRODUCTION, [repository("api", 9)]),
    "only the parent knows the ID": (with_status(PRODUCTION, repository_id=0), [API]),
}


@pytest.mark.parametrize(("obj", "others"), RECORDED.values(), ids=RECORDED)
def test_the_recorded_location_is_found_when(obj, others):
    assert recorded_location(cache_of(*others), obj) == Location(provider(), IN_API)


def test_a_record_is_never_applied_to_another_organisation():
    with pytest.raises(Problem) as raised:
        recorded_location(cache_of(ELSEWHERE), PRODUCTION)
    assert raised.value.reason == Reason.PROVIDER_CHANGED


def test_a_parent_is_missing_once_an_observer_has_found_nothing():
    def missing(parent):
        return parent_chain(cache_of(parent), PRODUCTION).missing

    assert missing(not_ready(repository(), Reason.DRIFT_DETECTED)).key.name == "api"
    assert missing(not_ready(API, Reason.DRIFT_DETECTED)) is None
    assert missing(repository()) is None


@pytest.mark.parametrize(("current", "team_id"), [(provider(), 2), (ELSEWHERE, 0)])
def test_giving_up_a_resource_keeps_whom_a_name_stood_for_in_that_organisation(current, team_id):
    before = observing(grant("crew", 2)).status
    after = without_identity(before, current)
    assert (after.has_identity, after.scope_ref, after.team_id) == (False, ScopeRef(), team_id)
    assert (after.observing, after.conditions) == (True, before.conditions)
    assert after.organization == current.spec.organization
