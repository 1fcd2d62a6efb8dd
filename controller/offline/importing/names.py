"""Names for objects and files.

A name depends on its own resource alone, never on what else the organisation has, so no later
import renames an object. Names are in lower case, and differ wherever GitHub's do.
"""

import hashlib
import re

# Three of these and their separators stay under the 253 characters of an object's name.
MAX_PART = 63
DIGEST_LENGTH = 8
# No part contains it, so `a-b` with `c` and `a` with `b-c` stay apart.
SEPARATOR = "--"

_PLAIN = re.compile(r"[a-z0-9]+([-.][a-z0-9]+)*")
_MARKED = re.compile(rf".*-[0-9a-f]{{{DIGEST_LENGTH}}}")
# Windows takes these for devices, and Kustomize the last for its own file.
_RESERVED_FILE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|kustomization")


def object_name(*path: str) -> str:
    """The object name for the resource that these GitHub names lead to, from the outside in."""
    return SEPARATOR.join(map(_part, path))


def file_name(name: str) -> str:
    part = _part(name)
    return f"{_marked(name) if _RESERVED_FILE.fullmatch(part) else part}.yaml"


def _part(name: str) -> str:
    lower = name.lower()
    plain = name.isascii() and len(name) <= MAX_PART and _PLAIN.fullmatch(lower)
    # One that only looks marked is marked too, or it could be another's.
    return lower if plain and not _MARKED.fullmatch(lower) else _marked(name)


def _marked(name: str) -> str:
    """What can be kept of the name, and a digest for the rest."""
    digest = hashlib.sha256(name.lower().encode()).hexdigest()[:DIGEST_LENGTH]
    words = "-".join(re.findall(r"[a-z0-9]+", name.lower()))
    return f"{words[: MAX_PART - DIGEST_LENGTH - 1].rstrip('-') or 'x'}-{digest}"
