"""Checks an edited login, slug or pin with GitHub, before anything is given up or granted.

A name may be corrected in place while it stands for the recorded ID. Only a pin makes an object
mean somebody else. The operator, Observe mode and `plan` all ask here.
"""

from controller.api.base import Managed, ManagedStatus, Named
from controller.api.reasons import Reason
from controller.github.reader import Reader
from controller.lifecycle.identity import corrected, name_edited, recorded_name, repinned
from controller.lifecycle.kind import AnyKind
from controller.lifecycle.problems import Stalled, Waiting


def needs_check(obj: Managed) -> bool:
    return bool(obj.spec.actor_sort) and (repinned(obj) or name_edited(obj))


async def checked(kind: AnyKind, obj: Managed, github: Reader) -> ManagedStatus:
    """The status to go on with. Raises if the edit is refused, and status then stays as it is."""
    spec, status, sort = obj.spec, obj.status, obj.spec.actor_sort
    held = f"this object manages the {sort} {status.actor.name or recorded_name(obj)}"
    held += f" (ID {status.external_id})" if status.external_id else ""
    if repinned(obj):
        if await kind.find_actor[sort](github, Named(spec.pin, spec.external_name)):
            return status
        message = f"GitHub has no {sort} with the ID {spec.pin}, so nothing is changed; {held}"
        raise Stalled(Reason.CHANGE_REFUSED, message)
    found = await kind.find_actor[sort](github, Named(0, spec.external_name))
    if found and found.id == status.external_id:
        return corrected(obj)
    undo = f"set the name back to {recorded_name(obj)}"
    if found is None:
        # The same commit may be about to give a team this slug, which wakes the object.
        message = f"GitHub has no {sort} {spec.external_name}, and {held}; correct it, or {undo}"
        raise Waiting(Reason.CHANGE_REFUSED, message)
    pin = f"set {spec.pin_field} to {found.id} or " if spec.pin_field else ""
    raise Stalled(
        Reason.CHANGE_REFUSED,
        f"{found.name} is another {sort} (ID {found.id}), and {held}; {undo}, or, if the other is "
        f"meant, {pin}declare it in a new object",
    )
