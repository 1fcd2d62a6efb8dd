"""The form in which a spec's policy and GitHub's are compared."""

from typing import Any

# Values by their REST names. One that is unmanaged, or that GitHub does not show, has no entry.
Values = dict[str, Any]


def normalized(values: Values) -> Values:
    known = {name: value for name, value in values.items() if value is not None}
    if "patterns_allowed" in known:
        known["patterns_allowed"] = sorted({each.strip() for each in known["patterns_allowed"]})
    return known
