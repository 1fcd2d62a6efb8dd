"""Lists a scope's hooks, and writes each as a spec that shows no credential."""

from functools import partial
from typing import Any

from controller.api.references import LocalKey, RepositoryRef
from controller.kinds.shared.sources import FromSecret
from controller.kinds.shared.targets import InOrganization, Target
from controller.kinds.webhook import urls
from controller.kinds.webhook.model import WebhookSpec, event_list
from controller.kinds.webhook.remote import HOOKS, WEB, Hook
from controller.lifecycle.discovery import Discovered, Discovery, Search, Why

URL_KEY = "url"


async def find(search: Search) -> list[Discovered]:
    listed, found = await search.github.read(HOOKS, search.scope), []
    for hook in listed:
        # By its ID, since nothing else that may be shown tells two hooks to one host apart.
        name = f"hook-{hook.id}"
        label = f"webhook {hook.id} to {hook.host} of {search.scope.label}"
        spec = partial(_spec, hook, listed, name, label)
        found.append(Discovered(name, hook.id, label, spec, held=hook))
    return found


async def _spec(
    hook: Hook, listed: list[Hook], name: str, label: str, search: Search
) -> WebhookSpec | None:
    if fault := _fault(hook, listed):
        search.skip(Why.INEXPRESSIBLE, f"{label} ({fault})")
        return None
    if hook.config.secret:
        kept = "it is kept, and a change of events or active needs secretFrom"
        search.skip(Why.SECRET, f"{label}: {kept}")
    if hook.config.password:
        search.skip(Why.INEXPRESSIBLE, f"the basic authentication of {label} (it is kept)")
    source = None
    if urls.may_hold_credential(hook.config.url):
        key = LocalKey(name=search.object_name(name), key=URL_KEY)
        source = FromSecret(secret_key_ref=key)
        search.skip(Why.PRIVATE_URL, f"{label}: the key {key.key} of Secret {key.name}")
    content_type: Any = hook.config.content_type
    return WebhookSpec(
        target=_target(search),
        url=None if source else hook.config.url,
        url_from=source,
        events=tuple(event_list(hook.events)),
        content_type=content_type,
        active=hook.active,
        insecure_ssl=hook.insecure,
    )


def _fault(hook: Hook, listed: list[Hook]) -> str | None:
    """Why no object could adopt the hook."""
    if hook.name != WEB:
        return "it is a service's, and no plain webhook"
    same = [it for it in listed if it != hook and it.config.url == hook.config.url]
    if any(not hook.events or event_list(it.events) == event_list(hook.events) for it in same):
        return "another has the same URL, and their events do not tell them apart"
    return urls.mistake(hook.config.url)


def _target(search: Search) -> Target:
    if search.scope.repository:
        return Target(repository_ref=RepositoryRef(name=search.parent_name))
    return Target(organization=InOrganization(provider_config_ref=search.parent_name))


DISCOVERY = Discovery("webhooks", find, "webhooks.yaml")
