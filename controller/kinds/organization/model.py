"""The GitHubOrganization resource. Settings have their REST names, but for `display_name`."""

from collections.abc import Hashable, Iterator
from typing import Annotated, Literal

from msgspec import Meta, field

from controller.api.base import InEffect, ManagedSpec, ManagedStatus
from controller.api.fields import UNPUBLISHED, Text, doc
from controller.api.lists import (
    ENTRY_COUNTS,
    HOW_LISTS_WORK,
    Entries,
    EntryCounts,
    Logins,
    UserIds,
    idle_pins,
    mistake_in,
    of_users,
)
from controller.api.model import ORGANIZATION_COLUMN, Column, Model, ReadyReasons
from controller.api.references import ProviderName, Ref, provider_ref
from controller.api.undeclared import (
    FINDINGS,
    RULES,
    UNDECLARED_COLUMN,
    Mode,
    Rules,
    Undeclared,
    checked,
)
from controller.kinds.shared.actions_policy.model import OrganizationActions
from controller.kinds.shared.organization import ORGANIZATION_POLICY, ORGANIZATION_SETTINGS

MAX_DESCRIPTION = 160

Flag = bool | None


@checked
class OrganizationRules(Rules, frozen=True, kw_only=True):
    members: Annotated[Mode, doc("Members and owners, and open invitations.")] = None
    teams: Annotated[Mode, doc("Teams, by slug.")] = None
    outside_collaborators: Annotated[
        Mode, doc("Outsiders whom no object gives any repository.")
    ] = None
    role_assignments: Annotated[
        Mode, doc("Organisation roles, as `ROLE/LOGIN` or `ROLE/SLUG`.")
    ] = None
    rulesets: Annotated[Mode, doc("The organisation's rulesets.")] = None
    webhooks: Annotated[Mode, doc("Its webhooks, by host.")] = None
    secrets: Annotated[Mode, doc("Its Actions secrets.")] = None
    variables: Annotated[Mode, doc("Its Actions variables.")] = None
    repositories: Annotated[
        Literal["Ignore", "Report"] | None, doc("Repositories, which are never removed.")
    ] = None


class OrganizationSpec(ManagedSpec, frozen=True, kw_only=True):
    provider_config_ref: ProviderName = "default"

    display_name: Annotated[str | None, doc("The name on its profile. The login stays.")] = None
    description: Annotated[
        Annotated[str, Meta(max_length=MAX_DESCRIPTION)] | None, doc("The text on its profile.")
    ] = None
    company: Annotated[str | None, doc("The company on its profile.")] = None
    blog: Annotated[str | None, doc("The web site on its profile.")] = None
    location: Annotated[str | None, doc("The place on its profile.")] = None
    email: Annotated[str | None, doc("The public e-mail address on its profile.")] = None
    twitter_username: Annotated[str | None, doc("The X handle on its profile.")] = None
    billing_email: Annotated[Text | None, doc("Where receipts go. It is not public.")] = None

    default_repository_permission: Annotated[
        Literal["admin", "none", "read", "write"] | None,
        doc("The base permission: every member's role on every repository. Lowering is a removal."),
    ] = None
    has_organization_projects: Annotated[Flag, doc("The organisation can have projects.")] = None
    has_repository_projects: Annotated[Flag, doc("Its repositories can have projects.")] = None
    members_can_create_repositories: Annotated[
        Flag, doc("Members can create repositories of at least one visibility.")
    ] = None
    members_can_create_public_repositories: Annotated[Flag, doc("They can create public ones.")] = (
        None
    )
    members_can_create_private_repositories: Annotated[
        Flag, doc("They can create private ones. Without public ones, it needs GitHub Enterprise.")
    ] = None
    members_can_create_internal_repositories: Annotated[
        Flag, doc("They can create internal ones. It needs GitHub Enterprise.")
    ] = None
    members_can_create_pages: Annotated[
        Flag, doc("Members can publish Pages sites of at least one visibility.")
    ] = None
    members_can_create_public_pages: Annotated[
        Flag, doc("They can publish public ones. Not on Enterprise Server.")
    ] = None
    members_can_create_private_pages: Annotated[
        Flag, doc("They can publish private ones. Not on Enterprise Server.")
    ] = None
    members_can_fork_private_repositories: Annotated[
        Flag, doc("Private repositories may allow forks.")
    ] = None
    web_commit_signoff_required: Annotated[
        Flag, doc("Commits made on the web site must be signed off, in every repository.")
    ] = None
    deploy_keys_enabled_for_repositories: Annotated[
        Flag, doc("Deploy keys can be added and used. Turning it off is a removal.")
    ] = None
    actions: Annotated[
        OrganizationActions | None, doc("What GitHub Actions may do. No repository can allow more.")
    ] = None
    owners: Annotated[Logins, doc(f"The logins of its owners. {HOW_LISTS_WORK}")] = None
    members: Annotated[Logins, doc("Those of its other members, likewise.")] = None
    user_ids: UserIds = field(default=None, name="userIDs")
    undeclared: Annotated[OrganizationRules | None, RULES] = None

    # The organisation is never deleted.
    deletion_policy: Annotated[Literal["Orphan"], UNPUBLISHED] = "Orphan"

    @property
    def external_name(self) -> str:
        """The provider names the organisation, so all objects for it have to be rivals."""
        return "organization"

    def parent(self, namespace: str) -> Ref:
        return provider_ref(self.provider_config_ref)

    def uses(self, namespace: str) -> Iterator[Ref]:
        refs = self.actions and self.actions.selected_repository_refs
        return (ref.within(namespace) for ref in refs or ())

    def tags(self) -> Iterator[Hashable]:
        yield ORGANIZATION_SETTINGS
        if self.actions:
            yield ORGANIZATION_POLICY

    def lists(self, own_name: str) -> Iterator[Entries]:
        for name, role in (("owners", "admin"), ("members", "member")):
            if (logins := getattr(self, name)) is not None:
                fields = {"providerConfigRef": self.provider_config_ref, "role": role}
                given = dict.fromkeys(logins, fields)
                yield of_users(name, "GitHubOrganizationMember", given, self.user_ids)

    def without_effect(self, in_effect: InEffect) -> Iterator[str]:
        yield from super().without_effect(in_effect)
        yield from idle_pins(self.lists(""), self.user_ids)

    def problem(self) -> str | None:
        repositories = (
            self.members_can_create_public_repositories,
            self.members_can_create_private_repositories,
            # It is never turned on unless the spec says so.
            bool(self.members_can_create_internal_repositories),
        )
        pages = self.members_can_create_public_pages, self.members_can_create_private_pages
        return (
            _contradiction("Repositories", self.members_can_create_repositories, repositories)
            or _contradiction("Pages", self.members_can_create_pages, pages)
            or (self.actions.problem() if self.actions else None)
            or mistake_in(self.lists(""))
        )


def _contradiction(noun: str, wide: Flag, specific: tuple[Flag, ...]) -> str | None:
    if wide is False and any(specific):
        return f"spec.membersCanCreate{noun}: is false, while one visibility is allowed"
    if wide and all(each is False for each in specific):
        return f"spec.membersCanCreate{noun}: is true, while no visibility is allowed"
    return None


def _read_only(text: str) -> Meta:
    return doc(f"{text} Set in GitHub only.")


class OrganizationStatus(ManagedStatus, frozen=True, kw_only=True):
    two_factor_requirement_enabled: Annotated[
        Flag, _read_only("Everyone with access needs two-factor authentication.")
    ] = None
    default_repository_branch: Annotated[
        str | None, _read_only("The first branch of a new repository.")
    ] = None
    members_can_delete_repositories: Annotated[
        Flag, _read_only("A repository's admins can delete or transfer it.")
    ] = None
    members_can_change_repo_visibility: Annotated[
        Flag, _read_only("They can change its visibility.")
    ] = None
    members_can_invite_outside_collaborators: Annotated[
        Flag, _read_only("They can invite outside collaborators.")
    ] = None
    members_can_delete_issues: Annotated[Flag, _read_only("They can delete issues.")] = None
    members_can_create_teams: Annotated[Flag, _read_only("Members can create teams.")] = None
    members_can_view_dependency_insights: Annotated[
        Flag, _read_only("Members can see dependency insights.")
    ] = None
    readers_can_create_discussions: Annotated[
        Flag, _read_only("Read access is enough to start a discussion.")
    ] = None
    display_commenter_full_name_setting_enabled: Annotated[
        Flag, _read_only("Comments in private repositories show their author's full name.")
    ] = None
    default_repository_permission: Annotated[
        str | None, doc("The base permission, as last seen.")
    ] = None
    organization_id: Annotated[int, doc("The organisation's ID in GitHub.")] = field(
        default=0, name="organizationID"
    )
    url: Annotated[str, doc("Its web address.")] = ""
    undeclared: Annotated[Undeclared | None, FINDINGS] = None
    entries: Annotated[EntryCounts | None, ENTRY_COUNTS] = None

    @property
    def has_identity(self) -> bool:
        return bool(self.organization_id)

    @property
    def external_id(self) -> int:
        return self.organization_id


MODEL = Model(
    kind="GitHubOrganization",
    plural="githuborganizations",
    short_name="ghorg",
    description="The settings of the organisation itself, which is never created or deleted.",
    finalizer_name="organization-finalizer",
    spec=OrganizationSpec,
    status=OrganizationStatus,
    reasons=ReadyReasons.of("Organization"),
    columns=(
        ORGANIZATION_COLUMN,
        Column("Two-Factor", ".status.twoFactorRequirementEnabled", "boolean"),
        Column("Base Permission", ".status.defaultRepositoryPermission"),
        UNDECLARED_COLUMN,
    ),
)
