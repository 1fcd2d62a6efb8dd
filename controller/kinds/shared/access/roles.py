"""Checks that a role exists, before it is granted.

Any name may be a custom role, so one is refused only once the organisation's are known. A role
that is built in, or that GitHub already shows on the grant, costs no request.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from controller.api.reasons import Reason
from controller.github.reader import Reader
from controller.github.state import ROLES, role_named, same_name
from controller.kinds.shared.access.remote import custom_roles
from controller.kinds.shared.spelling import closest, did_you_mean, near_miss
from controller.lifecycle.contrast import shown
from controller.lifecycle.problems import Stalled

_BUILT_IN_NAMES = (*ROLES, "read", "write")
# Those of read, maintain, triage, write and admin, as a ruleset's bypass actors give them.
_BUILT_IN_IDS = range(1, 6)
_LOOKS_ALIKE = 0.6


@dataclass(frozen=True, slots=True)
class RoleCheck:
    # Why the role cannot be granted.
    refusal: str = ""
    # Why it is not known whether it can.
    doubt: str = ""

    def require(self) -> None:
        # The reason is that of GitHub's own refusal, as an owner may yet create the role.
        if self.refusal:
            raise Stalled(Reason.RECONCILIATION_FAILED, self.refusal)


async def check(github: Reader, permission: str, proven: Iterable[str | None]) -> RoleCheck:
    """`proven` has further roles that are known to exist, such as the one that GitHub shows."""
    role = role_named(permission)
    if role in ROLES or any(each and same_name(each, role) for each in proven):
        return RoleCheck()
    listed = await custom_roles(github)
    if listed is None:
        return RoleCheck(
            doubt=f"whether {shown(role)} is a role: it is not built in, and GitHub does not show "
            f"the custom roles to this credential{did_you_mean(near_miss(role, _BUILT_IN_NAMES))}"
        )
    if any(same_name(each.name, role) for each in listed):
        return RoleCheck()
    names = (*_BUILT_IN_NAMES, *(each.name for each in listed))
    meant = near_miss(role, names) or closest(role, names, _LOOKS_ALIKE)
    return RoleCheck(
        f"spec.permission: {shown(role)} is neither a built-in role nor a custom role of "
        f"{github.organization}{did_you_mean(meant and shown(meant))}"
    )


async def unknown_ids(github: Reader, ids: Iterable[int]) -> list[int]:
    """The role IDs that are neither built in nor, as far as can be seen, the organisation's."""
    custom = set(ids).difference(_BUILT_IN_IDS)
    listed = await custom_roles(github) if custom else None
    return [] if listed is None else sorted(custom - {each.id for each in listed})
