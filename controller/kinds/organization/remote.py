"""GitHub's side of the organisation: its settings, and the choice of where Actions may run."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from msgspec import field

from controller.github.cache import keys
from controller.github.cache.collection import Collection
from controller.github.messages import Request, path
from controller.github.state import Scope, State
from controller.kinds.shared.actions_policy import remote as policy


class Organization(State, frozen=True, kw_only=True):
    id: int
    login: str
    html_url: str = ""

    # Anyone is shown these.
    display_name: str | None = field(default=None, name="name")
    description: str | None = None
    company: str | None = None
    blog: str | None = None
    location: str | None = None
    email: str | None = None
    twitter_username: str | None = None
    has_organization_projects: bool | None = None
    has_repository_projects: bool | None = None

    # The rest takes an owner's access.
    billing_email: str | None = None
    default_repository_permission: str | None = None
    members_can_create_repositories: bool | None = None
    members_can_create_public_repositories: bool | None = None
    members_can_create_private_repositories: bool | None = None
    members_can_create_internal_repositories: bool | None = None
    members_can_create_pages: bool | None = None
    members_can_create_public_pages: bool | None = None
    members_can_create_private_pages: bool | None = None
    members_can_fork_private_repositories: bool | None = None
    web_commit_signoff_required: bool | None = None
    deploy_keys_enabled_for_repositories: bool | None = None

    # No request can change these.
    two_factor_requirement_enabled: bool | None = None
    default_repository_branch: str | None = None
    members_can_delete_repositories: bool | None = None
    members_can_change_repo_visibility: bool | None = None
    members_can_invite_outside_collaborators: bool | None = None
    members_can_delete_issues: bool | None = None
    members_can_create_teams: bool | None = None
    members_can_view_dependency_insights: bool | None = None
    readers_can_create_discussions: bool | None = None
    display_commenter_full_name_setting_enabled: bool | None = None

    @property
    def shown_whole(self) -> bool:
        """Whether GitHub has shown more than the public profile."""
        return self.default_repository_permission is not None


# There is one, so a bulk read would save nothing.
SETTINGS: Collection[Scope, Organization] = Collection(
    load=lambda view, _: view.get(view.org_path(), Organization),
    empty=lambda: Organization(id=0, login=""),
    bulk=None,
)


def edit(scope: Scope, settings: Mapping[str, Any]) -> Request:
    body = {"name" if name == "display_name" else name: it for name, it in settings.items()}
    invalidates = SETTINGS.key(scope), keys.ORGANIZATION
    return Request("PATCH", path("orgs", scope.organization), body, invalidates)


def enable_actions_in(scope: Scope, repository_ids: Iterable[int]) -> Request:
    request = policy.put(scope, {"selected_repository_ids": sorted(repository_ids)}, "repositories")
    return replace(request, invalidates=(policy.ENABLED_REPOSITORIES.key(scope),))
