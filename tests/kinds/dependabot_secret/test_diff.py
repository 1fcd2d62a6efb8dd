"""What differs from an Actions secret, whose tables cover the rest."""

from controller.kinds.dependabot_secret.kind import KIND
from controller.kinds.shared.actions.remote import Sharing
from controller.kinds.shared.actions.values import Stored
from controller.lifecycle.cluster import Source
from tests.kinds.tables import IN_API, IN_ORGANIZATION, Table, rows

TABLE = Table(KIND, IN_API, name="token", valueFrom={"secretKeyRef": {"name": "s", "key": "k"}})
OF_ORGANIZATION = "PUT /orgs/acme/dependabot/secrets/token"


@rows(
    "sharing, expected",
    {
        "a repository's": (None, ("PUT /repos/acme/api/dependabot/secrets/token", {})),
        "the organisation's": (Sharing("all"), (OF_ORGANIZATION, {"visibility": "all"})),
        "IDs are sent as text": (
            Sharing("selected", frozenset({10, 9})),
            (OF_ORGANIZATION, {"visibility": "selected", "selected_repository_ids": ["9", "10"]}),
        ),
    },
)
def test_an_upload(sharing, expected):
    target = {"organization": {}} if sharing else {"repositoryRef": {"name": "api"}}

    sent = TABLE.diff(
        Stored(None, None, sharing),
        spec={"target": target},
        source=Source(b"value", "digest"),
        scope=IN_ORGANIZATION if sharing else IN_API,
    )

    assert sent == [expected]
