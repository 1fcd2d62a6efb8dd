"""Takes private values out of what GitHub says about a request that held them.

GitHub may quote a value in part, escaped or in another letter case, so looking for the whole of it
is not enough. A word is left out if it has any piece of one, even if that is by chance.
"""

import json
import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote, unquote

HIDDEN = "(hidden)"
# So many characters in a row give a value away, wherever in a word they stand.
TELLING = 6

_RUN = re.compile(r"[^\W_]+")


def redacted(text: str, private: Sequence[str]) -> str:
    if not private:
        return text
    forms = [form for value in private for form in _forms(value)]
    pieces = {piece for form in forms for piece in _pieces(form)}
    words = (word if pieces.isdisjoint(_pieces(word)) else HIDDEN for word in text.split())
    return " ".join(words)


def _forms(value: str) -> tuple[str, ...]:
    escaped = quote(value, safe="", errors="replace"), json.dumps(value)[1:-1]
    return value, unquote(value), *escaped


def _pieces(text: str) -> Iterator[str]:
    """Each word without its quotes, each run of letters and digits, and each telling stretch."""
    yield from filter(None, (word.strip("'\"`.,;:()") for word in text.split()))
    yield from _RUN.findall(text)
    folded = text.casefold()
    yield from (folded[at : at + TELLING] for at in range(len(folded) - TELLING + 1))
