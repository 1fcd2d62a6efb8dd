from datetime import UTC, datetime

import pytest

from controller.kinds.webhook import urls
from controller.kinds.webhook.kind import KIND, Observed
from controller.kinds.webhook.remote import MASK, Config, Hook
from controller.lifecycle.cluster import Source
from controller.lifecycle.problems import Stalled
from tests.kinds.tables import IN_API, Table, rows

URL = "https://ci.example/hook"
TABLE = Table(KIND, IN_API, target={"repositoryRef": {"name": "api"}}, url=URL)
FROM = {"secretKeyRef": {"name": "s", "key": "k"}}
SIGNED, SOURCE = {"secretFrom": FROM}, Source(b"s3cret", "digest", "uid", "1", "k")
HOOKS = "/repos/acme/api/hooks"
CONFIG = {"url": URL, "content_type": "form", "insecure_ssl": "0"}
UPLOADED = {
    "hookID": 7,
    "secretDigest": "digest",
    "uploadedAt": "2026-01-01T00:00:10Z",
    "remoteUpdatedAt": "2026-01-01T00:00:10Z",
}


def hook(events=("push", "issues"), second=10, **config):
    changed = datetime(2026, 1, 1, 0, 0, second, tzinfo=UTC)
    return Observed(Hook(7, events, False, Config(**{"url": URL} | config), changed))


def whole(events=("issues", "push"), *, active=False, **config):
    body = {"config": CONFIG | config, "events": [*events], "active": active}
    return [(f"PATCH {HOOKS}/7", body)]


def config_only(**config):
    return [(f"PATCH {HOOKS}/7/config", CONFIG | config)]


def test_a_new_hook_is_json_and_has_every_setting_spelt_out():
    config = CONFIG | {"content_type": "json", "secret": "s3cret"}

    assert TABLE.diff(Observed(None), spec=SIGNED, source=SOURCE) == [
        (f"POST {HOOKS}", {"name": "web", "config": config, "events": ["push"], "active": True})
    ]


@rows(
    "spec, observed, expected",
    {
        "what is omitted is not managed": ({}, hook(secret=MASK, insecure_ssl="1"), []),
        "events are a set": ({"events": ["issues", "push"]}, hook(), []),
        "a star stands for the others": ({"events": ["push", "*"]}, hook(("*",)), []),
        "insecure_ssl may be a number": ({"insecureSSL": True}, hook(insecure_ssl=1), []),
        "active is sent with events": ({"events": ["fork"]}, hook(), whole(["fork"])),
        "and events with active": ({"active": True}, hook(), whole(active=True)),
        "the mask is never sent": (
            {"contentType": "json"},
            hook(secret=MASK),
            config_only(content_type="json"),
        ),
        "a new URL keeps the secret": ({}, hook(url=f"{URL}s", secret=MASK), config_only()),
        "new events would drop it": ({"events": ["fork"]}, hook(secret=MASK), "ChangeRefused"),
        "so would switching it on": ({"active": True}, hook(secret=MASK), "ChangeRefused"),
        "unless the spec has it": (
            SIGNED | {"active": True},
            hook(secret=MASK),
            whole(active=True, secret="s3cret"),
        ),
        "no spec has a password": (SIGNED | {"active": True}, hook(password=MASK), "ChangeRefused"),
    },
)
def test_an_edit(spec, observed, expected):
    assert TABLE.diff(observed, spec=spec, source=SOURCE) == expected


@rows(
    "status, observed, sent",
    {
        "an adopted secret could be anything": ({}, hook(secret=MASK), True),
        "our own upload stands": (UPLOADED, hook(secret=MASK), False),
        "a read that lags": (UPLOADED, hook(second=1, secret=MASK), False),
        "somebody has edited the hook": (UPLOADED, hook(second=11, secret=MASK), True),
        "the secret is gone": (UPLOADED, hook(), True),
        "the source has changed": (UPLOADED | {"secretDigest": "old"}, hook(secret=MASK), True),
        "the upload was to another hook": (UPLOADED | {"hookID": 6}, hook(secret=MASK), True),
        "its answer was lost": (UPLOADED | {"uploadedAt": ""}, hook(secret=MASK), True),
    },
)
def test_when_the_secret_is_sent(status, observed, sent):
    expected = config_only(secret="s3cret") if sent else []

    assert TABLE.diff(observed, spec=SIGNED, status=status, source=SOURCE) == expected


def test_an_observer_reports_the_drift_that_a_manager_would_refuse():
    found = TABLE.compare(hook(secret=MASK), {"active": True}, {"observing": True})

    assert [*map(str, found.changes)] == [
        "update webhook to ci.example of api (active: false -> true)"
    ]


@rows(
    "field, value, complaint",
    {
        "blank": ("secretFrom", b" \n", "blank"),
        "the mask": ("secretFrom", MASK.encode(), "mask"),
        "binary": ("secretFrom", b"t0ken\xff", "UTF-8"),
        "huge": ("secretFrom", b"t0ken" * 10_000, "over 48 KB"),
        "empty": ("urlFrom", b"", "must begin with"),
        "no scheme": ("urlFrom", b"ci.example/t0ken", "must begin with"),
        "two lines": ("urlFrom", b"https://ci.example/\nt0ken", "cannot be printed"),
        "a slash in the password": ("urlFrom", b"https://me:t0ken/x@ci.example", "percent-encode"),
        "an open bracket": ("urlFrom", b"https://[t0ken/", "not valid"),
    },
)
def test_a_bad_source_is_named_and_not_quoted(field, value, complaint):
    spec = {field: FROM} | ({"url": None} if field == "urlFrom" else {})

    with pytest.raises(Stalled, match=rf"spec\.{field}: .*{complaint}") as refusal:
        TABLE.diff(hook(), spec=spec, source=Source(value))

    assert "t0ken" not in refusal.value.message


def test_a_line_break_after_the_secret_is_sent_with_a_warning():
    found = TABLE.compare(hook(), SIGNED, source=Source(b"s3cret\n", "digest"))

    assert found.changes[0].request.body["secret"] == "s3cret\n"
    assert "line break" in found.observation.warning


@pytest.mark.parametrize(
    ("url", "host", "private"),
    [
        ("https://ci.example", "ci.example", False),
        ("http://CI.example:8080/github-webhook/", "ci.example", False),
        ("https://[::1]/api/v1/hooks", "::1", False),
        ("https://me:pw@ci.example/hook", "ci.example", True),
        ("https://token@ci.example/", "ci.example", True),
        ("https://ci.example/hook?token=a", "ci.example", True),
        ("https://ci.example/hook#a", "ci.example", True),
        ("https://ci.example/hook;a", "ci.example", True),
        ("https://chat.example/services/T0/B0/abc", "chat.example", True),
        ("https://ci.example/hook/swordfish", "ci.example", True),
        ("https://me:p/w@ci.example/", urls.NO_HOST, True),
        ("https://me:12/34@ci.example/", urls.NO_HOST, True),
        ("https://me:p@ss/word@ci.example/", urls.NO_HOST, True),
        ("https://me:p@s.s?word@ci.example/", urls.NO_HOST, True),
        ("https://me:p@ss@ci.example/", "ci.example", True),
        ("https://tok/en@ci.example/", urls.NO_HOST, True),
        ("https://ci.example/job/@me", "ci.example", True),
        ("token", urls.NO_HOST, True),
    ],
)
def test_what_may_be_shown_of_a_url(url, host, private):
    assert (urls.host(url), urls.may_hold_credential(url)) == (host, private)
