"""Where Actions secrets are, and the request that uploads one."""

from controller.github.messages import Plaintext, Request
from controller.github.state import Scope
from controller.kinds.shared.actions.remote import Sharing, Store, sharing_body

SECRETS = Store("secrets", page_size=100)


def put(scope: Scope, name: str, value: bytes, sharing: Sharing | None) -> Request:
    plaintext = Plaintext(value, SECRETS.path(scope, "public-key"))
    target, invalidates = SECRETS.path(scope, name), SECRETS.keys(scope, name)
    return Request("PUT", target, sharing_body(sharing), invalidates, plaintext=plaintext)
