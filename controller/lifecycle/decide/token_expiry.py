"""The provider's `TokenExpiring` condition. Pure: the time is an argument.

It is a condition and not a field, because the CRDs of earlier releases would drop a new field.
"""

from datetime import datetime

from msgspec.structs import replace

from controller.api.base import Condition
from controller.api.provider import TOKEN_EXPIRING, ProviderStatus
from controller.lifecycle.decide.conditions import condition, stamp

NOTICE = 14 * 24 * 3600


def expiring(
    status: ProviderStatus, at: datetime, left: float, generation: int, moment: datetime
) -> Condition:
    """For a token that expires `at`, which is `left` seconds away."""
    soon = left <= NOTICE
    reason = "ExpiresSoon" if soon else "ExpiresLater"
    message = f"the token expires at {stamp(at)}"
    return condition(status, TOKEN_EXPIRING, soon, reason, message, generation, moment)


def with_expiry(
    status: ProviderStatus, expiry: Condition | None, generation: int
) -> ProviderStatus:
    """The status with that condition, or without any. Like the rest, it is of `generation`."""
    others = tuple(each for each in status.conditions if each.type != TOKEN_EXPIRING)
    stated = (replace(expiry, observed_generation=generation),) if expiry else ()
    return replace(status, conditions=others + stated)
