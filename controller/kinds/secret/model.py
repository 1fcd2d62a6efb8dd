"""The GitHubActionsSecret resource."""

from typing import Annotated

from controller.api.model import Model, ReadyReasons
from controller.kinds.shared.actions.model import ActionsTarget, SecretSpec, SecretStatus, columns
from controller.kinds.shared.targets import TARGET


class ActionsSecretSpec(SecretSpec, frozen=True, kw_only=True):
    target: Annotated[ActionsTarget, TARGET]


MODEL = Model(
    kind="GitHubActionsSecret",
    plural="githubactionssecrets",
    short_name="ghsecret",
    description="An Actions secret of a repository, an environment or the organisation.",
    finalizer_name="actions-secret-finalizer",
    spec=ActionsSecretSpec,
    status=SecretStatus,
    core=True,
    generable=True,
    reasons=ReadyReasons.of("Secret"),
    columns=columns("Secret"),
)
