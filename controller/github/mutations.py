"""GraphQL mutations, for what REST cannot write. Each is a `Request`, and is sent like any other.

GitHub answers one with 200 whatever became of it. Here that answer is turned into what REST would
have given: the same errors, and for a create a body with the new `id`.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import msgspec

from controller.github import classify
from controller.github.errors import Unavailable
from controller.github.messages import CacheKey, Request, Response

# The types of error that say that GitHub broke down, and so not whether it had done the work.
_BREAKDOWNS = ("INTERNAL", "SERVICE_UNAVAILABLE", "TIMEOUT", "RESOURCE_LIMITS_EXCEEDED")


class _Error(msgspec.Struct):
    type: str | None = None
    path: list[str | int] | None = None
    locations: Any = None
    extensions: Any = None

    @property
    def refuses(self) -> bool:
        """Whether it is a clear no. One inside the payload comes after the work was done."""
        explained = self.type or self.path or self.locations or self.extensions
        return bool(explained) and self.type not in _BREAKDOWNS and len(self.path or ()) <= 1


class _Made(msgspec.Struct):
    id: int | None = None


class _Result(msgspec.Struct):
    made: _Made | None = None


class _Data(msgspec.Struct):
    result: _Result | None = None


class _Body(msgspec.Struct):
    data: _Data | None = None
    errors: list[_Error] = []


def mutation(
    name: str, given: Mapping[str, Any], invalidates: tuple[CacheKey, ...], *, creates: str = ""
) -> Request:
    """`given` is the mutation's input. `creates` is the payload's field for what it makes."""
    selection = f"made: {creates} {{ id: databaseId }}" if creates else "clientMutationId"
    text = (
        f"mutation($input: {name[0].upper()}{name[1:]}Input!) "
        f"{{ result: {name}(input: $input) {{ {selection} }} }}"
    )
    body = {"query": text, "variables": {"input": given}}
    return Request("POST", "/graphql", body, invalidates, creates=bool(creates), mutation=name)


def outcome(request: Request, response: Response) -> Response:
    """Raises unless the answer shows that the mutation was carried out."""
    body = response.parse(_Body)
    if body.errors and all(each.refuses for each in body.errors):
        raise classify.refused_in_graphql(response, request.mutation)
    result = body.data and body.data.result
    if body.errors or not result or (request.creates and not (result.made and result.made.id)):
        raise Unavailable(f"GitHub's answer does not say what became of {request.mutation}")
    return replace(response, body=msgspec.json.encode(result.made or {}))
