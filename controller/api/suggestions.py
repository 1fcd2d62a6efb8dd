"""Finds what a misspelt field or value was meant to be."""

from collections.abc import Iterable
from difflib import get_close_matches
from heapq import nlargest
from os.path import commonprefix

# Longer text is no slip of the hand, and comparing it takes quadratic time.
MAX_COMPARED = 300
# A name is compared in full with this many others at most.
MAX_CANDIDATES = 40


def suggestion(given: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """The end of a message, if one of `known` is close to `given`."""
    by_folded = {each[:MAX_COMPARED].casefold(): each for each in known}
    folded = given[:MAX_COMPARED].casefold()
    candidates = [*by_folded]
    if len(candidates) > MAX_CANDIDATES:
        candidates = nlargest(MAX_CANDIDATES, candidates, key=lambda it: _common_ends(folded, it))
    close = get_close_matches(folded, candidates, 1, cutoff)
    return did_you_mean(by_folded[close[0]]) if close else ""


def did_you_mean(meant: str) -> str:
    return f"; did you mean {meant}?"


def _common_ends(one: str, other: str) -> int:
    """A slip is in one place, and leaves the rest of a name as it was on both sides."""
    return len(commonprefix((one, other))) + len(commonprefix((one[::-1], other[::-1])))  # noqa: RUF071
