"""Finds the repositories that still have a value which the spec no longer allows.

GitHub may refuse to drop such a value, or may take it from them. So it stays allowed until none has
it. That also lets one commit replace a value by another, in the definition and in the repositories.
"""

from dataclasses import dataclass

from controller.api.reasons import Reason
from controller.github.reader import Reader
from controller.kinds.shared.properties.definitions import Definition, items
from controller.kinds.shared.properties.model import value_tag
from controller.kinds.shared.properties.values import LATEST_VALUES
from controller.lifecycle.contrast import shown
from controller.lifecycle.kind import AnyResolved
from controller.lifecycle.problems import Polling

MOST_NAMED = 3


@dataclass(frozen=True, slots=True)
class InUse:
    values: tuple[str, ...]
    repositories: tuple[str, ...]
    # Whether each of them is about to get another value.
    passing: bool

    @property
    def problem(self) -> Polling:
        more = len(self.repositories) - MOST_NAMED
        named = ", ".join(self.repositories[:MOST_NAMED]) + (f" and {more} more" * (more > 0))
        message = f"spec.allowedValues: {shown(self.values)} cannot go while in use by {named}"
        soon = f"when {shown(self.values)} will go: only once {named} no longer use that"
        return Polling(Reason.DEPENDENCY_UNAVAILABLE, message, unknown=soon if self.passing else "")


async def find(obj: AnyResolved, held: Definition, new: Definition, github: Reader) -> InUse | None:
    dropped = [it for it in held.allowed_values or () if it not in (new.allowed_values or ())]
    if not dropped:
        return None
    name, listed = held.property_name, await github.read(LATEST_VALUES, obj.scope)
    uses = [
        (each.repository, value)
        for each in listed.values()
        for value in items(each.values.get(name))
        if value in dropped
    ]
    # A repository that only inherits the default moves on with it.
    defaults = items(held.default_value) if held.required else ()
    passing = all(value in defaults or _is_replaced(obj, name, at, value) for at, value in uses)
    used = {value for _, value in uses}
    repositories = tuple(sorted({at for at, _ in uses}))
    return InUse(tuple(it for it in dropped if it in used), repositories, passing) if uses else None


def _is_replaced(obj: AnyResolved, name: str, repository: str, value: str) -> bool:
    """Whether an object gives the repository something else."""
    keeping = obj.others.tagged([value_tag(name, repository, value)])
    setting = obj.others.tagged([value_tag(name, repository)]).items()
    return any(ref not in keeping and obj.others.counts(ref, each) for ref, each in setting)
