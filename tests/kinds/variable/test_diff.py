from datetime import UTC, datetime

from controller.kinds.shared.actions.remote import ActionsValue, Sharing
from controller.kinds.shared.actions.values import Stored
from controller.kinds.variable.kind import KIND
from controller.lifecycle.cluster import Source
from tests.kinds.tables import IN_API, IN_ORGANIZATION, Table, rows

TABLE = Table(KIND, IN_API, name="REGION", target={"repositoryRef": {"name": "api"}}, value="eu")
FROM_SECRET = {"value": None, "valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}}
PATH = "/repos/acme/api/actions/variables"
APPLIED = {"sourceSecretUid": "uid", "sourceSecretResourceVersion": "1"}
SELECTED = {"visibility": "selected", "selectedRepositoryRefs": [{"name": "api"}]}


def held(value, *sharing):
    return Stored(ActionsValue("REGION", datetime(2026, 1, 1, tzinfo=UTC), value), *sharing)


def secret(value):
    return Source(value, "digest", "uid", "1", "k")


@rows(
    "value, stored, status, expected",
    {
        "new": (b"eu", Stored(None), {}, [(f"POST {PATH}", {"name": "REGION", "value": "eu"})]),
        "the same": (b"eu", held("eu"), {}, []),
        "sent untrimmed": (b"eu\n", held("eu"), {}, [(f"PATCH {PATH}/REGION", {"value": "eu\n"})]),
        "and then trimmed by GitHub": (b"eu\n", held("eu"), APPLIED, []),
        "not text": (b"\xff", held("eu"), {}, "InvalidDesiredState"),
    },
)
def test_the_value(value, stored, status, expected):
    assert TABLE.diff(stored, spec=FROM_SECRET, status=status, source=secret(value)) == expected


@rows(
    "given, shown",
    {
        "both are plain": ({}, 'value: "us" -> "eu"'),
        "the new one is from a Secret": ({"spec": FROM_SECRET, "source": secret(b"eu")}, "value"),
        "the old one was": ({"status": APPLIED}, 'value: "eu"'),
    },
)
def test_a_value_from_a_secret_is_never_shown(given, shown):
    [change] = TABLE.compare(held("us"), **given).changes

    assert list(map(str, change.differences)) == [shown]


@rows(
    "target, actual, wanted, expected",
    {
        "the same": ({}, Sharing("private"), Sharing("private"), []),
        "a list is sent whole": (
            SELECTED,
            Sharing("selected", frozenset({1, 3})),
            Sharing("selected", frozenset({1, 2})),
            [
                (
                    "PATCH /orgs/acme/actions/variables/REGION",
                    {"value": "eu", "visibility": "selected", "selected_repository_ids": [1, 2]},
                )
            ],
        ),
        "no list adopts nothing that is in use": (
            {"visibility": "selected"},
            Sharing("selected", frozenset({1})),
            Sharing("selected", frozenset()),
            "DependencyUnavailable",
        ),
        "no list, and nobody has it": (
            {"visibility": "selected"},
            Sharing("selected", frozenset()),
            Sharing("selected", frozenset()),
            [],
        ),
        "a list for all": (SELECTED | {"visibility": "all"}, None, None, "DependencyUnavailable"),
    },
)
def test_who_may_use_it(target, actual, wanted, expected):
    spec = {"target": {"organization": target}}

    assert TABLE.diff(held("eu", actual, wanted), spec=spec, scope=IN_ORGANIZATION) == expected
