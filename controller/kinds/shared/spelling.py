"""Tells a slip of the hand from a name that is really another, and finds what was meant.

Names are compared word by word. Letter by letter, `min_file_size` would be a typo of
`max_file_size`, and it is just what GitHub might add next.
"""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher, get_close_matches

# Longer text is no slip, and comparing it takes quadratic time.
MAX_COMPARED = 100
# One wrong letter in four.
_SAME_WORD = 0.75
# Where words have run together, one wrong word is a smaller part of the whole.
_SAME_NAME = 0.9
# Enough to join `delete` and `deletion`, or `approvals` and `approving`.
_STEM = 5
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\x00-\x7f]+")


def respelling(given: str, known: Iterable[str]) -> str | None:
    """The known name that differs only in letter case and in how its words are joined."""
    letters = "".join(_words(given))
    return next((each for each in known if "".join(_words(each)) == letters), None)


def near_miss(given: str, known: Iterable[str]) -> str | None:
    """The known name of which this is a respelling, a typo, or most of the words."""
    if len(given) > MAX_COMPARED:
        return None
    words = _words(given)

    def rank(name: str) -> tuple[bool, int, float]:
        theirs = _words(name)
        likeness = _likeness("".join(words), "".join(theirs))
        return likeness >= _SAME_NAME, sum(map(_same_word, words, theirs)), likeness

    return max((each for each in known if _slips(words, _words(each))), key=rank, default=None)


def closest(given: str, known: Iterable[str], cutoff: float = _SAME_WORD) -> str | None:
    """The known name that looks most like this one. It is a hint, and may be wrong."""
    by_letters = {"".join(_words(each)): each for each in known}
    close = get_close_matches("".join(_words(given)), by_letters, 1, cutoff)
    return by_letters[close[0]] if close else None


def did_you_mean(meant: str | None) -> str:
    """The end of a message."""
    return f"; did you mean {meant}?" if meant else ""


def _words(name: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(name[: MAX_COMPARED + 1])]


def _slips(given: Sequence[str], known: Sequence[str]) -> bool:
    letters = "".join(given), "".join(known)
    if letters[0] == letters[1] or _one_letter_apart(*letters):
        return True
    if len(given) < len(known) and _likeness(*letters) >= _SAME_NAME:
        return True
    enough = len(given) <= len(known) <= 2 * len(given)
    return enough and all(any(_same_word(word, each) for each in known) for word in given)


def _one_letter_apart(one: str, other: str) -> bool:
    """Catches a slip in a word as short as `on` or `max`, of which too little is left to match."""
    shared = sum(block.size for block in SequenceMatcher(None, one, other).get_matching_blocks())
    return shared >= max(len(one) - 1, len(other) - 1, _STEM)


def _same_word(one: str, other: str) -> bool:
    swapped, same_stem = sorted(one) == sorted(other), one[:_STEM] == other[:_STEM]
    return swapped or same_stem or _likeness(one, other) >= _SAME_WORD


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one, other).ratio()
