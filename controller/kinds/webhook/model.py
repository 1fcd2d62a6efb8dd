"""The GitHubWebhook resource."""

import hashlib
from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, field

from controller.api.base import ManagedSpec
from controller.api.fields import SET, Text, Validation, Value, doc, exactly_one_of
from controller.api.model import POLICY_COLUMN, REPOSITORY_COLUMN, Column, Model, ReadyReasons
from controller.api.references import Ref, SourceRef
from controller.kinds.shared.sources import FromSecret, sources_in
from controller.kinds.shared.targets import SCOPE_COLUMN, TARGET, Target, TargetStatus
from controller.kinds.shared.uploads import Upload
from controller.kinds.webhook import urls

# The fields that name the two sources.
URL_FROM, SECRET_FROM = "urlFrom", "secretFrom"
EVERY_EVENT = "*"

EventName = Annotated[str, Meta(max_length=100, pattern=r"^(\*|[a-z][a-z0-9_]*)$")]


def event_list(events: Iterable[str]) -> list[str]:
    """Events in a form that can be compared. Their order means nothing."""
    distinct = set(events)
    return [EVERY_EVENT] if EVERY_EVENT in distinct else sorted(distinct)


class WebhookSpec(ManagedSpec, frozen=True, kw_only=True):
    validations: ClassVar[tuple[Validation, ...]] = (exactly_one_of("url", URL_FROM),)
    name_field: ClassVar[str] = "url"

    target: Annotated[Target, TARGET]
    # It has no pattern, since the API server would quote a value that fails one.
    url: Annotated[
        Annotated[Text, Meta(max_length=urls.MAX_LENGTH)] | None,
        doc("Where GitHub sends the events. If it holds a credential, use `urlFrom`."),
    ] = None
    url_from: Annotated[
        FromSecret | None,
        doc("Where the URL comes from, less any space around it. GitHub follows its changes."),
    ] = None
    secret_from: Annotated[
        FromSecret | None,
        doc("The secret that deliveries are signed with. Omitted: the hook keeps any that it has."),
    ] = None
    events: Annotated[
        Annotated[tuple[EventName, ...], Meta(min_length=1, max_length=200)] | None,
        SET,
        doc("All of the events to send, or `*` for every one. Created with `push`."),
    ] = None
    content_type: Annotated[
        Literal["json", "form"] | None, doc("How payloads are encoded. Created as `json`.")
    ] = None
    active: Annotated[bool | None, doc("Whether events are sent. Created as `true`.")] = None
    insecure_ssl: Annotated[
        bool | None, doc("`true`: the receiver's certificate is not checked. Created as `false`.")
    ] = field(default=None, name="insecureSSL")
    deletion_policy: Annotated[
        Literal["Orphan", "Delete"],
        doc("What deleting this object does: leave the hook, or delete it."),
    ] = "Orphan"

    def __post_init__(self) -> None:
        if (self.url is None) == (self.url_from is None):
            raise ValueError(self.validations[0].message)

    @property
    def external_name(self) -> str:
        """Stands for the URL, or where that comes from, and the events: hooks can share a URL."""
        key = self.url_from and self.url_from.key
        where = f"{key.name} {key.key}" if key else self.url or ""
        return _digest(where, *event_list(self.events or ()))

    @property
    def shown_name(self) -> str:
        if self.url_from:
            return f"webhook to the URL in Secret {self.url_from.key.name}"
        return f"webhook to {urls.host(self.url or '')}"

    def parent(self, namespace: str) -> Ref:
        return self.target.parent(namespace)

    def sources(self, namespace: str) -> dict[str, SourceRef]:
        return sources_in(namespace, {URL_FROM: self.url_from, SECRET_FROM: self.secret_from})

    def tags(self) -> Iterator[Hashable]:
        """One that all hooks with the same `target` share."""
        yield "webhook in", self.target.repository_ref

    def problem(self) -> str | None:
        mistake = self.url and urls.mistake(self.url)
        return f"spec.url: {mistake}" if mistake else None


@lru_cache(maxsize=1024)
def _digest(*parts: str) -> str:
    """The indexes ask at every change to an object."""
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()


class Origin(Value, frozen=True, kw_only=True):
    name: Annotated[str, doc("The Secret's name.")] = ""
    key: Annotated[str, doc("The key in it.")] = ""
    uid: Annotated[str, doc("Its UID.")] = ""
    resource_version: Annotated[str, doc("Its version.")] = ""


class WebhookStatus(TargetStatus, frozen=True, kw_only=True):
    hook_id: Annotated[int, doc("The hook's ID in GitHub.")] = field(default=0, name="hookID")
    host: Annotated[str, doc("The host of its URL, as last seen.")] = ""
    active: Annotated[bool | None, doc("Whether events are sent, as last seen.")] = None
    has_secret: Annotated[bool | None, doc("Whether it has a secret, as last seen.")] = None
    url_source: Annotated[Origin | None, doc("Where the URL that GitHub holds came from.")] = None
    secret_source: Annotated[Origin | None, doc("Where its secret came from.")] = None
    secret_digest: Annotated[
        str, doc("A digest of the secret, keyed by the credential so that it cannot be guessed.")
    ] = ""
    uploaded_at: Annotated[str, doc("When the operator last sent it, by GitHub's clock.")] = ""
    remote_updated_at: Annotated[str, doc("When GitHub says that the hook changed with that.")] = ""

    @property
    def has_identity(self) -> bool:
        return bool(self.hook_id)

    @property
    def external_id(self) -> int:
        return self.hook_id

    @property
    def source_versions(self) -> dict[str, tuple[str, str]]:
        origins = {URL_FROM: self.url_source, SECRET_FROM: self.secret_source}
        return {name: (it.uid, it.resource_version) for name, it in origins.items() if it}

    @property
    def upload(self) -> Upload:
        origin = self.secret_source or Origin()
        source = origin.uid, origin.resource_version, origin.key
        return Upload(self.secret_digest, source, self.uploaded_at, self.remote_updated_at)


MODEL = Model(
    kind="GitHubWebhook",
    plural="githubwebhooks",
    short_name="ghhook",
    description="A webhook of a repository or the organisation.",
    finalizer_name="webhook-finalizer",
    renameable=True,
    spec=WebhookSpec,
    status=WebhookStatus,
    generable=True,
    reasons=ReadyReasons.of("Webhook"),
    columns=(
        SCOPE_COLUMN,
        REPOSITORY_COLUMN,
        Column("Host", ".status.host"),
        Column("Active", ".status.active", "boolean"),
        POLICY_COLUMN,
    ),
)
