"""GitHubProviderConfig: an organisation, and the credential that manages it."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

from msgspec import Meta, field

from controller.api.base import Object, Spec, Status
from controller.api.fields import FIXED, Id, Text, Validation, Value, doc, exactly_one_of
from controller.api.model import Column, Model, ReadyReasons
from controller.api.references import PROVIDER, GlobalKey, Ref


class GitHubApp(Value, frozen=True, kw_only=True):
    app_id: Annotated[Text, doc("The App's numeric ID or its client ID, as a string.")] = field(
        name="appID"
    )
    installation_id: Annotated[Id, doc("ID of the App's installation on the organisation.")] = (
        field(name="installationID")
    )
    private_key_secret_ref: Annotated[
        GlobalKey, doc("The App's RSA private key in PEM form, PKCS#1 or PKCS#8.")
    ]


class Credentials(Value, frozen=True, kw_only=True):
    validations: ClassVar[tuple[Validation, ...]] = (exactly_one_of("secretRef", "githubApp"),)

    secret_ref: Annotated[GlobalKey | None, doc("A personal access token.")] = None
    github_app: Annotated[
        GitHubApp | None, doc("A GitHub App. Its tokens are obtained and renewed for you.")
    ] = None

    def __post_init__(self) -> None:
        if (self.secret_ref is None) == (self.github_app is None):
            raise ValueError(self.validations[0].message)

    @property
    def secret(self) -> GlobalKey:
        if self.github_app:
            return self.github_app.private_key_secret_ref
        assert self.secret_ref
        return self.secret_ref


class AccessRule(Value, frozen=True, kw_only=True):
    namespaces: Annotated[tuple[Text, ...], doc("Namespaces that the rule admits, as globs.")]
    kinds: Annotated[
        tuple[Text, ...] | None, doc("Kinds that it admits, such as GitHubTeam. Omitted: all.")
    ] = None
    repositories: Annotated[
        tuple[Text, ...] | None,
        doc(
            "GitHub repository names that it admits, as globs. When set, the rule admits only "
            "repositories and what is in them, and nothing that belongs to the organisation."
        ),
    ] = None


class ProviderSpec(Spec, frozen=True, kw_only=True):
    organization: Annotated[Text, FIXED, doc("The organisation's login.")]
    api_url: Annotated[
        str,
        Meta(pattern=r"^https?://.+"),
        FIXED,
        doc(
            "Root of the REST API: `https://HOST/api/v3` for Enterprise Server, "
            "`https://api.SUBDOMAIN.ghe.com` for GHE.com."
        ),
    ] = field(default="https://api.github.com", name="apiURL")
    suspended: Annotated[
        bool,
        Meta(extra_json_schema={"default": False}),
        doc("Stops all GitHub requests and credential reads for everything that uses this."),
    ] = False
    credentials: Annotated[Credentials, doc("How to sign in. A change needs no restart.")]
    ca_bundle_ref: Annotated[
        GlobalKey | None, doc("PEM certificates to trust for this host, beside the system's.")
    ] = None
    webhook_secret_ref: Annotated[
        GlobalKey | None,
        doc("The secret of the organisation's webhook. Omitted: none is accepted."),
    ] = None
    access: Annotated[
        tuple[AccessRule, ...] | None,
        doc("Who may use this provider: an object needs one rule that admits it. Omitted: anyone."),
    ] = None

    @property
    def root(self) -> str:
        return self.api_url.rstrip("/")

    @property
    def home(self) -> tuple[str, str]:
        """Equal for two providers of the same organisation."""
        return self.root.casefold(), self.organization.casefold()

    def references(self, namespace: str) -> Iterator[Ref]:
        yield self.credentials.secret.ref
        if self.ca_bundle_ref:
            yield self.ca_bundle_ref.ref


class ProviderStatus(Status, frozen=True, kw_only=True):
    stretched_drift_interval: Annotated[
        str, doc("How far apart drift checks are, while rate limits cannot cover the interval.")
    ] = ""


Provider = Object[ProviderSpec, ProviderStatus]

MODEL = Model(
    kind=PROVIDER,
    plural="githubproviderconfigs",
    short_name="ghprovider",
    description="A GitHub organisation and the credential that manages it.",
    finalizer_name="provider-config-finalizer",
    namespaced=False,
    core=True,
    spec=ProviderSpec,
    status=ProviderStatus,
    reasons=ReadyReasons(*["CredentialsAvailable"] * 3),
    columns=(
        Column("Organization", ".spec.organization"),
        Column("API URL", ".spec.apiURL"),
        Column("Suspended", ".spec.suspended", "boolean"),
    ),
)
