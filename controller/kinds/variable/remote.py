"""Where Actions variables are, and the requests that write one."""

from controller.github.messages import Request
from controller.github.state import Scope
from controller.kinds.shared.actions.remote import Sharing, Store

VARIABLES = Store("variables", page_size=30)


def create(scope: Scope, name: str, value: str, sharing: Sharing | None) -> Request:
    body = {"name": name, "value": value, **VARIABLES.sharing_body(sharing)}
    return Request("POST", VARIABLES.path(scope), body, VARIABLES.keys(scope, name), creates=True)


def edit(scope: Scope, name: str, value: str, sharing: Sharing | None) -> Request:
    body = {"value": value, **VARIABLES.sharing_body(sharing)}
    return Request("PATCH", VARIABLES.path(scope, name), body, VARIABLES.keys(scope, name))
