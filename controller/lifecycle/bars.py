"""A bar keeps an object from putting back what was removed on purpose, until a person asks.

It is an annotation and no status field, since one object's removal has to store it on others, which
may be suspended, in the middle of a reconcile or under an old CRD. Its value is a hash of the spec
and the reconcile request, so that changing either lifts it. Suspending and resuming do not.
"""

import hashlib
from enum import Enum, auto

from controller.api.base import Managed


class Bar(Enum):
    NONE = auto()
    STANDING = auto()
    # A person has edited the spec, or requested a reconcile, since it was imposed.
    LIFTED = auto()


def stamp(obj: Managed, organization: str) -> str:
    """The annotation's value that bars the object as it is now."""
    asked = f"{obj.spec.fingerprint()} {obj.metadata.annotations.requested_at}"
    return f"{organization.casefold()}/{hashlib.sha256(asked.encode()).hexdigest()[:16]}"


def bar_on(obj: Managed, organization: str) -> Bar:
    """An object can be barred before its organisation is known, so another's bar is ignored."""
    stored = obj.metadata.annotations.barred
    if stored.partition("/")[0] != organization.casefold():
        return Bar.NONE
    return Bar.STANDING if stored == stamp(obj, organization) else Bar.LIFTED
