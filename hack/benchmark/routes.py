"""Counts requests by route, as GitHub's description names it. By ID or by name is alike."""

from collections import Counter
from collections.abc import Iterable

from sandbox.github import rest  # noqa: F401  (it adds the routes)
from sandbox.github.records import LoggedRequest
from sandbox.github.router import ROUTES


def by_route(log: Iterable[LoggedRequest]) -> Counter[str]:
    return Counter(f"{each.method} {_template(each)}" for each in log)


def _template(request: LoggedRequest) -> str:
    found = ROUTES.find(request.method, request.path)
    return found[0].template if found else request.path
