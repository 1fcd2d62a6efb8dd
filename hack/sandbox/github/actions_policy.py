"""What one level allows of GitHub Actions, and how a stricter level above limits it."""

from typing import Literal

import msgspec
from msgspec.structs import replace

Mode = Literal["all", "local_only", "selected"]
TokenLevel = Literal["read", "write"]
Enabled = Literal["all", "none", "selected"]
AccessLevel = Literal["none", "user", "organization"]

# The values of each field that a level can impose, from the strictest.
_ORDERS: dict[str, tuple[str | bool, ...]] = {
    "allowed_actions": ("local_only", "selected", "all"),
    "sha_pinning_required": (True, False),
    "default_workflow_permissions": ("read", "write"),
    "can_approve_pull_request_reviews": (False, True),
}


class Policy(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The defaults are those of a new organisation or repository."""

    enabled_repositories: Enabled = "all"
    """A repository has `all` or `none`."""
    selected_repository_ids: tuple[int, ...] = ()
    allowed_actions: Mode = "all"
    sha_pinning_required: bool = False
    github_owned_allowed: bool = True
    verified_allowed: bool = False
    patterns_allowed: tuple[str, ...] = ()
    default_workflow_permissions: TokenLevel = "read"
    can_approve_pull_request_reviews: bool = False
    access_level: AccessLevel = "none"

    def runs_in(self, repo_id: int) -> bool:
        if self.enabled_repositories == "selected":
            return repo_id in self.selected_repository_ids
        return self.enabled_repositories == "all"

    def forbids(self, name: str, value: object) -> bool:
        """Whether a level below would be looser than this one, with that value."""
        order = _ORDERS.get(name, ())
        return value in order and order.index(value) > order.index(getattr(self, name))

    def under(self, above: "Policy") -> "Policy":
        """What is in effect."""
        capped = (name for name in _ORDERS if above.forbids(name, getattr(self, name)))
        return replace(self, **{name: getattr(above, name) for name in capped})


NO_LIMITS = Policy(default_workflow_permissions="write", can_approve_pull_request_reviews=True)
