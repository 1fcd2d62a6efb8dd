"""A hook's URL and secret, from the spec and its Secrets. No message quotes either."""

from dataclasses import dataclass, field
from typing import Any

from controller.api.base import Object
from controller.kinds.shared.sources import FromSecret
from controller.kinds.webhook import urls
from controller.kinds.webhook.model import SECRET_FROM, URL_FROM, Origin, WebhookSpec, WebhookStatus
from controller.kinds.webhook.remote import MASK
from controller.lifecycle.cluster import Cluster, Source
from controller.lifecycle.problems import invalid

MAX_SECRET_BYTES = 48 * 1024


@dataclass(frozen=True, slots=True)
class Inputs:
    # Empty in a plan that lacks its Secret.
    url: str = field(repr=False)
    secret: str | None = field(repr=False)
    url_source: Source | None
    secret_source: Source | None
    # In a plan with a base, an object that has recorded no hook is known to be new.
    has_base: bool = False

    @property
    def url_unknown(self) -> str:
        """Only in a plan: why the URL is not known."""
        return self.url_source.unknown if self.url_source else ""

    @property
    def warning(self) -> str:
        if self.secret is None or self.secret == self.secret.strip():
            return ""
        return "spec.secretFrom: the value begins or ends with a space or a line break"


def resolve(obj: Object[WebhookSpec, WebhookStatus], cluster: Cluster) -> Inputs:
    url, secret = cluster.sources.get(URL_FROM), cluster.sources.get(SECRET_FROM)
    return Inputs(
        _url(url) if url and not url.unknown else obj.spec.url or "",
        _secret(secret) if secret and not secret.unknown else None,
        url,
        secret,
        has_base=cluster.base is not None,
    )


def url_fields(spec: WebhookSpec, inputs: Inputs) -> dict[str, Any]:
    """The status fields that hold once GitHub has the URL."""
    return {"url_source": _origin(spec.url_from, inputs.url_source)}


def secret_fields(spec: WebhookSpec, inputs: Inputs) -> dict[str, Any]:
    """Likewise for the secret. Without `secretFrom`, what was recorded of one is forgotten."""
    source = inputs.secret_source
    digest = source.digest if source else ""
    return {"secret_source": _origin(spec.secret_from, source), "secret_digest": digest}


def _origin(given: FromSecret | None, source: Source | None) -> Origin | None:
    if not (given and source):
        return None
    name, key = given.key.name, given.key.key
    return Origin(name=name, key=key, uid=source.uid, resource_version=source.resource_version)


def _url(source: Source) -> str:
    url = _text(source, URL_FROM).strip()
    if mistake := urls.mistake(url):
        raise invalid(f"spec.{URL_FROM}: {mistake}")
    return url


def _secret(source: Source) -> str:
    if len(source.value) > MAX_SECRET_BYTES:
        raise invalid(f"spec.{SECRET_FROM}: the value is over {MAX_SECRET_BYTES // 1024} KB")
    secret = _text(source, SECRET_FROM)
    if not secret.strip():
        raise invalid(f"spec.{SECRET_FROM}: the value is blank, which would remove the secret")
    if secret.strip() == MASK:
        raise invalid(f"spec.{SECRET_FROM}: the value is the mask that GitHub shows for a secret")
    return secret


def _text(source: Source, name: str) -> str:
    try:
        return source.value.decode()
    except UnicodeDecodeError:
        raise invalid(f"spec.{name}: the value must be UTF-8 text") from None
