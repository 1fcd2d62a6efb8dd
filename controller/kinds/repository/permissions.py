"""What managing a repository takes."""

from controller.kinds.repository import settings
from controller.kinds.repository.default_branch import has_first_branch
from controller.kinds.repository.model import RepositorySpec
from controller.kinds.repository.parts.registry import PARTS
from controller.kinds.shared.permissions import (
    ADMINISTRATION,
    CONTENTS,
    METADATA,
    NONE,
    ORGANIZATION_ADMINISTRATION,
    READ,
    WRITE,
)
from controller.lifecycle.permissions import Feature, Need, Permissions, Plan, When


def _sets_merge_settings(spec: RepositorySpec) -> bool:
    return any(name.startswith(_MERGE_SETTINGS) for name in settings.declared(spec))


def _renames_first_branch(spec: RepositorySpec) -> bool:
    return has_first_branch(spec) and spec.default_branch != "main"


_MERGE_SETTINGS = ("mergeOptions.", "deleteBranchOnMerge")
_DELETES = When("`deletionPolicy: Delete`", lambda spec: spec.deletion_policy == "Delete")

PERMISSIONS = Permissions(
    needs=(
        Need(METADATA, READ, READ),
        Need(ADMINISTRATION, WRITE, NONE),
        Need(ADMINISTRATION, WRITE, NONE, _DELETES, classic="delete_repo"),
        Need(
            ADMINISTRATION,
            READ,
            READ,
            When("`vulnerabilityAlerts`", lambda spec: spec.vulnerability_alerts is not None),
        ),
        # GitHub shows them only to a credential that may write contents.
        Need(
            CONTENTS,
            WRITE,
            WRITE,
            When("`mergeOptions` or `deleteBranchOnMerge`", _sets_merge_settings),
        ),
        Need(
            CONTENTS,
            WRITE,
            NONE,
            When(
                "a `defaultBranch` other than `main`, with `autoInit` or `template`",
                _renames_first_branch,
            ),
        ),
        Need(
            CONTENTS,
            READ,
            NONE,
            When("`template`", lambda spec: spec.template is not None),
            without="a private template cannot be copied",
        ),
        # A token shows that it sees every repository by its user's role, or by counting them.
        Need(
            ORGANIZATION_ADMINISTRATION,
            READ,
            READ,
            without="a deleted repository reads as `AccessLost`, and a classic token has no bulk "
            "reads",
            only_tokens=True,
            classic="read:org",
        ),
        Need(
            ORGANIZATION_ADMINISTRATION, READ, NONE, _DELETES, only_tokens=True, classic="read:org"
        ),
        *(need for part in PARTS for need in part.permissions.needs),
    ),
    features=(
        Feature(
            "Internal repositories",
            Plan.ENTERPRISE,
            When("`visibility: internal`", lambda spec: spec.visibility == "internal"),
        ),
        Feature(
            "Auto-merge",
            Plan.TEAM,
            When(
                "`mergeOptions.allowAutoMerge: true`",
                lambda spec: bool(spec.merge_options and spec.merge_options.allow_auto_merge),
            ),
            unless_public=True,
        ),
        *(feature for part in PARTS for feature in part.permissions.features),
    ),
)
