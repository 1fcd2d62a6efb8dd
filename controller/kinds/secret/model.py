"""The GitHubActionsSecret resource."""

from typing import Annotated

from controller.api.fields import doc
from controller.api.model import Model, ReadyReasons
from controller.api.references import SourceRef
from controller.kinds.shared.actions.model import (
    SOURCE,
    VALUE_FROM,
    ActionsSpec,
    ActionsStatus,
    columns,
)
from controller.kinds.shared.sources import FromSecret, sources_in


class SecretSpec(ActionsSpec, frozen=True, kw_only=True):
    value_from: Annotated[FromSecret, VALUE_FROM]

    def sources(self, namespace: str) -> dict[str, SourceRef]:
        return sources_in(namespace, {SOURCE: self.value_from})


class SecretStatus(ActionsStatus, frozen=True, kw_only=True):
    secret_name: Annotated[str, doc("The secret's name.")] = ""
    source_secret_key: Annotated[str, doc("The key whose value GitHub holds.")] = ""
    value_digest: Annotated[
        str, doc("A digest of that value, keyed by the credential so that it cannot be guessed.")
    ] = ""
    uploaded_at: Annotated[str, doc("When the operator last uploaded it, by GitHub's clock.")] = ""

    @property
    def has_identity(self) -> bool:
        return bool(self.secret_name)


MODEL = Model(
    kind="GitHubActionsSecret",
    plural="githubactionssecrets",
    short_name="ghsecret",
    description="An Actions secret of a repository, an environment or the organisation.",
    finalizer_name="actions-secret-finalizer",
    spec=SecretSpec,
    status=SecretStatus,
    core=True,
    reasons=ReadyReasons.of("Secret"),
    columns=columns("Secret"),
)
