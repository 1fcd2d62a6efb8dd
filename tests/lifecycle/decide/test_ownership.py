"""Which of two objects owns a resource, and which takes over when the owner goes."""

import pytest

from controller.api.reasons import Reason
from controller.lifecycle.decide.location import parent_chain
from controller.lifecycle.decide.ownership import Conflict, Ownership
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
    with_status,
)

NEW, OWNER = repository(meta="mine"), repository("api", 1, meta="mine")
OBSERVE = {"managementPolicy": "Observe"}
ONLY_DEFAULT = provider(access=[{"namespaces": ["default"]}])


def rival(number=0, name="api", meta="rival", **spec):
    return repository(name, number, meta=meta, **spec)


def asked(question, obj, others, *arguments):
    cache = cache_of(obj, *others)
    location = parent_chain(cache, obj).location()
    return question(Ownership(cache, kind_of(obj)), obj, location, *arguments)


def loses(question, obj, others, *arguments):
    try:
        asked(question, obj, others, *arguments)
    except Conflict as conflict:
        owner = conflict.owner.key
    else:
        return False
    assert owner == others[0].metadata.key
    return True


# The object, the rest of the cluster with its rival first, and whether the rival wins.
BY_NAME = {
    "an older rival": (NEW, [older(rival())], True),
    "a younger rival": (older(NEW), [rival(meta="a")], False),
    "the same age, and an earlier name": (NEW, [rival(meta="a")], True),
    "the same age, and a later name": (NEW, [rival(meta="z")], False),
    "a younger rival that has recorded it": (older(NEW), [rival(1)], True),
    "a rival that is creating it": (older(NEW), [with_status(rival(), pending_create="api")], True),
    "an older rival, against a record": (OWNER, [older(rival())], False),
    "two records, and the rival is older": (OWNER, [older(rival(1))], True),
    "two records, and the rival is younger": (older(OWNER), [rival(1)], False),
    "two records of different repositories": (OWNER, [older(rival(2))], False),
    "another name": (NEW, [older(rival(name="web"))], False),
    "other letter case": (NEW, [older(rival(name="API"))], True),
    "another namespace": (NEW, [older(rival(meta="team/rival"))], True),
    "another provider of the organisation": (
        NEW,
        [older(rival(providerConfigRef="twin")), provider("twin", organization="ACME")],
        True,
    ),
    "another organisation": (
        NEW,
        [older(rival(providerConfigRef="other")), provider("other", organization="other")],
        False,
    ),
    "an observer": (NEW, [older(observing(rival(1, **OBSERVE)))], False),
    "an owner that has just been told to observe": (NEW, [older(rival(1, **OBSERVE))], False),
    "an owner that is no longer admitted": (
        NEW,
        [older(rival(1, meta="a/b")), ONLY_DEFAULT],
        False,
    ),
    "a suspended owner": (NEW, [rival(1, suspended=True)], True),
    "an owner that is being deleted": (NEW, [deleting(rival(1))], True),
    "an older rival that is being deleted": (NEW, [older(deleting(rival()))], False),
    "a child, under a second object for its repository": (
        environment(meta="mine", repositoryRef={"name": "mine"}),
        [environment("production", 3), OWNER, observing(rival(1, meta="api", **OBSERVE))],
        True,
    ),
    "a child, in another repository": (
        environment(meta="mine", repositoryRef={"name": "web"}),
        [environment("production", 3), repository("api", 1), repository("web", 2)],
        False,
    ),
    "an older child whose parent has lost": (
        environment(meta="mine", repositoryRef={"name": "mine"}),
        [older(environment()), OWNER, not_ready(repository(), Reason.OWNERSHIP_CONFLICT)],
        False,
    ),
}


@pytest.mark.parametrize(("obj", "others", "expected"), BY_NAME.values(), ids=BY_NAME)
def test_by_name(obj, others, expected):
    assert loses(Ownership.check, obj, others) == expected


BY_ID = {
    "recorded under another name": (older(NEW), [rival(1, "web")], True),
    "another ID": (NEW, [rival(2, "web")], False),
    "only observed": (NEW, [observing(rival(1, "web", **OBSERVE))], False),
    "recorded by both, and the rival is older": (OWNER, [older(rival(1, "web"))], True),
    "recorded by both, and the rival is younger": (older(OWNER), [rival(1, "web")], False),
    "the same ID on another host": (
        NEW,
        [with_status(rival(1), api_url="http://127.0.0.1:1")],
        False,
    ),
}


@pytest.mark.parametrize(("obj", "others", "expected"), BY_ID.values(), ids=BY_ID)
def test_by_the_id_that_was_found(obj, others, expected):
    assert loses(Ownership.check_id, obj, others, 1) == expected


LOST_BY_ID = with_status(
    not_ready(rival(name="renamed"), Reason.OWNERSHIP_CONFLICT), owned_by="default/mine"
)
SUCCESSORS = {
    "one that declares the name": (rival(), True),
    "one that found the resource under another name": (LOST_BY_ID, True),
    "that one, edited since": (edited(LOST_BY_ID, name="web"), False),
    "one that is being deleted": (deleting(rival()), False),
    "an observer": (rival(**OBSERVE), False),
    "one that owns a namesake": (rival(2), False),
    "one that declares another name": (rival(name="web"), False),
}


@pytest.mark.parametrize(("other", "succeeds"), SUCCESSORS.values(), ids=SUCCESSORS)
def test_who_takes_over(other, succeeds):
    assert asked(Ownership.successor, OWNER, [other]) == (other if succeeds else None)


def test_an_observer_takes_over_only_what_is_nobodys_and_where_its_spec_points():
    watcher = observing(older(OWNER))
    assert asked(Ownership.take_over, watcher, []) == OWNER.status
    assert loses(Ownership.take_over, watcher, [rival(1, "web")])
    moved = asked(Ownership.take_over, observing(environment("a", 3)), [repository("api", 9)])
    assert (moved.observing, moved.has_identity) == (False, False)
