"""Which roles on a repository are dangerous to give."""

from collections.abc import Iterator

from controller.github.state import ROLES
from controller.lifecycle.change import Risk
from controller.lifecycle.risks import Edit, Risks, grants_admin, maybe


def _role(edit: Edit) -> Iterator[Risk]:
    if edit.new == "admin":
        yield grants_admin("full control of the repository")
    elif edit.new not in ROLES and edit.old != "admin":
        yield maybe(grants_admin("a custom role can hold an admin's permissions"))


RISKS = Risks({"permission": _role})
