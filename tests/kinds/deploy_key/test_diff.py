import pytest

from controller.kinds.deploy_key import public_key
from controller.kinds.deploy_key.kind import KIND, Observed
from controller.kinds.deploy_key.remote import DeployKey
from tests.kinds.deploy_key import keys
from tests.kinds.tables import IN_API, Table, rows

KEY, OLD_KEY = keys.public_key("new"), keys.public_key("old")
TABLE = Table(KIND, IN_API, repositoryRef={"name": "api"}, title="flux", key=f"{KEY} me@host\n")
HELD, FORMER = DeployKey(2, KEY, "flux", True), DeployKey(1, OLD_KEY, "flux", True)
REMOVE_HELD, REMOVE_FORMER = ((f"DELETE /repos/acme/api/keys/{n}", None) for n in (2, 1))


def add(**fields):
    return "POST /repos/acme/api/keys", {"key": KEY, "title": "flux", "read_only": True} | fields


@rows(
    "spec, observed, expected",
    {
        "read-only by default, and without its comment": ({}, Observed(), [add()]),
        "white space round a title is no drift": ({"title": " flux "}, Observed(HELD), []),
        "new material is added first": ({}, Observed(None, (FORMER,)), [add(), REMOVE_FORMER]),
        "a former key is removed later": ({}, Observed(HELD, (FORMER,)), [REMOVE_FORMER]),
        "a new title removes first": (
            {"title": "x"},
            Observed(HELD),
            [REMOVE_HELD, add(title="x")],
        ),
        "and so does a new mode": (
            {"readOnly": False},
            Observed(HELD),
            [REMOVE_HELD, add(read_only=False)],
        ),
        "unless it could not be added again": (
            {"title": "x"},
            Observed(DeployKey(2, KEY, "flux", True, enabled=False)),
            "ChangeRefused",
        ),
    },
)
def test_diff(spec, observed, expected):
    assert TABLE.diff(observed, spec=spec) == expected


def test_deletion_removes_every_key_that_is_its_own():
    assert TABLE.delete(Observed(None, (HELD, FORMER))) == [REMOVE_HELD, REMOVE_FORMER]


@pytest.mark.parametrize("saved", [KEY, f"\ufeff{KEY}\r\n", f"  {KEY}\ta long comment é\n"])
def test_a_key_is_read_as_people_save_it(saved):
    assert public_key.parse(saved.encode()) == (KEY, keys.fingerprint(KEY))


@rows(
    "value, cause",
    {
        "empty": (b"", "not an SSH public key"),
        "binary": (b"\xff\xfe\x00", "not an SSH public key"),
        "cut short": (KEY[:-8].encode(), "not an SSH public key"),
        "of another algorithm": (
            KEY.replace("ed25519", "rsa", 1).encode(),
            "not an SSH public key",
        ),
        "two keys": (f"{KEY}\n{OLD_KEY}".encode(), "one key"),
        "private": (keys.private_key("new").encode(), "a private key"),
    },
)
def test_anything_else_is_refused_with_its_cause(value, cause):
    with pytest.raises(ValueError, match=cause):
        public_key.parse(value)
