"""Which role an open invitation offers. GitHub may list a custom role as the one it builds on.

Replacing an invitation mails the person again, so one that could be right is left alone. The true
role shows once it is accepted, and is corrected then.
"""

from msgspec.structs import replace

from controller.api.base import Object
from controller.github.reader import Reader
from controller.github.state import ROLES, role_named, same_name
from controller.kinds.collaborator.model import CollaboratorSpec, CollaboratorStatus
from controller.kinds.shared.access.remote import custom_roles
from controller.kinds.shared.collaborators.remote import RepositoryInvitation


async def with_true_role(
    github: Reader, obj: Object[CollaboratorSpec, CollaboratorStatus], listed: RepositoryInvitation
) -> RepositoryInvitation:
    shown, wanted = role_named(listed.permissions), role_named(obj.spec.permission)
    # Status knows of an invitation that it has recorded. A crash can lose that record.
    recorded = obj.status.permission if obj.status.invitation_id == listed.id else ""
    role = recorded or wanted
    if shown in ROLES and role not in ROLES and await _may_build_on(github, role, shown):
        return replace(listed, permissions=role)
    return listed


async def _may_build_on(github: Reader, role: str, base: str) -> bool:
    if same_name(role, "triage_plus"):
        return base == "triage"
    listed = await custom_roles(github)
    if listed is None:
        return base != "admin"  # No custom role builds on that.
    return any(
        same_name(it.name, role) and role_named(it.base_role or base) == base for it in listed
    )
