"""The GitHubActionsVariable resource."""

from collections.abc import Hashable, Iterator
from typing import Annotated, ClassVar

from controller.api.fields import (
    Validation,
    doc,
    exactly_one_of,
)
from controller.api.model import Model, ReadyReasons
from controller.api.references import SECRET, SourceRef
from controller.kinds.shared.actions.model import (
    SOURCE,
    VALUE_FROM,
    ActionsSpec,
    ActionsStatus,
    ActionsTarget,
    columns,
)
from controller.kinds.shared.sources import SecretOrConfigMap, sources_in
from controller.kinds.shared.targets import TARGET


def concealed_tag(name: str) -> Hashable:
    """The tag of a variable that takes its value from a Secret."""
    return "variable from a Secret", name.casefold()


class VariableSpec(ActionsSpec, frozen=True, kw_only=True):
    validations: ClassVar[tuple[Validation, ...]] = (exactly_one_of("value", "valueFrom"),)

    target: Annotated[ActionsTarget, TARGET]
    value: Annotated[str | None, doc("The value itself.")] = None
    value_from: Annotated[SecretOrConfigMap | None, VALUE_FROM] = None

    def __post_init__(self) -> None:
        if (self.value is None) == (not self.sources("")):
            raise ValueError(self.validations[0].message)

    def tags(self) -> Iterator[Hashable]:
        if any(source.ref.kind == SECRET for source in self.sources("").values()):
            yield concealed_tag(self.name)

    def sources(self, namespace: str) -> dict[str, SourceRef]:
        return sources_in(namespace, {SOURCE: self.value_from})


class VariableStatus(ActionsStatus, frozen=True, kw_only=True):
    variable_name: Annotated[str, doc("The variable's name.")] = ""

    @property
    def has_identity(self) -> bool:
        return bool(self.variable_name)


MODEL = Model(
    kind="GitHubActionsVariable",
    plural="githubactionsvariables",
    short_name="ghvar",
    description=(
        "An Actions variable of a repository, an environment or the organisation. "
        "GitHub keeps it as plain text."
    ),
    finalizer_name="actions-variable-finalizer",
    spec=VariableSpec,
    status=VariableStatus,
    core=True,
    generable=True,
    reasons=ReadyReasons.of("Variable"),
    columns=columns("Variable"),
)
