"""What a hook has besides its URL and its secret, under the names of the spec's fields."""

from collections.abc import Sequence
from typing import Any

from controller.kinds.webhook.model import EVERY_EVENT, WebhookSpec, event_list
from controller.kinds.webhook.remote import Hook

DEFAULT_EVENTS = ("push",)
# GitHub's own default is `form`, which few receivers expect.
OF_A_NEW_HOOK: dict[str, Any] = {
    "events": DEFAULT_EVENTS,
    "contentType": "json",
    "active": True,
    "insecureSSL": False,
}


def declared(spec: WebhookSpec) -> dict[str, Any]:
    given = {
        "events": spec.events and event_list(spec.events),
        "contentType": spec.content_type,
        "active": spec.active,
        "insecureSSL": spec.insecure_ssl,
    }
    return {name: value for name, value in given.items() if value is not None}


def actual(hook: Hook) -> dict[str, Any]:
    return {
        "events": event_list(hook.events),
        "contentType": hook.config.content_type,
        "active": hook.active,
        "insecureSSL": hook.insecure,
    }


def agree(spec: WebhookSpec, hook: Hook) -> bool:
    return declared(spec).items() <= actual(hook).items()


def overlap(spec: WebhookSpec, hook: Hook) -> bool:
    """Whether they may share an event, which two hooks with one URL cannot."""
    return spec.events is None or share_an_event(spec.events, hook.events)


def share_an_event(one: Sequence[str], other: Sequence[str]) -> bool:
    return EVERY_EVENT in (*one, *other) or not set(one).isdisjoint(other)
