"""Watches the operator's own client at work, and keeps the little that the checks need."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec
from yarl import URL

from controller.github.errors import Unavailable
from controller.github.etags import is_computable
from controller.github.messages import Response
from controller.github.transport import Exchange

# GitHub describes the credential and itself in these, though not on every answer.
_KEPT_HEADERS = ("x-oauth-scopes", "x-github-enterprise-version")


class _Grant(msgspec.Struct):
    """GitHub's answer when an App asks for a token, without the token."""

    permissions: dict[str, str] | None = None


class _Page(NamedTuple):
    items: int
    # The list's field, where a page is an object.
    within: str = ""
    total: int | None = None


@dataclass
class Listing:
    """The pages of one REST list that have been seen."""

    # Without the parameters that choose a page.
    url: str
    # The last segment of its path, which is one of GitHub's own words.
    noun: str
    pages: dict[str, _Page] = field(default_factory=dict)

    @property
    def items(self) -> int:
        return sum(page.items for page in self.pages.values())

    @property
    def first(self) -> _Page:
        return next(iter(self.pages.values()))


class Traffic:
    """What has been seen of one organisation."""

    def __init__(self) -> None:
        self.requests = 0
        # Response times.
        self.reads: list[float] = []
        self.queries: list[float] = []
        # For each read that brought a body: whether its ETag can be computed. `None` without one.
        self.etags: list[bool | None] = []
        self.headers: dict[str, str] = {}
        self.app_permissions: Mapping[str, str] | None = None
        self.lists: list[Listing] = []
        # The lists that have a further page, by its address.
        self._continued: dict[str, Listing] = {}

    def watch(self, exchange: Exchange) -> None:
        response, url = exchange.response, URL(exchange.url, encoded=True)
        self.requests += 1
        self.headers |= {it: response.headers[it] for it in _KEPT_HEADERS if it in response.headers}
        if exchange.method == "GET":
            self.reads.append(exchange.seconds)
            if response.status == 200:
                tagged = "etag" in response.headers
                self.etags.append(
                    is_computable(exchange.authorization, response) if tagged else None
                )
                self._note_page(url, response)
        elif url.name == "graphql" and response.status == 200:
            self.queries.append(exchange.seconds)
        elif url.name == "access_tokens" and (grant := _parsed(response, _Grant)):
            self.app_permissions = grant.permissions

    @property
    def server_version(self) -> str:
        """Of Enterprise Server. Empty anywhere else."""
        text = self.headers.get("x-github-enterprise-version")
        numbers = re.search(r"\d{1,3}\.\d{1,3}(\.\d{1,3})?", text or "", re.ASCII)
        return "" if text is None else numbers[0] if numbers else "of an unknown version"

    def _note_page(self, url: URL, response: Response) -> None:
        # A request for one item is a test of a permission, and no attempt to read the list.
        if url.query.get("per_page", "1") == "1" or (page := _page(response)) is None:
            return
        whole = str(url.without_query_params("page", "per_page"))
        listing = self._continued.pop(str(url), None)
        listing = listing or next((each for each in self.lists if each.url == whole), None)
        if listing is None:
            self.lists.append(listing := Listing(whole, url.name))
        listing.pages[url.query.get("page", "1")] = page
        if response.next_page:
            self._continued[response.next_page] = listing


def _page(response: Response) -> _Page | None:
    match _parsed(response, object):
        case list() as items:
            return _Page(len(items))
        case {"total_count": int() as total, **rest}:
            lists = ((str(name), it) for name, it in rest.items() if isinstance(it, list))
            return next((_Page(len(items), name, total) for name, items in lists), None)
    return None


def _parsed(response: Response, kind: type[Any]) -> Any:
    try:
        return response.parse(kind)
    except Unavailable:
        return None
