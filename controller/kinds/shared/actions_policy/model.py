"""The `actions` field of an organisation and of a repository. Attributes have their REST names."""

from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import asdict

from controller.api.fields import Text, Value, doc, keyed_by
from controller.api.references import RepositoryRef
from controller.kinds.shared.actions_policy.values import Values, normalized

MAX_PATTERNS = 1000
MAX_REPOSITORY_REFS = 1000


class SelectedActions(Value, frozen=True, kw_only=True):
    github_owned_allowed: Annotated[bool | None, doc("Allow the actions that GitHub makes.")] = None
    verified_allowed: Annotated[
        bool | None, doc("Allow those of the Marketplace's verified creators.")
    ] = None
    patterns_allowed: Annotated[
        Annotated[tuple[Text, ...], Meta(max_length=MAX_PATTERNS)] | None,
        doc("All other actions to allow, such as `docker/*` or `octo/setup@v2`. Order is ignored."),
    ] = None


class ActionsPolicy(Value, frozen=True, kw_only=True):
    allowed_actions: Annotated[
        Literal["all", "local_only", "selected"] | None,
        doc("Which actions and reusable workflows may run. `local_only`: the organisation's own."),
    ] = None
    selected_actions: Annotated[
        SelectedActions | None, doc("With `allowedActions: selected`, what may run besides those.")
    ] = None
    sha_pinning_required: Annotated[
        bool | None, doc("Workflows must name each action by its full commit SHA.")
    ] = None
    default_workflow_permissions: Annotated[
        Literal["read", "write"] | None,
        doc("What `GITHUB_TOKEN` may do in a workflow that does not say."),
    ] = None
    can_approve_pull_request_reviews: Annotated[
        bool | None, doc("Workflows may open and approve pull requests.")
    ] = None

    def declared(self) -> Values:
        """All but the list of repositories, which has to be resolved."""
        selected = asdict(self.selected_actions) if self.selected_actions else {}
        values = asdict(self) | selected | {"selected_actions": None}
        values.pop("selected_repository_refs", None)
        return normalized(values)

    def problem(self) -> str | None:
        if self.selected_actions and self.allowed_actions != "selected":
            return "spec.actions.selectedActions: needs `allowedActions: selected`"
        for pattern in self.declared().get("patterns_allowed", ()):
            if not pattern or "," in pattern:
                return (
                    f"spec.actions.selectedActions.patternsAllowed: {pattern[:60]!r} is not one "
                    "pattern; give each an entry of its own"
                )
        return None


class RepositoryActions(ActionsPolicy, frozen=True, kw_only=True):
    enabled: Annotated[bool | None, doc("Whether workflows run at all.")] = None
    access_level: Annotated[
        Literal["none", "organization", "user"] | None,
        doc("Whose workflows may use the actions in this repository, if it is not public."),
    ] = None


class OrganizationActions(ActionsPolicy, frozen=True, kw_only=True):
    enabled_repositories: Annotated[
        Literal["all", "none", "selected"] | None, doc("In which repositories workflows may run.")
    ] = None
    selected_repository_refs: Annotated[
        Annotated[tuple[RepositoryRef, ...], Meta(max_length=MAX_REPOSITORY_REFS), keyed_by("name")]
        | None,
        doc("With `enabledRepositories: selected`, all of them. An empty list: none."),
    ] = None

    def problem(self) -> str | None:
        if self.selected_repository_refs is not None and self.enabled_repositories != "selected":
            return "spec.actions.selectedRepositoryRefs: needs `enabledRepositories: selected`"
        return super().problem()


def field_of(name: str) -> str:
    """Where a spec has the value that GitHub calls `name`."""
    for prefix, holder in (
        ("actions.selectedActions", SelectedActions),
        ("actions", RepositoryActions),
        ("actions", OrganizationActions),
    ):
        fields = dict(zip(holder.__struct_fields__, holder.__struct_encode_fields__, strict=True))
        if name in fields:
            return f"{prefix}.{fields[name]}"
    raise KeyError(name)
