"""What a list or a policy yields, and the names and marks of generated objects."""

import hashlib
import re
from typing import NamedTuple

from controller.api.base import AnyObject, ManagedSpec
from controller.api.provenance import Provenance
from controller.api.references import Ref
from controller.kube.objects import Key

DIGEST_LENGTH = 10
# With the digest, a name stays well under the 253 characters that it may have.
MAX_STEM = 120
# What follows this in an origin may change while the object stays the same.
DETAIL = "#"


class Yield(NamedTuple):
    # With the deletion policy that holds once it is no longer yielded. `None`: the object would be
    # yielded but for another policy, so it goes and GitHub stays as it is.
    spec: ManagedSpec | None
    provenance: Provenance


Yields = dict[Ref, Yield]


def digest(*parts: object) -> str:
    text = "\n".join(map(str, parts))
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:DIGEST_LENGTH]


def generated_ref(kind: str, namespace: str, stem: str, origin: str) -> Ref:
    """The stem is for people. The digest keeps origins apart, and away from people's own names."""
    words = "-".join(re.findall(r"[a-z0-9]+", stem.lower()))[:MAX_STEM].rstrip("-")
    return Ref(kind, Key(namespace, f"{words or 'x'}-{_suffix(origin)}"))


def origin_of(obj: AnyObject) -> str:
    """What a stored object says it was generated from. A copy under another name says nothing.

    Anyone can forge this, so it may only ever lead to that object's own deletion.
    """
    origin = obj.metadata.annotations.generated
    return origin if is_generated(obj.metadata.name, origin) else ""


def is_generated(name: str, origin: str) -> bool:
    return bool(origin) and name.endswith(f"-{_suffix(origin)}")


def _suffix(origin: str) -> str:
    return digest(origin.partition(DETAIL)[0])
