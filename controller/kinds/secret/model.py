"""The GitHubActionsSecret resource."""

from typing import Annotated

from controller.api.fields import Value, doc
from controller.api.model import Model, ReadyReasons
from controller.api.references import LocalKey, SourceRef
from controller.kinds.shared.actions.model import VALUE_FROM, ActionsSpec, ActionsStatus, columns


class ValueFrom(Value, frozen=True, kw_only=True):
    secret_key_ref: Annotated[LocalKey, doc("A key of a Secret, used byte for byte.")]


class SecretSpec(ActionsSpec, frozen=True, kw_only=True):
    value_from: Annotated[ValueFrom, VALUE_FROM]

    def source(self, namespace: str) -> SourceRef:
        return self.value_from.secret_key_ref.within(namespace)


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
