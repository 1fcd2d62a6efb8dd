"""Keeps response bodies so that a read can be conditional, and a 304 costs no quota.

Nothing is ever served from here without asking GitHub. GitHub's ETag covers the token, so each
new App token would void them all; where a response shows that its ETag follows the known formula,
we compute the one that the current token would get.
"""

import hashlib
from dataclasses import dataclass

from cachetools import LRUCache

from controller.github.messages import Response
from controller.github.transport import ACCEPT

MAX_BYTES = 24 * 1024 * 1024
_ENTRY_OVERHEAD = 500


@dataclass(frozen=True, slots=True)
class Cached:
    body: bytes
    next_page: str | None
    # `None` where it can be computed.
    opaque_etag: str | None

    def etag(self, authorization: str) -> str:
        return self.opaque_etag or _computed(authorization, self.body)


class ETags:
    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self._entries: LRUCache[tuple[str, str], Cached] = LRUCache(
            max_bytes, getsizeof=lambda cached: len(cached.body) + _ENTRY_OVERHEAD
        )

    def get(self, owner: str, path: str) -> Cached | None:
        return self._entries.get((owner, path))

    def put(self, owner: str, path: str, authorization: str, response: Response) -> None:
        etag = response.headers.get("etag", "")
        if not etag or _holds_clone_token(response.body) or self._too_large(response.body):
            self._entries.pop((owner, path), None)
            return
        computable = is_computable(authorization, response)
        self._entries[owner, path] = Cached(
            response.body, response.next_page, None if computable else etag
        )

    def _too_large(self, body: bytes) -> bool:
        return len(body) > self._entries.maxsize / 8


def is_computable(authorization: str, response: Response) -> bool:
    """Whether the response's ETag follows the known formula."""
    etag = response.headers.get("etag", "").removeprefix("W/")
    return etag == _computed(authorization, response.body)


def _computed(authorization: str, body: bytes) -> str:
    digest = hashlib.sha256(f"{ACCEPT}:{authorization}:".encode())
    digest.update(body)
    return f'"{digest.hexdigest()}"'


def _holds_clone_token(body: bytes) -> bool:
    """Whether a body has a temporary clone token: a credential, and too short-lived to keep."""
    _, found, rest = body.partition(b'"temp_clone_token":')
    return bool(found) and not rest.lstrip().startswith((b'""', b"null"))
