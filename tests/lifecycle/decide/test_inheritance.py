"""Whose word on an ID counts, and for how long one that has gone is remembered."""

import pytest
from msgspec.structs import replace

from controller.api.identity import Identity
from controller.kinds import KINDS
from controller.lifecycle.decide.claimants import possible_heir
from controller.lifecycle.decide.inheritance import Inheritance
from controller.lifecycle.decide.location import parent_chain, recorded_location
from controller.lifecycle.identity import meant_id, name_edited, stale_logins, with_stale_name
from controller.lifecycle.problems import Stalled
from controller.lifecycle.reconcile.departures import REMEMBERED_FOR, Departures
from tests.lifecycle.objects import (
    cache_of,
    deleting,
    edited,
    kind_of,
    member,
    membership,
    provider,
    remove,
    repository,
    team,
    with_metadata,
    with_status,
)

CREW = team("crew", 3)
TENANT_TEAM = with_metadata(CREW, namespace="tenant")
TENANCY = provider(
    access=[
        {"namespaces": ["default"]},
        {"namespaces": ["tenant"], "kinds": ["GitHubTeam", "GitHubTeamMembership"]},
        {"namespaces": ["tenant"], "kinds": ["GitHubRepository"], "repositories": ["shop-*"]},
    ]
)


def inheritance(obj, cache, departed=None):
    [kind] = (each for each in KINDS if each.model.kind == kind_of(obj))
    return Inheritance(kind.model, kind.logins, cache, departed or cache_of())


def tenants(obj):
    return with_metadata(obj, namespace="tenant")


def second(obj):
    return with_metadata(obj, name="second")


def attested(obj, *others):
    cache = cache_of(TENANCY, CREW, TENANT_TEAM, obj, *others)
    return inheritance(obj, cache).informed(obj, parent_chain(cache, obj)).external_id


FROM_PIN = Identity(stale_names={"user ann": "eve"}, from_pin=True)
WITNESSES = {
    "a member's record": (membership(CREW), [member("ann", 5)], 5),
    "a member's pin": (tenants(membership(CREW)), [member("ann", userID=5)], 5),
    "a neighbour's record": (member(), [membership(CREW, "ann", 5)], 5),
    "the member before others": (
        membership(CREW),
        [member("ann", 5), second(membership(CREW, "ann", 6))],
        5,
    ),
    "a corrected pin, before anything is granted": (
        with_status(membership(CREW), user_id=6, username="ann"),
        [member("ann", userID=5)],
        5,
    ),
    "but not over what a predecessor had": (
        with_status(membership(CREW), user_id=6, username="ann"),
        [member("ann", userID=5), second(membership(CREW, "ann", 6))],
        6,
    ),
    "not a tenant, for a member": (member(), [tenants(membership(CREW, "ann", 6))], 0),
    "not a member that is denied": (membership(CREW), [tenants(member("ann", userID=6))], 0),
    "not the pin of a lesser kind": (member(), [membership(CREW, userID=6)], 0),
    "nor once that pin is dropped": (
        member(),
        [with_status(membership(CREW, "ann", 6), username="eve", identity=FROM_PIN)],
        0,
    ),
    "not another organisation": (
        membership(CREW),
        [with_status(member("ann", 6), organization="other")],
        0,
    ),
    "not an edit that is unchecked": (
        membership(CREW),
        [edited(member("bob", 6), username="ann")],
        0,
    ),
}


@pytest.mark.parametrize(("obj", "others", "number"), WITNESSES.values(), ids=WITNESSES)
def test_whose_word_on_a_login_counts(obj, others, number):
    assert attested(obj, *others) == number


def test_witnesses_that_disagree_let_nobody_in():
    with pytest.raises(Stalled, match="IDs 5, 6"):
        attested(member(), membership(CREW, "ann", 5), second(membership(CREW, "ann", 6)))


HEIRS = {
    "the same name": (repository(meta="new"), repository("api", 7), 7),
    "with a misspelt provider": (
        repository(meta="new", providerConfigRef="defualt"),
        deleting(repository("api", 7)),
        7,
    ),
    "not with a pin of its own": (repository(meta="new", repositoryID=8), repository("api", 7), 8),
    "not a tenant": (tenants(repository()), repository("api", 7), 0),
    "not through an edit into the tenant's names": (
        tenants(repository("shop-a")),
        edited(tenants(repository("api", 7)), name="shop-a"),
        0,
    ),
    "not through an edit of a login": (member("bob"), edited(member("ann", 5), username="bob"), 0),
}


@pytest.mark.parametrize(("heir", "old", "number"), HEIRS.values(), ids=HEIRS)
def test_who_inherits(heir, old, number):
    status = inheritance(heir, cache_of(TENANCY, heir, old)).inherited(heir)

    assert meant_id(replace(heir, status=status)) == number


@pytest.mark.parametrize(
    ("old", "heir", "later", "number"),
    [
        (repository("api", 7), repository(meta="new"), REMEMBERED_FOR - 1, 7),
        (repository("api", 7), repository(meta="new"), REMEMBERED_FOR, 0),
        (repository("api", 7), repository(), 0, 0),
        (member("ann", 5), member(), 0, 5),
    ],
    ids=["in time", "too late", "applied again to adopt a namesake", "a login applied again"],
)
def test_what_is_left_of_an_object_that_has_gone(old, heir, later, number):
    cache, moments = cache_of(old), [0]
    departures = Departures(cache, lambda: moments[-1])
    remove(cache, old)
    moments.append(later)

    status = inheritance(heir, cache, departures.recent()).inherited(heir)

    assert meant_id(replace(heir, status=status)) == number


@pytest.mark.parametrize(
    ("other", "holds"),
    [
        (repository("web", repositoryID=7), True),
        (repository("api", repositoryID=8, meta="new"), False),
        (tenants(repository("shop-a", repositoryID=7)), False),
    ],
    ids=["the same pin", "the same name and another pin", "a tenant's pin"],
)
def test_a_pin_says_whether_a_stranded_object_holds_a_removal(other, holds):
    old = deleting(repository("api", 7))
    cache = cache_of(TENANCY, old, edited(other, provider_config_ref="missing"))

    assert bool(possible_heir(cache, kind_of(old), old, recorded_location(cache, old))) is holds


def test_a_stale_login_that_an_older_operator_recorded_is_no_edit():
    old = member("ann", 5)
    old = with_status(old, username="ann-new", applied_spec=old.spec.fingerprint())

    upgraded = replace(old, status=with_stale_name(old))

    assert stale_logins(upgraded.status) == {"ann": "ann-new"}
    assert not name_edited(edited(upgraded, role="admin"))
    assert name_edited(edited(upgraded, username="bob"))
