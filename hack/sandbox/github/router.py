"""Finds the handler for a path, and applies the checks that all routes share.

Routes are declared under their templates in GitHub's OpenAPI description. The forms by ID, which
redirects and `Link` headers use, lead to the same route.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar
from urllib.parse import unquote

from sandbox.github.call import Answer, Call
from sandbox.github.errors import archived, not_found

T = TypeVar("T")
Handler = Callable[[Call], Answer]

REPO = "/repos/{owner}/{repo}"
ORG = "/orgs/{org}"
TEAM = "/orgs/{org}/teams/{team_slug}"
ENVIRONMENT = "/repos/{owner}/{repo}/environments/{environment_name}"

BY_ID = {
    REPO: "/repositories/{repo_id}",
    TEAM: "/organizations/{org_id}/team/{team_id}",
    ORG: "/organizations/{org_id}",
}


@dataclass
class Paths(Generic[T]):
    """A tree of path templates, in which a literal segment wins over a parameter."""

    children: dict[str, "Paths[T]"] = field(default_factory=dict)
    methods: dict[str, tuple[T, list[str]]] = field(default_factory=dict)

    def add(self, method: str, template: str, value: T) -> None:
        node, names = self, []
        for segment in template.split("/")[1:]:
            parameter = segment.startswith("{")
            names += [segment.strip("{}")] if parameter else []
            node = node.children.setdefault("{}" if parameter else segment, Paths())
        node.methods[method] = (value, names)

    def find(self, method: str, path: str) -> tuple[T, dict[str, str]] | None:
        return self._find(method, path.split("/")[1:], ())

    def _find(
        self, method: str, segments: Sequence[str], values: tuple[str, ...]
    ) -> tuple[T, dict[str, str]] | None:
        if not segments:
            if method not in self.methods:
                return None
            value, names = self.methods[method]
            return value, dict(zip(names, map(unquote, values), strict=True))
        first, rest = segments[0], segments[1:]
        literal = self.children.get(first) if first != "{}" else None
        if literal and (match := literal._find(method, rest, values)):
            return match
        parameter = self.children.get("{}")
        return parameter._find(method, rest, (*values, first)) if parameter and first else None


@dataclass(frozen=True)
class Route:
    method: str
    template: str
    handler: Handler
    permission: str | None
    """Needed on the repository or organisation in the path: to read for a GET, else to write."""
    when_archived: bool
    jwt: bool

    def serve(self, call: Call) -> Answer:
        asked, by_id = f"{self.method} {call.path}", call.params.keys() & {"repo_id", "team_id"}
        if by_id and any(re.search(each, asked) for each in call.settings.missing_routes_by_id):
            raise not_found()
        in_repo = self.template.startswith(REPO)
        if self.permission:
            target = call.repo if in_repo else call.org
            call.credential.require(target, self.permission, "write" if call.write else "read")
        if in_repo and call.write and not self.when_archived and call.repo.archived:
            raise archived()
        if self.method == "POST" and call.write:
            call.create_content(repository=self.template.endswith(("/repos", "/generate")))
        return self.handler(call)


ROUTES: Paths[Route] = Paths()


def route(
    method: str,
    template: str,
    permission: str | None = None,
    *,
    when_archived: bool = False,
    jwt: bool = False,
) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        entry = Route(method, template, handler, permission, when_archived, jwt)
        ROUTES.add(method, template, entry)
        for by_name, by_id in BY_ID.items():
            if template.startswith(by_name):
                ROUTES.add(method, by_id + template.removeprefix(by_name), entry)
                break
        return handler

    return register
