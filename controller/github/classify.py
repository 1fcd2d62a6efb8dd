"""Reads what an unsuccessful response means: a rate limit, a refusal or an outage.

GitHub repeats users' names and values in its messages. So its words are a signal only where they
begin a message or make up all of it, and never where they merely occur in one.
"""

import re
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, Literal

import msgspec

from controller.github import errors
from controller.github.messages import Response
from controller.github.redaction import redacted

MAX_MESSAGE = 400

# How a message begins.
_SECONDARY = re.compile(
    r"you have (exceeded|triggered) an? (secondary rate limit|abuse detection)"
    r"|you have created too many repositories, too quickly|was submitted too quickly",
    re.I,
)
_PRIMARY = re.compile(r"(API )?rate limit (already )?exceeded", re.I)
# A whole message.
_BUSY = re.compile(
    r"(failed to update visibility\. )?"
    r"(a (previous|conflicting) repository operation is still in progress"
    r"|this repository is locked and cannot be modified)\.?",
    re.I,
)
_ARCHIVED = re.compile(r"repository was archived so is read-only\.?", re.I)
_SECONDARY_LINK = re.compile(r"(secondary|abuse)-rate-limits")
_GRAPHQL_LIMITS = ("RATE_LIMITED", "RATE_LIMIT")
# These differ on every response, and would make every retry rewrite the object's status.
_VOLATILE = re.compile(r"\s*If you reach out to GitHub Support.*|\s*Request ID:? \S+", re.I)


class _Problem(msgspec.Struct):
    message: Any = None
    documentation_url: Any = None
    errors: Any = None

    @property
    def details(self) -> list[Any]:
        return self.errors if isinstance(self.errors, list) else [self.errors]

    @property
    def messages(self) -> list[str]:
        """GitHub's own message and those of the details, but for what it could not find."""
        details = (each for each in self.details if _type_of(each) != "NOT_FOUND")
        return [_detail(each).strip() for each in (self.message, *details)]


@dataclass(frozen=True, slots=True)
class Limit:
    kind: Literal["primary", "secondary", "unknown"]
    seconds: float | None


def rate_limit(response: Response, *, graphql: bool = False) -> Limit | None:
    """The limit that a response reports. A 403 for a permission or a plan is none."""
    if response.status not in (403, 429) and not (graphql and b'"errors"' in response.body):
        return None
    problem = _problem(response)
    primary = any(map(_PRIMARY.match, problem.messages))
    linked = _SECONDARY_LINK.search(str(problem.documentation_url))
    spent = response.number("x-ratelimit-remaining") == 0
    reset = seconds_to_reset(response) if spent else None
    retry_after = response.number("retry-after")
    if retry_after is not None or linked or any(map(_SECONDARY.match, problem.messages)):
        kind: Literal["primary", "secondary"] = "primary" if spent and primary else "secondary"
        return Limit(kind, reset if retry_after is None else retry_after)
    named = primary or any(_type_of(each) in _GRAPHQL_LIMITS for each in problem.details)
    # The request that spends the last of the quota can still be refused for a cause of its own.
    if spent and (
        named or response.status == 429 or (response.status == 403 and not _text(problem))
    ):
        return Limit("primary", reset)
    if response.status == 429:
        return Limit("secondary", None)
    return Limit("unknown", None) if named else None


def seconds_to_reset(response: Response) -> float | None:
    reset = response.number("x-ratelimit-reset")
    # Both times are whole seconds, so one more makes sure that the reset has passed.
    return None if reset is None else max(reset - response.date, 0) + 1


def check_is_githubs(response: Response) -> None:
    """Raises unless the response is GitHub's own, and whole.

    A proxy's page, or half a body, proves neither a write nor an absence, and is never kept.
    """
    if response.body and (response.status < 300 or response.status == 404):
        try:
            response.parse(msgspec.Raw)
        except errors.Unavailable:
            raise errors.Unavailable(
                f"the answer ({response.status}) is not valid JSON: it was cut short, or comes "
                "from something other than GitHub's API"
            ) from None


def failure(
    response: Response, method: str, path: str, private: tuple[str, ...] = ()
) -> errors.GitHubError:
    """The error for a response. Its message repeats nothing of the `private` values."""
    problem = _problem(response)
    said = _text(problem, private) or _phrase(response.status)
    message = f"GitHub answered {response.status} to {method} {readable(path)}: {said}"
    if response.status == 401:
        return errors.Unauthorized(f"GitHub refuses the credential: {said}")
    if response.status >= 500 or response.status == 408:
        return errors.Unavailable(message)
    if response.status < 400:
        return errors.Moved(message)
    if response.status == 404:
        return errors.NotFound(message)
    refusal = _refusal(response, problem, message)
    if (method, response.status, type(refusal)) == ("GET", 422, errors.Refused):
        return errors.FeatureOff(message)
    return refusal


def refused_in_graphql(response: Response, name: str) -> errors.GitHubError:
    """As `failure`, for the errors in the 200 that answers a GraphQL mutation or query."""
    problem = _problem(response)
    message = f"GitHub refused {name}: {_text(problem) or 'no explanation'}"
    if any(_type_of(each) == "NOT_FOUND" for each in problem.details):
        return errors.NotFound(message)
    return _refusal(response, problem, message)


def _refusal(response: Response, problem: _Problem, message: str) -> errors.GitHubError:
    if any(map(_ARCHIVED.fullmatch, problem.messages)):
        return errors.Archived(message)
    if any(map(_BUSY.fullmatch, problem.messages)):
        return errors.Busy(message)
    if response.status == 409:
        return errors.Busy(message, presumed=True)
    return errors.Refused(message + _advice(response))


def readable(text: str) -> str:
    """The text as one short line that is safe to show on a terminal."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text[: 4 * MAX_MESSAGE]).split())
    return line if len(line) <= MAX_MESSAGE else line[: MAX_MESSAGE - 3] + "..."


def _advice(response: Response) -> str:
    if response.status != 403:
        return ""
    if "x-github-sso" in response.headers:
        return " (authorise the token for the organisation's single sign-on)"
    needed = response.headers.get("x-accepted-github-permissions")
    return f" (it takes the permission {readable(needed)})" if needed else ""


def _problem(response: Response) -> _Problem:
    try:
        return response.parse(_Problem)
    except errors.Unavailable:
        return _Problem()


def _text(problem: _Problem, private: tuple[str, ...] = ()) -> str:
    parts = (part for part in map(_detail, [problem.message, *problem.details]) if part)
    return _VOLATILE.sub("", readable(redacted("; ".join(parts)[: 4 * MAX_MESSAGE], private)))


def _detail(detail: Any) -> str:
    if isinstance(detail, dict):
        return str(detail.get("message") or f"{detail.get('field', '')} {detail.get('code', '')}")
    return detail if isinstance(detail, str) else ""


def _type_of(detail: Any) -> Any:
    return detail.get("type") if isinstance(detail, dict) else None


def _phrase(status: int) -> str:
    try:
        return HTTPStatus(status).phrase
    except ValueError:
        return "no explanation"
