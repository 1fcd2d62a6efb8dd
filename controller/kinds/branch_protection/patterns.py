"""Which rule a branch gets: that of its exact name, or else the oldest whose pattern matches."""

import re
from collections.abc import Iterable

from controller.kinds.branch_protection.remote import Rule
from controller.kinds.shared.rulesets.patterns import covers

_WILDCARD = re.compile(r"[*?\[]")
_REF_PREFIX = "refs/heads/"
# Git allows none of these in a name. Inside brackets they can still be part of a pattern.
_CLASS, _NOT_IN_A_NAME = re.compile(r"\[[^\]]+\]"), re.compile(r"[\s~^:]")


def as_name(pattern: str) -> str:
    """The engine compares names in any letter case, and GitHub's patterns have one.

    So each capital is marked, with a character that no branch's name can hold.
    """
    return "".join(each if each == each.casefold() else f":{each}" for each in pattern)


def mistake_in(pattern: str) -> str | None:
    return "must not begin or end with white space" if pattern != pattern.strip() else None


def warning_about(pattern: str, others: Iterable[Rule]) -> str:
    """Why a rule would protect nothing. `others` are the rules that are older."""
    if pattern.startswith(_REF_PREFIX):
        return f"spec.pattern is matched with a branch's name, which has no {_REF_PREFIX}"
    if stray := _NOT_IN_A_NAME.search(_CLASS.sub("", pattern)):
        return (
            f"spec.pattern matches no branch, since no name holds {stray[0]!r}; it is one glob, "
            "and no regular expression, list or keyword of a ruleset"
        )
    if _WILDCARD.search(pattern) and (older := _first_covering(pattern, others)):
        return f"the older rule {older.pattern} applies in place of this one, to every branch"
    return ""


def displaced_by(pattern: str, others: Iterable[Rule]) -> Rule | None:
    """The rule that stops applying to a branch once that has a rule of its exact name."""
    return None if _WILDCARD.search(pattern) else _first_covering(pattern, others)


def _first_covering(pattern: str, rules: Iterable[Rule]) -> Rule | None:
    wide = (each for each in rules if _WILDCARD.search(each.pattern))
    return next((each for each in wide if covers(each.pattern, pattern)), None)
