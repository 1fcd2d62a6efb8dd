"""Durations as Go and Kubernetes write them: 90s, 5m, 1h30m."""

import re
from functools import lru_cache

_UNITS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1.0, "m": 60.0, "h": 3600.0}
_TERM = r"(\d+\.?\d*|\.\d+)(ns|us|µs|ms|s|m|h)"
DURATION_PATTERN = f"^(?:{_TERM})+$"


@lru_cache(maxsize=64)  # every removal asks for its provider's
def seconds_in(text: str) -> float:
    if not re.fullmatch(DURATION_PATTERN, text):
        raise ValueError(f"{text!r} is not a duration such as 90s, 5m or 1h30m")
    return sum(float(amount) * _UNITS[unit] for amount, unit in re.findall(_TERM, text))
