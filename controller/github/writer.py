"""Sends write requests, seals their secrets, and invalidates what they change in the cache."""

import base64
from collections.abc import Callable, Hashable
from dataclasses import replace

from nacl.exceptions import CryptoError
from nacl.public import PublicKey, SealedBox

from controller.clock import now
from controller.github import aliases
from controller.github.cache import keys
from controller.github.cache.view import Consistency, OrgCache, View
from controller.github.errors import Busy, Refused, SealingFailed
from controller.github.messages import Plaintext, Request, Response
from controller.github.priority import RequestPriority
from controller.github.state import State

# GitHub rotates these keys rarely, but takes a value sealed with an old one without complaint.
PUBLIC_KEY_LIFETIME = 60.0


class _SealingKey(State, frozen=True):
    key_id: str
    key: str


class Writer:
    """Writes in one scope. `scope_ids` tells that from any earlier one of the same name."""

    def __init__(self, cache: OrgCache, priority: RequestPriority, scope_ids: Hashable) -> None:
        self._cache = cache
        self._priority = priority
        self._scope_ids = scope_ids
        self._has_turn = False

    async def wait_for_turn(self, request: Request, *, closing: bool = False) -> None:
        """Waits for the pacer without sending, so the caller can check that its reads hold."""
        if not self._has_turn:
            await self._cache.client.write_turn(self._priority, request, closing=closing)
            self._has_turn = True

    async def send(self, request: Request, guard: Callable[[], None]) -> Response:
        await self.wait_for_turn(request)
        self._has_turn = False
        sealed = await self._sealed(request, request.plaintext) if request.plaintext else request
        snapshots = self._cache.snapshots
        view = View(self._cache, self._priority, Consistency.FRESH, now())
        try:
            return await aliases.write(view, sealed, guard)
        except Busy as conflict:
            if request.if_conflict and conflict.presumed:
                raise Refused(f"{request.if_conflict}: {conflict}") from None
            raise
        except Refused:
            if request.plaintext:
                snapshots.invalidate(keys.public_key(request.plaintext.key_path, self._scope_ids))
            raise
        finally:
            # Also after a failure: a write whose answer was lost may have happened.
            for key in request.invalidates:
                snapshots.invalidate(key)

    async def _sealed(self, request: Request, plaintext: Plaintext) -> Request:
        view = View(self._cache, self._priority, Consistency.FRESH, now() - PUBLIC_KEY_LIFETIME)
        cache_key = keys.public_key(plaintext.key_path, self._scope_ids)
        try:
            key = await view.cached(cache_key, lambda: view.get(plaintext.key_path, _SealingKey))
            box = SealedBox(PublicKey(base64.b64decode(key.key))).encrypt(plaintext.value)
        except Refused:
            self._cache.snapshots.invalidate(cache_key)
            raise
        except (CryptoError, ValueError):
            self._cache.snapshots.invalidate(cache_key)
            raise SealingFailed("GitHub's public key cannot be used to seal the value") from None
        fields = {"encrypted_value": base64.b64encode(box).decode(), "key_id": key.key_id}
        return replace(request, body={**(request.body or {}), **fields}, plaintext=None)
