"""Compares a declared role with a grant, of which GitHub may show only the highest role."""

from controller.api.base import Object
from controller.github.state import outranks, role_named, same_name
from controller.kinds.shared.access.model import AccessSpec, AccessStatus
from controller.kinds.shared.access.remote import Grant

Access = Object[AccessSpec, AccessStatus]


def wanted_role(obj: Access, held: str | None = None) -> str:
    """The declared role, in GitHub's own letter case if that is the one it has."""
    role = role_named(obj.spec.permission)
    return held if held and same_name(held, role) else role


def granted_role(obj: Access, grant: Grant) -> str:
    """The role of the grant itself. Where another source hides it, the one last given."""
    if grant.direct_role:
        return grant.direct_role
    if not grant.inherited_from or outranks(wanted_role(obj), grant.role):
        return grant.role
    return obj.status.permission or wanted_role(obj)


def doubt(obj: Access, grant: Grant) -> str:
    """Why `granted_role` has had to take the declared role on trust."""
    shown = grant.direct_role or not grant.inherited_from or grant.role == "pull"
    if shown or obj.status.permission or outranks(wanted_role(obj), grant.role):
        return ""
    return f"the role: GitHub shows only {grant.role}, which comes through {grant.inherited_from}"


def inheritance_note(obj: Access, grant: Grant) -> str:
    """A note for Ready, if a higher role from elsewhere is the one in effect."""
    own = grant.direct_role == grant.role or not (grant.direct_role or grant.inherited_from)
    if own or grant.role == wanted_role(obj, grant.role):
        return ""
    return f"the role in effect is {grant.role}, through {grant.inherited_from or 'another grant'}"
