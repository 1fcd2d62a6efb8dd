"""What stops an object before GitHub is asked anything, and in which order."""

import pytest

from controller.api.reasons import Reason
from controller.lifecycle.decide.admission import admit
from controller.lifecycle.problems import Suspended
from tests.lifecycle.objects import (
    build,
    cache_of,
    environment,
    kind_of,
    provider,
    repository,
    variable,
)

API = repository("api", 1)
UNREADABLE = build("GitHubRepository", "api", {"name": 5, "suspended": True})
PAUSED, CLOSED = provider(suspended=True), provider(access=[])
MOVED = provider(organization="other")
HOOK = {"namespace": "default", "name": "hook", "key": "secret"}

INVALID, SUSPENDED = Reason.INVALID_DESIRED_STATE, Reason.RECONCILIATION_SUSPENDED
MISSING, DENIED = Reason.DEPENDENCY_UNAVAILABLE, Reason.ACCESS_DENIED


def drawing_on(name, key, meta="region"):
    return variable(API, meta, valueFrom={"secretKeyRef": {"name": name, "key": key}})


# The object, the rest of the cluster, and the reason for the refusal.
REFUSALS = {
    "a valid object": (API, [], None),
    "a child whose parent is not in GitHub yet": (environment(), [repository()], None),
    "an unreadable spec, even if suspended": (UNREADABLE, [], INVALID),
    "a mistake in the spec": (environment(" ", meta="blank"), [API], INVALID),
    "a mistake, before a missing parent": (environment(" ", meta="blank"), [], INVALID),
    "suspension, before a mistake": (environment(" ", meta="a", suspended=True), [], SUSPENDED),
    "a missing parent": (environment(), [], MISSING),
    "an unreadable parent": (environment(), [UNREADABLE], MISSING),
    "a missing provider": (repository(providerConfigRef="other"), [], MISSING),
    "a suspended parent is no obstacle": (environment(), [repository(suspended=True)], None),
    "a suspended provider": (environment(), [API, PAUSED], SUSPENDED),
    "suspension, before access rules": (API, [provider(suspended=True, access=[])], SUSPENDED),
    "no access rule": (API, [CLOSED], DENIED),
    "a provider made again for another organisation": (API, [MOVED], Reason.PROVIDER_CHANGED),
    "that, with nothing recorded": (repository(), [MOVED], None),
    "a provider's token as a value": (drawing_on("credential", "token"), [API], INVALID),
    "another key of that Secret": (drawing_on("credential", "other"), [API], None),
    "another provider's webhook secret as a value": (
        drawing_on("hook", "secret"),
        [API, provider("other", webhookSecretRef=HOOK)],
        INVALID,
    ),
    "a Secret of the same name elsewhere": (
        drawing_on("credential", "token", "team/region"),
        [repository(meta="team/api")],
        None,
    ),
}


def admission(obj, *others, **options):
    return admit(cache_of(*others, obj), kind_of(obj), obj, **options)


@pytest.mark.parametrize(("obj", "others", "reason"), REFUSALS.values(), ids=REFUSALS)
def test_refusals(obj, others, reason):
    refusal = admission(obj, *others).refusal
    assert (refusal and refusal.reason) == reason


def test_the_provider_is_known_even_when_it_refuses():
    refused = admission(API, PAUSED)
    assert refused.chain.provider == PAUSED
    with pytest.raises(Suspended):
        refused.granted()


def test_a_plan_passes_over_suspension_and_nothing_else():
    obj = repository(suspended=True)
    assert admission(obj, PAUSED, even_if_suspended=True).granted().provider == PAUSED
    assert admission(obj, CLOSED, even_if_suspended=True).refusal.reason == DENIED
