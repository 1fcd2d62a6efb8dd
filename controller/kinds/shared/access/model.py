"""The fields of the kinds that give a role on a repository."""

from typing import Annotated, Literal

from controller.api.base import InRepositorySpec, InRepositoryStatus
from controller.api.fields import Text, doc
from controller.api.model import Column, ReadyReasons

ACCESS_REASONS = ReadyReasons.of("Access", created="Configured")
PERMISSION_COLUMN = Column("Permission", ".status.permission")


class AccessSpec(InRepositorySpec, frozen=True, kw_only=True):
    permission: Annotated[
        Text,
        doc(
            "`pull` or `read`, `triage`, `push` or `write`, `maintain`, `admin`, or a custom role."
        ),
    ]
    deletion_policy: Annotated[
        Literal["Orphan", "Revoke"],
        doc("What deleting this object does: leave the access, or take it away."),
    ] = "Orphan"


class AccessStatus(InRepositoryStatus, frozen=True, kw_only=True):
    permission: Annotated[str, doc("The role granted or offered, as last seen.")] = ""

    @property
    def has_identity(self) -> bool:
        return bool(self.permission)
