import dataclasses
from datetime import UTC, datetime

from controller.api.references import ENVIRONMENT, Ref
from controller.kinds.secret.kind import KIND
from controller.kinds.shared.actions.remote import ActionsValue, Sharing
from controller.kinds.shared.actions.values import Stored
from controller.kube.objects import Key
from controller.lifecycle.cluster import Source
from tests.kinds.tables import IN_API, IN_ORGANIZATION, IN_PRODUCTION, Table, rows

TABLE = Table(
    KIND,
    IN_API,
    name="token",
    target={"repositoryRef": {"name": "api"}},
    valueFrom={"secretKeyRef": {"name": "s", "key": "k"}},
)
SOURCE = Source(b"value", "digest", "uid", "1", "k")
UPLOAD = [("PUT /repos/acme/api/actions/secrets/token", {})]


def at(second):
    return f"2026-01-01T00:00:{second}Z"


def changed_at(second):
    return ActionsValue("TOKEN", datetime(2026, 1, 1, 0, 0, second, tzinfo=UTC))


UPLOADED = {
    "secretName": "token",
    "valueDigest": "digest",
    "uploadedAt": at(10),
    "sourceSecretUid": "uid",
    "sourceSecretResourceVersion": "1",
    "sourceSecretKey": "k",
}
SEEN = UPLOADED | {"remoteUpdatedAt": at(11)}
OTHER_DIGEST = SEEN | {"valueDigest": "other"}


@rows(
    "status, second, expected",
    {
        "what was never uploaded could hold anything": ({}, 10, UPLOAD),
        "GitHub may date an upload a little late": (UPLOADED, 12, []),
        "but no later": (UPLOADED, 13, UPLOAD),
        "the time that was seen since": (SEEN, 11, []),
        "a second after that is somebody else": (SEEN, 12, UPLOAD),
        "an earlier time is a read that lags": (SEEN, 5, []),
        "an upload whose answer was lost": (SEEN | {"uploadedAt": ""}, 11, UPLOAD),
        "the source is edited, and the value is not": (
            SEEN | {"sourceSecretResourceVersion": "0"},
            11,
            [],
        ),
        "the value is edited": (OTHER_DIGEST | {"sourceSecretResourceVersion": "0"}, 11, UPLOAD),
        "a new credential changes only the digest": (OTHER_DIGEST, 11, []),
        "another key of the same source": (OTHER_DIGEST | {"sourceSecretKey": "j"}, 11, UPLOAD),
    },
)
def test_it_is_uploaded_unless_status_vouches_for_it(status, second, expected):
    assert TABLE.diff(Stored(changed_at(second)), status=status, source=SOURCE) == expected


@rows(
    "status, second, recorded",
    {
        "of the upload": (UPLOADED, 11, at(11)),
        "of an earlier upload": (UPLOADED, 5, None),
        "older than what was seen": (SEEN, 10, None),
        "of somebody else's write": (SEEN, 20, None),
    },
)
def test_only_the_time_of_its_own_upload_is_recorded(status, second, recorded):
    found = TABLE.compare(Stored(changed_at(second)), status=status, source=SOURCE)

    assert found.observation.fields.get("remote_updated_at") == recorded


def test_the_value_goes_only_to_be_sealed():
    [change] = TABLE.compare(Stored(None), source=Source(b"hunter2", "digest")).changes

    assert change.request.plaintext.value == b"hunter2"
    assert "hunter2" not in f"{change} {change!r} {change.request.body}"


def test_a_change_of_who_may_use_it_takes_an_upload():
    target = {"visibility": "selected", "selectedRepositoryRefs": [{"name": "api"}]}
    stored = Stored(changed_at(11), Sharing("all"), Sharing("selected", frozenset({2, 1})))
    given = {"status": SEEN, "source": SOURCE, "scope": IN_ORGANIZATION}

    assert TABLE.diff(stored, spec={"target": {"organization": target}}, **given) == [
        (
            "PUT /orgs/acme/actions/secrets/token",
            {"visibility": "selected", "selected_repository_ids": [1, 2]},
        )
    ]


@rows(
    "stored, expected",
    {
        "a new one waits": (Stored(None), "DependencyUnavailable"),
        "one that is up to date does not": (Stored(changed_at(11)), []),
    },
)
def test_nothing_goes_into_an_environment_until_it_is_protected(stored, expected):
    def unprotected(inputs):
        return dataclasses.replace(inputs, unprotected=Ref(ENVIRONMENT, Key("n", "production")))

    given = {"status": SEEN, "source": SOURCE, "scope": IN_PRODUCTION, "inputs": unprotected}

    assert TABLE.diff(stored, **given) == expected
