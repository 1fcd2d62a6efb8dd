"""An autolink as the spec declares it."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated

from controller.api.fields import Text, Value, doc

_PREFIX = re.compile(r"[A-Za-z0-9._+=:/#-]+(?<![0-9])")
_TEMPLATE = re.compile(r"https?://\S+", re.IGNORECASE)


class Autolink(Value, frozen=True, kw_only=True):
    key_prefix: Annotated[Text, doc("What a reference begins with, such as `TICKET-`.")]
    url_template: Annotated[
        Text, doc("Where it leads. `<num>` stands for what follows the prefix.")
    ]
    is_alphanumeric: Annotated[
        bool | None, doc("`<num>` matches letters too. Omitted: created true, then unmanaged.")
    ] = None

    @property
    def key(self) -> str:
        return self.key_prefix.lower()

    def problem(self) -> str | None:
        if not _PREFIX.fullmatch(self.key_prefix):
            return (
                f"spec.autolinks: {self.key_prefix[:60]!r} is not a prefix; use letters, digits "
                "and .-_+=:/#, and no digit last"
            )
        if not (_TEMPLATE.fullmatch(self.url_template) and "<num>" in self.url_template):
            return (
                f"spec.autolinks: the urlTemplate of {self.key_prefix[:60]!r} must be an http or "
                "https address that holds <num>"
            )
        return None


def problem_of_autolinks(autolinks: Sequence[Autolink]) -> str | None:
    """Checked beforehand, since an edit deletes the old autolink before GitHub sees the new one."""
    for one, other in pairwise(sorted(autolinks, key=lambda each: each.key)):
        if other.key.startswith(one.key):
            return (
                f"spec.autolinks: the prefix {other.key_prefix[:60]!r} begins with "
                f"{one.key_prefix[:60]!r}, which GitHub refuses"
            )
    return next(filter(None, (each.problem() for each in autolinks)), None)
