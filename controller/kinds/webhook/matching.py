"""Decides which hook an object means, while no recorded ID does.

A hook is adopted by its URL. Several can share one if they share no event, so the events then
decide. A plan may lack the Secret with the URL, and has to go by the other settings.
"""

from collections.abc import Callable, Sequence
from typing import Any, cast

from controller.api.base import Object
from controller.api.reasons import Reason
from controller.kinds.webhook import settings
from controller.kinds.webhook.model import WebhookSpec, WebhookStatus, event_list
from controller.kinds.webhook.remote import Hook
from controller.lifecycle.kind import Resolved
from controller.lifecycle.problems import Stalled

Webhook = Object[WebhookSpec, WebhookStatus]

_SHARED = "the same URL and one of these events, and GitHub allows only one such hook"


def siblings(obj: Resolved[WebhookSpec, WebhookStatus, Any]) -> list[Webhook]:
    """The other objects for hooks in the same repository or organisation."""
    anywhere, key = obj.spec.target.organization, obj.metadata.key
    return [
        cast(Webhook, other)
        for ref, other in obj.others.tagged(obj.spec.tags()).items()
        if ref.key != key
        and (anywhere or ref.key.namespace == key.namespace)
        and obj.others.counts(ref, other)
    ]


def by_url(
    obj: Webhook, url: str, hooks: Sequence[Hook], others: Callable[[], Sequence[Webhook]]
) -> Hook | None:
    """The hook to adopt, or `None` if one is to be created. Raises if several may be meant."""
    same = [each for each in hooks if each.config.url == url]
    overlapping = [each for each in same if settings.overlap(obj.spec, each)]
    if len(same) == 1:
        # With other events altogether, it may as well be a second hook for the same receiver.
        free = overlapping or not (obj.status.has_identity or _is_anothers(same[0], others()))
        return same[0] if free else None
    wanted = event_list(obj.spec.events or ())
    exact = [each for each in overlapping if wanted and event_list(each.events) == wanted]
    if overlapping and len(exact) != 1:
        raise Stalled(
            Reason.NAME_TAKEN,
            f"{len(same)} hooks have this URL (IDs {', '.join(str(it.id) for it in same)}); set "
            "spec.events to just those of the one that is meant, or delete the others in GitHub",
        )
    return exact[0] if exact else None


def _is_anothers(hook: Hook, others: Sequence[Webhook]) -> bool:
    """Whether another object has recorded the hook, or may have made it a moment ago."""
    return any(
        other.status.hook_id == hook.id
        or (other.spec.url in (None, hook.config.url) and settings.agree(other.spec, hook))
        for other in others
    )


def clash(obj: Webhook, url: str, hook: Hook, hooks: Sequence[Hook]) -> str:
    """A warning if an edit would give the hook the URL and an event of another."""
    events = obj.spec.events or hook.events
    if url == hook.config.url and event_list(events) == event_list(hook.events):
        return ""
    same = (it for it in hooks if it is not hook and url and it.config.url == url)
    taken = next((it for it in same if settings.share_an_event(events, it.events)), None)
    return f"hook {taken.id} has {_SHARED}" if taken else ""


def rival(obj: Resolved[WebhookSpec, WebhookStatus, Any], url: str) -> str:
    """Likewise for a hook that is to be created, if another object asks for one like it."""
    events = obj.spec.events or settings.DEFAULT_EVENTS
    for other in siblings(obj):
        same = other.spec.url == url if other.spec.url else other.spec.url_from == obj.spec.url_from
        theirs = None if other.metadata.deleting else other.spec.events
        if same and theirs and settings.share_an_event(events, theirs):
            return f"{other.metadata.key} declares {_SHARED}"
    return ""


def by_settings(obj: Webhook, hooks: Sequence[Hook], others: Sequence[Webhook]) -> Hook | None:
    """A guess for an unknown URL: a hook that agrees with the spec, and that is nobody else's.

    Objects that are alike take one each, in the order of their names.
    """
    recorded, named = {it.status.hook_id for it in others}, {it.spec.url for it in others}
    free = [each for each in hooks if each.id not in recorded and each.config.url not in named]
    earlier = (it for it in others if it.metadata.key < obj.metadata.key)
    for other in (it for it in earlier if it.spec.url_from and not it.status.has_identity):
        if taken := _first_like(other.spec, free):
            free.remove(taken)
    return _first_like(obj.spec, free)


def _first_like(spec: WebhookSpec, hooks: Sequence[Hook]) -> Hook | None:
    return next((each for each in hooks if settings.agree(spec, each)), None)
