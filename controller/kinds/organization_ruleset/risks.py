"""Which changes make an organisation's ruleset cover fewer repositories."""

from collections.abc import Iterable, Iterator
from typing import Any

from controller.kinds.organization_ruleset.selectors import REFS_FIELD
from controller.kinds.shared.rulesets import weakening
from controller.lifecycle.change import Risk
from controller.lifecycle.risks import Edit, Judge, Risks, existing, maybe, weakens, when

_BY_NAME = "conditions.repositoryName"
_FEWER = weakens("it covers fewer repositories")


def _selector(judge: Judge) -> Judge:
    """Asks `judge`, unless one sort of selector gives way to another: those cannot be compared."""

    def either(edit: Edit) -> Iterable[Risk]:
        if edit.old is not None and edit.new is not None:
            return judge(edit)
        names = edit.beside[_BY_NAME].new if _BY_NAME in edit.beside else None
        everything = names and "~ALL" in names["include"] and not names["exclude"]
        return () if everything else (maybe(_FEWER),)

    return existing(either)


def _names(edit: Edit) -> Iterator[Risk]:
    yield from weakening.coverage("repositories")(edit)
    if edit.old["protected"] and not edit.new["protected"]:
        yield weakens("a repository can be renamed out of it")


def _properties(edit: Edit) -> Iterator[Risk]:
    """A repository is covered if it matches all of `include`, and none of `exclude`."""
    old, new = edit.old, edit.new
    still_in = all(any(_within(was, now) for was in old["include"]) for now in new["include"])
    not_out = all(any(_within(now, was) for was in old["exclude"]) for now in new["exclude"])
    if not (still_in and not_out):
        yield maybe(_FEWER)


def _within(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Whether each repository that matches one condition matches the other."""
    same = (one["name"], one["source"]) == (other["name"], other["source"])
    return same and set(one["property_values"]) <= set(other["property_values"])


RISKS = Risks(
    {
        **weakening.RISKS.judges,
        _BY_NAME: _selector(_names),
        REFS_FIELD: _selector(when(lambda edit: edit.gone, _FEWER)),
        "conditions.repositoryProperty": _selector(_properties),
    }
)
