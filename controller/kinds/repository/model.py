"""The GitHubRepository resource."""

import re
from collections.abc import Hashable, Iterator
from typing import Annotated, Any, ClassVar, Literal, Self

from msgspec import Meta, field
from msgspec.structs import replace

from controller.api.base import GENERATED_BY, InEffect, ManagedSpec, ManagedStatus
from controller.api.fields import FIXED, SET, Id, Text, Validation, Value, doc, keyed_by, not_both
from controller.api.lists import (
    ENTRY_COUNTS,
    HOW_LISTS_WORK,
    Entries,
    EntryCounts,
    Roles,
    UserIds,
    idle_pins,
    mistake_in,
    of_users,
)
from controller.api.model import ORGANIZATION_COLUMN, POLICY_COLUMN, Column, Model, ReadyReasons
from controller.api.provenance import Generated, Given, PolicyVisibility
from controller.api.references import REPOSITORY, ProviderName, Ref, provider_ref
from controller.api.undeclared import (
    FINDINGS,
    RULES,
    UNDECLARED_COLUMN,
    Mode,
    Rules,
    Undeclared,
    checked,
)
from controller.kinds.repository.parts.autolinks.model import Autolink, problem_of_autolinks
from controller.kinds.repository.parts.custom_properties import model as properties
from controller.kinds.repository.parts.labels.model import Label, problem_of_labels
from controller.kinds.repository.parts.pages.model import Pages
from controller.kinds.repository.parts.security.model import Security
from controller.kinds.shared.actions_policy.model import RepositoryActions
from controller.kinds.shared.organization import ORGANIZATION_SETTINGS

# GitHub may rewrite other characters to `-`, and the result could be somebody else's repository.
_NAME = re.compile(r"(?!\.\.?$)[A-Za-z0-9._-]{1,100}")
_TOPIC = re.compile(r"[a-z0-9][a-z0-9-]{0,49}")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f]")
MAX_DESCRIPTION = 350

# For each title that GitHub offers, the messages that it accepts with it. The first is its default.
MERGE_MESSAGES = {"MERGE_MESSAGE": ("PR_TITLE",), "PR_TITLE": ("PR_BODY", "BLANK")}
SQUASH_MESSAGES = {
    "COMMIT_OR_PR_TITLE": ("COMMIT_MESSAGES",),
    "PR_TITLE": ("COMMIT_MESSAGES", "PR_BODY", "BLANK"),
}


class Features(Value, frozen=True, kw_only=True):
    issues: Annotated[bool | None, doc("Issues.")] = None
    projects: Annotated[bool | None, doc("Projects.")] = None
    wiki: Annotated[bool | None, doc("The wiki.")] = None
    discussions: Annotated[bool | None, doc("Discussions.")] = None


class MergeMethods(Value, frozen=True, kw_only=True):
    allow_auto_merge: Annotated[bool | None, doc("Pull requests may merge automatically.")] = None
    allow_merge_commit: Annotated[bool | None, doc("Merge commits are allowed.")] = None
    allow_rebase_merge: Annotated[bool | None, doc("Rebase merges are allowed.")] = None
    allow_squash_merge: Annotated[bool | None, doc("Squash merges are allowed.")] = None
    allow_update_branch: Annotated[
        bool | None, doc("A pull request always offers to update its branch.")
    ] = None


class MergeOptions(MergeMethods, frozen=True, kw_only=True):
    merge_commit_title: Annotated[
        Literal["PR_TITLE", "MERGE_MESSAGE"] | None, doc("Default title of a merge commit.")
    ] = None
    merge_commit_message: Annotated[
        Literal["PR_BODY", "PR_TITLE", "BLANK"] | None,
        doc("Default message of a merge commit. PR_TITLE goes with the title MERGE_MESSAGE alone."),
    ] = None
    squash_merge_commit_title: Annotated[
        Literal["PR_TITLE", "COMMIT_OR_PR_TITLE"] | None, doc("Default title of a squash commit.")
    ] = None
    squash_merge_commit_message: Annotated[
        Literal["PR_BODY", "COMMIT_MESSAGES", "BLANK"] | None,
        doc("Default message of a squash commit. PR_BODY and BLANK need the title PR_TITLE."),
    ] = None

    def problem(self) -> str | None:
        pairs = (
            ("mergeCommit", self.merge_commit_title, self.merge_commit_message, MERGE_MESSAGES),
            (
                "squashMergeCommit",
                self.squash_merge_commit_title,
                self.squash_merge_commit_message,
                SQUASH_MESSAGES,
            ),
        )
        for prefix, title, message, accepted in pairs:
            if title and message and message not in accepted[title]:
                return (
                    f"spec.mergeOptions.{prefix}Message: with the title {title}, GitHub accepts "
                    f"only {' or '.join(accepted[title])}"
                )
        if {self.allow_merge_commit, self.allow_rebase_merge, self.allow_squash_merge} == {False}:
            return "spec.mergeOptions: GitHub needs one of merge, rebase and squash to be allowed"
        return None


class ObservedMergeOptions(MergeMethods, frozen=True, kw_only=True):
    merge_commit_title: Annotated[str | None, doc("Default title of a merge commit.")] = None
    merge_commit_message: Annotated[str | None, doc("Default message of a merge commit.")] = None
    squash_merge_commit_title: Annotated[str | None, doc("Default title of a squash.")] = None
    squash_merge_commit_message: Annotated[str | None, doc("Default message of a squash.")] = None


class Template(Value, frozen=True, kw_only=True):
    owner: Annotated[Text, doc("The template's owner in GitHub.")]
    repository: Annotated[Text, doc("The template's name in GitHub.")]
    include_all_branches: Annotated[bool, doc("Copy every branch, not only the default.")] = False


@checked
class RepositoryRules(Rules, frozen=True, kw_only=True):
    teams: Annotated[Mode, doc("Grants to teams.")] = None
    collaborators: Annotated[Mode, doc("Direct grants to users, and open invitations.")] = None
    rulesets: Annotated[Mode, doc("Its own rulesets.")] = None
    branch_protections: Annotated[Mode, doc("Branch protection rules, by pattern.")] = None
    environments: Annotated[Mode, doc("Environments, with all that is in them.")] = None
    secrets: Annotated[Mode, doc("Actions secrets.")] = None
    variables: Annotated[Mode, doc("Actions variables.")] = None
    dependabot_secrets: Annotated[Mode, doc("Dependabot secrets.")] = None
    webhooks: Annotated[Mode, doc("Webhooks, by host.")] = None
    deploy_keys: Annotated[Mode, doc("Deploy keys, by title.")] = None
    labels: Annotated[Mode, doc("Labels that `spec.labels` lacks.")] = None
    autolinks: Annotated[Mode, doc("Autolinks that `spec.autolinks` lacks, by prefix.")] = None


class RepositorySpec(ManagedSpec, frozen=True, kw_only=True):
    validations: ClassVar[tuple[Validation, ...]] = (not_both("template", "autoInit"),)
    pin_field: ClassVar[str] = "spec.repositoryID"

    provider_config_ref: ProviderName = "default"
    name: Annotated[Text, doc("The repository's name. Editing it renames the repository.")]
    repository_id: Annotated[
        Id | None,
        doc(
            "Pins the repository by its ID in GitHub, so that none is created and no other is "
            "adopted. Editing it leaves the old one as it is."
        ),
    ] = field(default=None, name="repositoryID")
    organization: Annotated[
        str | None, FIXED, doc("Has no effect. The provider gives the organisation.")
    ] = None
    visibility: Annotated[
        Literal["public", "private", "internal"] | None,
        doc("Who can see it. Omitted: created private, then unmanaged."),
    ] = None
    description: Annotated[str | None, doc("One line about it. An empty string clears it.")] = None
    homepage: Annotated[str | None, doc("Its web site. An empty string clears it.")] = None
    topics: Annotated[
        Annotated[tuple[str, ...], Meta(max_length=20), SET] | None,
        doc("All of its topics, in any order or letter case. An empty list clears them."),
    ] = None
    features: Annotated[Features | None, doc("Features to turn on or off.")] = None
    delete_branch_on_merge: Annotated[
        bool | None, doc("Delete a pull request's branch once it is merged.")
    ] = None
    is_template: Annotated[bool | None, doc("Offer it as a template.")] = None
    vulnerability_alerts: Annotated[bool | None, doc("Dependabot alerts.")] = None
    merge_options: Annotated[MergeOptions | None, doc("How pull requests are merged.")] = None
    default_branch: Annotated[
        Text | None, doc("The default branch. A new repository's first branch is renamed to it.")
    ] = None
    allow_forking: Annotated[bool | None, doc("Whether it may be forked while private.")] = None
    web_commit_signoff_required: Annotated[
        bool | None, doc("Commits made on the web site must be signed off.")
    ] = None
    security: Annotated[Security | None, doc("Security features to turn on or off.")] = None
    pages: Annotated[Pages | None, doc("Its GitHub Pages site.")] = None
    labels: Annotated[
        Annotated[tuple[Label, ...], keyed_by("name")] | None,
        doc("Labels that it has. Any others are left alone."),
    ] = None
    autolinks: Annotated[
        Annotated[tuple[Autolink, ...], keyed_by("keyPrefix")] | None,
        doc("Autolinks that it has. Any others are left alone."),
    ] = None
    actions: Annotated[RepositoryActions | None, doc("What GitHub Actions may do in it.")] = None
    custom_properties: properties.CustomProperties = None
    archived: Annotated[
        bool | None, doc("Read-only. Archiving comes after all else, and unarchiving before.")
    ] = None
    auto_init: Annotated[bool | None, FIXED, doc("On creation, make a first commit.")] = None
    template: Annotated[Template | None, FIXED, doc("On creation, copy this template.")] = None
    recreate_policy: Annotated[
        Literal["Always", "Never"] | None,
        doc("Whether to create it again, empty, if it is deleted in GitHub. Omitted: Always."),
    ] = None
    teams: Annotated[Roles, doc(f"The role of each team, by its slug. {HOW_LISTS_WORK}")] = None
    collaborators: Annotated[
        Roles, doc(f"The direct role of each user, by login. {HOW_LISTS_WORK}")
    ] = None
    user_ids: UserIds = field(default=None, name="userIDs")
    undeclared: Annotated[RepositoryRules | None, RULES] = None
    deletion_policy: Annotated[
        Literal["Orphan", "Archive", "Delete"],
        doc("What deleting this object does: leave the repository, archive it, or destroy it."),
    ] = "Orphan"

    @property
    def external_name(self) -> str:
        return self.name

    @property
    def repository_name(self) -> str:
        return self.name

    @property
    def pin(self) -> int:
        return self.repository_id or 0

    def pinned_to(self, external_id: int) -> Self:
        return replace(self, repository_id=external_id)

    @property
    def repository_visibility(self) -> str | None:
        return self.visibility

    @property
    def topic_set(self) -> tuple[str, ...] | None:
        if self.topics is None:
            return None
        return tuple(sorted({topic.strip().lower() for topic in self.topics} - {""}))

    def parent(self, namespace: str) -> Ref:
        return provider_ref(self.provider_config_ref)

    def lists(self, own_name: str) -> Iterator[Entries]:
        def granting(role: str) -> dict[str, Any]:
            return {"repositoryRef": {"name": own_name}, "permission": role}

        if self.teams is not None:
            specs = {k: {"teamSlug": k.strip(), **granting(it)} for k, it in self.teams.items()}
            yield Entries("teams", "GitHubRepositoryTeamAccess", specs)
        if self.collaborators is not None:
            given = {login: granting(role) for login, role in self.collaborators.items()}
            yield of_users("collaborators", "GitHubRepositoryCollaborator", given, self.user_ids)

    @property
    def thaws(self) -> bool:
        return self.archived is False

    def tags(self) -> Iterator[Hashable]:
        return properties.tags_of(self.custom_properties, self.name)

    def awaits(self) -> Iterator[Hashable]:
        yield ORGANIZATION_SETTINGS
        yield from properties.definitions_of(self.custom_properties)

    def problem(self) -> str | None:
        if mistake := properties.mistake_in(self.custom_properties):
            return mistake
        if not _NAME.fullmatch(self.name):
            return "spec.name: use 1 to 100 letters, digits, '.', '_' and '-'"
        description = (self.description or "").strip()
        if len(description) > MAX_DESCRIPTION or _CONTROL_CHARACTER.search(description):
            return f"spec.description: use one line of at most {MAX_DESCRIPTION} characters"
        for topic in self.topic_set or ():
            if not _TOPIC.fullmatch(topic):
                return (
                    f"spec.topics: {topic[:60]!r} is not a topic; use up to 50 letters, digits "
                    "and hyphens, and no hyphen first"
                )
        problems = (
            mistake_in(self.lists("")),
            self.merge_options.problem() if self.merge_options else None,
            self.security.problem(self.vulnerability_alerts) if self.security else None,
            self.pages.problem() if self.pages else None,
            problem_of_labels(self.labels or ()),
            problem_of_autolinks(self.autolinks or ()),
            self.actions.problem() if self.actions else None,
        )
        return next(filter(None, problems), None)

    def without_effect(self, in_effect: InEffect) -> Iterator[str]:
        yield from super().without_effect(in_effect)
        if self.organization and self.organization.casefold() != in_effect.organization.casefold():
            yield (
                f"spec.organization: has no effect; the repository is in {in_effect.organization}, "
                f"its provider's organisation, and not in {self.organization}"
            )
        if self.pin and self.recreate_policy == "Always":
            yield "spec.recreatePolicy: has no effect; a pinned repository is never created"
        if self.allow_forking is False and self.visibility == "public":
            yield "spec.allowForking: has no effect; anyone can fork a public repository"
        yield from idle_pins(self.lists(""), self.user_ids)
        yield from self.pages.without_effect() if self.pages else ()


class RepositoryStatus(ManagedStatus, frozen=True, kw_only=True):
    repository_id: Annotated[int, doc("The repository's ID in GitHub.")] = 0
    name: Annotated[str, doc("Its name, as last seen.")] = ""
    declared_name: Annotated[str, doc("The last name on which the spec and GitHub agreed.")] = ""
    url: Annotated[str, doc("Its web address.")] = ""
    visibility: Annotated[str, doc("Its visibility, as last seen.")] = ""
    description: Annotated[str, doc("Its description, as last seen.")] = ""
    homepage: Annotated[str, doc("Its web site, as last seen.")] = ""
    topics: Annotated[tuple[str, ...], SET, doc("Its topics, as last seen.")] = ()
    delete_branch_on_merge: Annotated[bool, doc("Whether merged branches are deleted.")] = False
    is_template: Annotated[bool, doc("Whether it is a template.")] = False
    archived: Annotated[bool, doc("Whether it is archived.")] = False
    vulnerability_alerts: Annotated[
        bool | None, doc("Whether Dependabot alerts are on. Present while the spec sets it.")
    ] = None
    features: Annotated[Features | None, doc("Its features, as last seen.")] = None
    merge_options: Annotated[
        ObservedMergeOptions | None, doc("Its merge settings, if the credential may see them.")
    ] = None
    pages_url: Annotated[
        str | None, doc("The address of its Pages site. Present while the spec has `pages`.")
    ] = field(default=None, name="pagesURL")
    label_ids: Annotated[
        dict[str, str] | None, doc("The node ID of each declared label, by its lower-case name.")
    ] = field(default=None, name="labelIDs")
    numeric_autolinks: Annotated[
        tuple[str, ...],
        SET,
        doc("The declared autolinks that match only digits, where the spec does not say."),
    ] = ()
    first_branch_pending: Annotated[
        bool, doc("This object has just created it, and may still rename its first branch.")
    ] = False
    undeclared: Annotated[Undeclared | None, FINDINGS] = None
    entries: Annotated[EntryCounts | None, ENTRY_COUNTS] = None
    policies: Annotated[tuple[Given, ...], doc("Which policy gives which value.")] = ()
    policy_visibility: Annotated[
        PolicyVisibility | None, doc("What policies have said of its visibility.")
    ] = None
    generated: Annotated[Generated | None, GENERATED_BY] = None

    @property
    def frozen(self) -> bool:
        return self.archived

    @property
    def has_identity(self) -> bool:
        return bool(self.repository_id)

    @property
    def external_id(self) -> int:
        return self.repository_id

    @property
    def scope_name(self) -> str:
        return self.name

    @property
    def declared_repository(self) -> str:
        return self.declared_name

    @property
    def seen_by_dependants(self) -> Hashable:
        return self.name, self.archived


MODEL = Model(
    kind=REPOSITORY,
    plural="githubrepositories",
    short_name="ghrepo",
    description="A repository and its settings. A setting that is omitted is left as it is.",
    finalizer_name="repository-finalizer",
    renameable=True,
    labelled=True,
    spec=RepositorySpec,
    status=RepositoryStatus,
    core=True,
    generable=True,
    reasons=ReadyReasons.of("Repository"),
    columns=(
        Column("Provider", ".spec.providerConfigRef"),
        ORGANIZATION_COLUMN,
        Column("Repository", ".spec.name"),
        Column("Visibility", ".status.visibility"),
        POLICY_COLUMN,
        UNDECLARED_COLUMN,
    ),
)
