"""The GitHubDeployKey resource."""

from collections.abc import Hashable, Iterator
from functools import lru_cache
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, field

from controller.api.base import InRepositorySpec, InRepositoryStatus
from controller.api.fields import Text, Validation, doc, exactly_one_of
from controller.api.model import POLICY_COLUMN, REPOSITORY_COLUMN, Column, Model, ReadyReasons
from controller.api.references import SourceRef
from controller.kinds.deploy_key import public_key
from controller.kinds.shared.organization import ORGANIZATION_SETTINGS
from controller.kinds.shared.sources import SecretOrConfigMap, sources_in

# The field that names the key's source.
SOURCE = "keyFrom"
# Room for an RSA key of 16,384 bits, and for a private one that is pasted by mistake.
MAX_KEY_LENGTH = 16_384

# A rule of the spec and not of the field, whose value the API server would quote.
_NOT_PRIVATE = Validation(
    "!has(self.key) || !("
    + " || ".join(f"self.key.contains('{each}')" for each in public_key.PRIVATE_MARKERS)
    + ")",
    f"key: {public_key.IS_PRIVATE}",
    lambda spec: not any(each in str(spec.get("key")) for each in public_key.PRIVATE_MARKERS),
)


class DeployKeySpec(InRepositorySpec, frozen=True, kw_only=True):
    validations: ClassVar[tuple[Validation, ...]] = (exactly_one_of("key", "keyFrom"), _NOT_PRIVATE)

    title: Annotated[Text, doc("What GitHub lists it as. It need not be unique.")]
    key: Annotated[
        Annotated[Text, Meta(max_length=MAX_KEY_LENGTH)] | None,
        doc("The public key, as in a `.pub` file. Editing it replaces the key."),
    ] = None
    key_from: Annotated[
        SecretOrConfigMap | None,
        doc("Where the public key comes from. GitHub follows its changes."),
    ] = None
    read_only: Annotated[
        bool, Meta(extra_json_schema={"default": True}), doc("`false` lets the key push as well.")
    ] = True
    deletion_policy: Annotated[
        Literal["Orphan", "Revoke"],
        doc("What deleting this object does: leave the key, or take it away."),
    ] = "Orphan"

    def __post_init__(self) -> None:
        if (self.key is None) == (not self.sources("")):
            raise ValueError(self.validations[0].message)

    @property
    def external_name(self) -> str:
        """The key's fingerprint, or else where it comes from. A title identifies nothing."""
        if source := self.sources("").get(SOURCE):
            return f"the key {source.key} of {source.ref}"
        return _read(self.key or "")[0]

    def sources(self, namespace: str) -> dict[str, SourceRef]:
        return sources_in(namespace, {SOURCE: self.key_from})

    def awaits(self) -> Iterator[Hashable]:
        yield ORGANIZATION_SETTINGS

    def problem(self) -> str | None:
        if not self.title.strip():
            return "spec.title: must not be blank"
        mistake = self.key and _read(self.key)[1]
        return f"spec.key: {mistake}" if mistake else None


@lru_cache(maxsize=1024)
def _read(key: str) -> tuple[str, str]:
    """A key's fingerprint, and why it has none. The indexes ask at every change to an object."""
    try:
        return public_key.parse(key.encode(errors="replace")).fingerprint, ""
    except ValueError as error:
        return "an invalid key", str(error)


class DeployKeyStatus(InRepositoryStatus, frozen=True, kw_only=True):
    key_id: Annotated[int, doc("The key's ID in GitHub.")] = field(default=0, name="keyID")
    fingerprint: Annotated[str, doc("Its SHA-256 fingerprint, which it is found by.")] = ""
    title: Annotated[str, doc("Its title, as last seen.")] = ""
    read_only: Annotated[bool | None, doc("Whether it may only read, as last seen.")] = None
    replaced_fingerprints: Annotated[
        tuple[str, ...], doc("Keys that this one replaces, and that are still to be removed.")
    ] = ()
    source_uid: Annotated[str, doc("UID of the Secret or ConfigMap whose key GitHub holds.")] = (
        field(default="", name="sourceUID")
    )
    source_resource_version: Annotated[str, doc("The version of that object.")] = ""

    @property
    def has_identity(self) -> bool:
        return bool(self.fingerprint)

    @property
    def external_id(self) -> int:
        return self.key_id

    @property
    def source_versions(self) -> dict[str, tuple[str, str]]:
        return {SOURCE: (self.source_uid, self.source_resource_version)}


MODEL = Model(
    kind="GitHubDeployKey",
    plural="githubdeploykeys",
    short_name="ghdeploykey",
    description="An SSH key that gives access to one repository.",
    finalizer_name="deploy-key-finalizer",
    spec=DeployKeySpec,
    status=DeployKeyStatus,
    generable=True,
    reasons=ReadyReasons.of("DeployKey"),
    columns=(
        REPOSITORY_COLUMN,
        Column("Title", ".spec.title"),
        Column("Read Only", ".status.readOnly", "boolean"),
        POLICY_COLUMN,
        Column("Fingerprint", ".status.fingerprint", wide=True),
    ),
)
