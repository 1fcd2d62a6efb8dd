"""What a YAML scalar means to kubectl, which follows neither YAML 1.1 nor 1.2.

`no` and `on` are booleans and `010` is 8, as in 1.1. `1e3` is a number and `1:30` is text, as in
1.2. A date is text. A whole number is an integer however it is written, since JSON comes between.
"""

import base64
import math
import re

from controller.api.admission import INT64

Scalar = str | bool | int | float | None

_TAG = "tag:yaml.org,2002:"
_WORDS: dict[str, Scalar] = {
    spelling: value
    for words, value in (("y yes true on", True), ("n no false off", False), ("null ~", None))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
}
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")
_BASED = re.compile(r"[-+]?0([xX][0-9a-fA-F]+|[oO][0-7]+|[bB][01]+)")
_OCTAL = re.compile(r"[-+]?0[0-7]+")
_DECIMAL = re.compile(r"[-+]?[0-9]{1,19}")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")


def resolve(text: str, tag: str | None, *, plain: bool) -> Scalar:
    """The value of a scalar. Raises `ValueError`, whose message never quotes `text`."""
    if tag is None:
        return _plain(text) if plain else text
    name = tag.removeprefix(_TAG)
    if name == "binary":
        try:
            return base64.b64decode(text).decode(errors="replace")
        except ValueError:
            raise ValueError("a !!binary value is not base64") from None
    if name not in ("bool", "int", "float", "null"):
        return text
    value = _plain(text)
    if isinstance(value, str):
        raise ValueError(f"a value is not the !!{name} that its tag says")
    return value


def key_of(value: Scalar) -> str:
    if value is None:
        raise ValueError("a key is empty or null")
    return str(value).lower() if isinstance(value, bool) else str(value)


def _plain(text: str) -> Scalar:
    if not text or text in _WORDS:
        return _WORDS.get(text)
    if text[0] not in "+-.0123456789" or text.startswith("._"):
        return text
    if _NOT_FINITE.fullmatch(text):
        raise ValueError("JSON has no infinity and no NaN; put the value in quotes")
    number = _number(text.replace("_", ""))
    return text if number is None else number


def _number(digits: str) -> int | float | None:
    if _BASED.fullmatch(digits):
        whole = int(digits, 0)
        return whole if whole.bit_length() <= 64 else None
    if _OCTAL.fullmatch(digits) and int(digits, 8) in INT64:
        return int(digits, 8)
    if _DECIMAL.fullmatch(digits) and int(digits) in INT64:
        return int(digits)
    if not _FLOAT.fullmatch(digits) or math.isinf(number := float(digits)):
        return None
    return int(number) if number.is_integer() and int(number) in INT64 else number
