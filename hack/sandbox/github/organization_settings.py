"""An organisation's profile and settings, under their REST names, as a new one has them."""

from typing import Any

PROFILE: dict[str, Any] = {
    **dict.fromkeys(("name", "description", "company", "blog", "location", "email")),
    "twitter_username": None,
    "has_organization_projects": True,
    "has_repository_projects": True,
}
# Only an owner's access shows the rest.
PRIVATE: dict[str, Any] = {
    "billing_email": "billing@example.invalid",
    "members_can_create_public_repositories": True,
    "members_can_create_private_repositories": True,
    "members_can_create_internal_repositories": False,
    "members_can_create_pages": True,
    "members_can_create_public_pages": True,
    "members_can_create_private_pages": True,
}
# These are among `Settings`, since other routes obey them.
SWITCHES = (
    "default_repository_permission",
    "members_can_fork_private_repositories",
    "web_commit_signoff_required",
    "deploy_keys_enabled_for_repositories",
)
READ_ONLY: dict[str, Any] = {
    "two_factor_requirement_enabled": False,
    "default_repository_branch": "main",
    "members_can_delete_repositories": True,
    "members_can_delete_issues": False,
    "members_can_change_repo_visibility": True,
    "members_can_invite_outside_collaborators": True,
    "members_can_create_teams": True,
    "members_can_view_dependency_insights": True,
    "readers_can_create_discussions": False,
    "display_commenter_full_name_setting_enabled": False,
}
