"""GitHub's refusals, in its own words."""

from typing import Any

DOCS = "https://docs.github.com/rest"


class ApiError(Exception):
    """Any answer that ends a request early, redirects included."""

    def __init__(
        self, status: int, message: str, headers: dict[str, str] | None = None, **fields: Any
    ) -> None:
        super().__init__(message)
        self.status = status
        self.headers = headers or {}
        self.body = {"message": message, "documentation_url": DOCS, "status": str(status), **fields}


class RateLimitError(ApiError):
    pass


class ControlError(Exception):
    """A control call that makes no sense; its text goes back to the caller."""


def not_found() -> ApiError:
    return ApiError(404, "Not Found")


def invalid(resource: str, field: str, message: str, title: str = "Validation Failed") -> ApiError:
    detail = {"resource": resource, "code": "custom", "field": field, "message": message}
    return ApiError(422, title, errors=[detail])


def invalid_ruleset(message: str) -> ApiError:
    return invalid("RepositoryRuleset", "base", message)


def no_possible_input(pointer: str) -> ApiError:
    message = f"Invalid property {pointer}: data matches no possible input."
    return ApiError(422, f"Invalid request.\n\n{message}")


def archived() -> ApiError:
    return ApiError(403, "Repository was archived so is read-only.")
