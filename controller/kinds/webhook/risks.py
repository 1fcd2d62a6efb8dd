"""Which changes to a hook are dangerous. Its payloads tell of private repositories too."""

from collections.abc import Iterator

from controller.kinds.webhook.model import EVERY_EVENT, URL_FROM
from controller.lifecycle.change import Risk
from controller.lifecycle.risks import (
    Edit,
    Risks,
    changed_to,
    existing,
    exposes,
    harmless,
    maybe,
    set_to,
    when,
)

_ELSEWHERE = exposes("events are sent to another address")


def _url(edit: Edit) -> Iterator[Risk]:
    if edit.creating:
        yield exposes("events are sent to a new address")
    elif not edit.beside["url"].unknown:
        yield _ELSEWHERE


def _more_events(edit: Edit) -> bool:
    return bool(edit.come) and EVERY_EVENT not in edit.old


RISKS = Risks(
    {
        "url": _url,
        URL_FROM: lambda _: (maybe(_ELSEWHERE),),
        "insecureSSL": set_to(True, exposes("whoever is on the way can pose as the receiver")),
        "events": existing(when(_more_events, exposes("more events are sent"))),
        "active": changed_to(True, exposes("events are sent again")),
        **harmless("contentType", "secret"),
    }
)
