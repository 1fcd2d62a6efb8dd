"""Which changes to a team are dangerous."""

from collections.abc import Iterator

from controller.lifecycle.change import Risk
from controller.lifecycle.risks import (
    Edit,
    Risks,
    changed_to,
    exposes,
    grants_admin,
    harmless,
    maybe,
    removes,
)


def _nesting(edit: Edit) -> Iterator[Risk]:
    if edit.new:
        yield maybe(grants_admin("its members get every role that the parent team has"))
    if edit.old:
        yield maybe(removes("its members lose the roles of the former parent team"))


RISKS = Risks(
    {
        "privacy": changed_to("closed", exposes("the whole organisation can see it")),
        "parentTeamRef": _nesting,
        # `members` only ever takes the creator out of a new team.
        **harmless("name", "description", "members"),
    }
)
