"""Asks the API server who a bearer token is, and whether they may read one path.

A failed review denies access. Answers are cached briefly, under a hash of the token;
errors are not cached.
"""

import asyncio
import hashlib
from http import HTTPStatus
from typing import Any, TypeVar

import msgspec
import structlog
from cachetools import LRUCache, TLRUCache, TTLCache

from controller.clock import now
from controller.kube.client import KubeClient
from controller.kube.errors import KubeError, decode_response
from controller.kube.objects import Resource

TOKEN_REVIEWS = Resource("authentication.k8s.io", "v1", "tokenreviews", "TokenReview", False)
ACCESS_REVIEWS = Resource(
    "authorization.k8s.io", "v1", "subjectaccessreviews", "SubjectAccessReview", False
)

REVIEW_TIMEOUT = 10.0
AUTHENTICATION_TTL = 60.0
ALLOW_TTL = 300.0
DENY_TTL = 30.0
CACHE_SIZE = 256
CONCURRENT_REVIEWS = 4  # anyone can send us tokens, and must not flood the API server with them

R = TypeVar("R")

log = structlog.get_logger()


class _User(msgspec.Struct, frozen=True):
    username: str = ""
    uid: str = ""
    groups: list[str] = []
    extra: dict[str, list[str]] = {}


class _Authentication(msgspec.Struct, frozen=True):
    authenticated: bool = False
    user: _User = msgspec.field(default_factory=_User)


class _TokenReview(msgspec.Struct):
    status: _Authentication


class _Decision(msgspec.Struct):
    allowed: bool = False


class _AccessReview(msgspec.Struct):
    status: _Decision


def _decision_expiry(_: bytes, allowed: bool, at: float) -> float:
    return at + (ALLOW_TTL if allowed else DENY_TTL)


class AccessReviewer:
    def __init__(self, client: KubeClient, path: str) -> None:
        self._client = client
        self._path = path
        self._slots = asyncio.Semaphore(CONCURRENT_REVIEWS)
        # A token that has been allowed before does not queue behind those of strangers.
        self._regulars: LRUCache[bytes, bool] = LRUCache(CACHE_SIZE)
        self._regulars_slots = asyncio.Semaphore(CONCURRENT_REVIEWS)
        self._users: TTLCache[bytes, _Authentication] = TTLCache(
            CACHE_SIZE, AUTHENTICATION_TTL, timer=now
        )
        self._decisions: TLRUCache[bytes, bool] = TLRUCache(CACHE_SIZE, _decision_expiry, timer=now)

    async def review(self, authorization: str) -> HTTPStatus:
        """The HTTP status for a request with this Authorization header: 200 if it is allowed."""
        scheme, _, token = authorization.partition(" ")
        token = token.strip()
        if scheme.lower() != "bearer" or not token or not token.isascii():
            return HTTPStatus.UNAUTHORIZED
        digest = hashlib.sha256(token.encode()).digest()
        try:
            authentication = await self._authenticate(digest, token)
            if not authentication.authenticated:
                return HTTPStatus.UNAUTHORIZED
            allowed = await self._authorize(digest, authentication.user)
        except (KubeError, TimeoutError) as error:
            cause = str(error).replace(token, "[token]") or "timed out"
            log.warning("cannot review a request", path=self._path, error=cause)
            return HTTPStatus.INTERNAL_SERVER_ERROR
        if not allowed:
            return HTTPStatus.FORBIDDEN
        self._regulars[digest] = True
        return HTTPStatus.OK

    async def _authenticate(self, digest: bytes, token: str) -> _Authentication:
        if (known := self._users.get(digest)) is None:
            review = await self._ask(digest, TOKEN_REVIEWS, {"token": token}, _TokenReview)
            known = self._users[digest] = review.status
        return known

    async def _authorize(self, digest: bytes, user: _User) -> bool:
        if (allowed := self._decisions.get(digest)) is None:
            spec = {
                "user": user.username,
                "uid": user.uid,
                "groups": user.groups,
                "extra": user.extra,
                "nonResourceAttributes": {"verb": "get", "path": self._path},
            }
            review = await self._ask(digest, ACCESS_REVIEWS, spec, _AccessReview)
            allowed = self._decisions[digest] = review.status.allowed
        return allowed

    async def _ask(
        self, digest: bytes, resource: Resource, spec: dict[str, Any], answer: type[R]
    ) -> R:
        body = {"apiVersion": resource.api_version, "kind": resource.kind, "spec": spec}
        slots = self._regulars_slots if digest in self._regulars else self._slots
        async with asyncio.timeout(REVIEW_TIMEOUT), slots:
            return decode_response(await self._client.create(resource, "", body), answer)
