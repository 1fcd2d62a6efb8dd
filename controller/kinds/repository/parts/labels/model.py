"""A label as the spec declares it."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from controller.api.fields import SET, Value, doc
from controller.kinds.repository.parts.labels.names import folded, is_addressable

MAX_NAME, MAX_DESCRIPTION = 50, 100
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f]")

_Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME)]


class Label(Value, frozen=True, kw_only=True):
    name: Annotated[_Name, doc("Its name. A label that differs only in letter case is renamed.")]
    color: Annotated[
        Annotated[str, Meta(pattern="^#?[0-9A-Fa-f]{6}$")] | None,
        doc("Six hex digits, in quotes. Omitted: GitHub chooses, then unmanaged."),
    ] = None
    description: Annotated[
        Annotated[str, Meta(max_length=MAX_DESCRIPTION)] | None,
        doc("What it is for. An empty string clears it."),
    ] = None
    previous_names: Annotated[
        tuple[_Name, ...],
        SET,
        doc("A label with one of these is renamed, and stays on its issues."),
    ] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.previous_names

    def problem(self) -> str | None:
        for name in self.names:
            if not is_addressable(name) or _CONTROL_CHARACTER.search(name):
                return f"spec.labels: {name!r} cannot be the name of a label"
        if _CONTROL_CHARACTER.search((self.description or "").strip()):
            return f"spec.labels: the description of {self.name!r} must be one line"
        return None


def problem_of_labels(labels: Sequence[Label]) -> str | None:
    claims = Counter(name for label in labels for name in set(map(folded, label.names)))
    if twice := next((name for name, count in claims.items() if count > 1), None):
        return (
            f"spec.labels: two labels have {twice!r} as their name or a previous name, and GitHub "
            "ignores letter case"
        )
    return next(filter(None, (label.problem() for label in labels)), None)
