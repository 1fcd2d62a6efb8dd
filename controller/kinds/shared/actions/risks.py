"""Which changes to the sharing of a secret or a variable are dangerous."""

from collections.abc import Iterator

from controller.lifecycle.change import Risk
from controller.lifecycle.risks import Edit, Risks, existing, exposes, harmless, maybe, removes

_REACH = {
    "all": exposes("every repository can use it, public ones too"),
    "private": exposes("every private repository can use it"),
}
_LOST = removes("repositories lose it")


def _visibility(edit: Edit) -> Iterator[Risk]:
    if edit.creating:
        yield from [_REACH["all"]] if edit.new == "all" else []
    elif edit.old == "all" or edit.new not in _REACH:
        yield maybe(_LOST)
    else:
        yield _REACH[edit.new]


def _selected(edit: Edit) -> Iterator[Risk]:
    earlier = edit.beside["visibility"].old if "visibility" in edit.beside else "selected"
    if earlier == "private":
        yield maybe(exposes("a public repository can be among them"))
    elif earlier == "selected" and edit.come:
        yield exposes("more repositories can use it")
    if edit.gone:
        yield _LOST


_SHARING = {"selectedRepositoryRefs": existing(_selected), **harmless("value")}

SECRET_RISKS = Risks(
    {"visibility": _visibility, **_SHARING},
    of_moving=maybe(exposes("other workflows can use it at its new place")),
)
# A new variable is no secret, however widely it is shared.
VARIABLE_RISKS = Risks({"visibility": existing(_visibility), **_SHARING})
