"""The GitHubDependabotSecret resource."""

from controller.api.model import POLICY_COLUMN, REPOSITORY_COLUMN, Column, Model, ReadyReasons
from controller.kinds.shared.actions.model import SecretSpec, SecretStatus
from controller.kinds.shared.targets import SCOPE_COLUMN


class DependabotSecretSpec(SecretSpec, frozen=True, kw_only=True):
    """It has an Actions secret's fields, but for `target.environmentRef`."""


MODEL = Model(
    kind="GitHubDependabotSecret",
    plural="githubdependabotsecrets",
    short_name="ghdepsecret",
    description="A Dependabot secret of a repository or the organisation.",
    finalizer_name="dependabot-secret-finalizer",
    spec=DependabotSecretSpec,
    status=SecretStatus,
    generable=True,
    reasons=ReadyReasons.of("Secret"),
    columns=(SCOPE_COLUMN, REPOSITORY_COLUMN, Column("Secret", ".spec.name"), POLICY_COLUMN),
)
