"""A repository's autolinks. They cannot be edited, are listed unpaged, and send no event."""

import re
from dataclasses import asdict

from sandbox.github.call import Answer, Call, found, no_content, number
from sandbox.github.errors import ApiError, invalid
from sandbox.github.model import Json, Repo
from sandbox.github.repository_parts import Autolink
from sandbox.github.router import REPO, route

AUTOLINK = REPO + "/autolinks/{autolink_id}"
PREFIX = re.compile(r"[A-Za-z0-9._+=:/#-]*[A-Za-z._+=:/#-]")


def _autolinks(call: Call) -> dict[int, Autolink]:
    if call.org.settings.plan == "free":
        raise ApiError(403, "Upgrade to GitHub Team to enable this feature.")
    return call.repo.autolinks


def _named(call: Call) -> Autolink:
    return found(_autolinks(call).get(number(call.params["autolink_id"])))


@route("GET", REPO + "/autolinks", "administration")
def list_autolinks(call: Call) -> Answer:
    return Answer(200, [asdict(each) for each in _autolinks(call).values()])


@route("GET", AUTOLINK, "administration")
def get_autolink(call: Call) -> Answer:
    return Answer(200, asdict(_named(call)))


def _check_prefix(prefix: str, others: list[str]) -> None:
    if not PREFIX.fullmatch(prefix):
        message = (
            "key_prefix must only contain letters, numbers, or .-_+=:/#, and not end in a number"
        )
        raise invalid("KeyLink", "key_prefix", message)
    folded = prefix.lower()
    if folded in others:
        detail = {"resource": "KeyLink", "code": "already_exists", "field": "key_prefix"}
        raise ApiError(422, "Validation Failed", errors=[detail])
    if any(folded.startswith(other) or other.startswith(folded) for other in others):
        raise invalid("KeyLink", "key_prefix", "key_prefix overlaps with an existing prefix")


@route("POST", REPO + "/autolinks", "administration")
def create_autolink(call: Call) -> Answer:
    held, settings = _autolinks(call), call.org.settings
    prefix, template = call.value("key_prefix", str), call.value("url_template", str)
    _check_prefix(prefix, [each.key_prefix.lower() for each in held.values()])
    if "<num>" not in template:
        raise invalid("KeyLink", "url_template", "url_template is missing a <num> token")
    if not template.lower().startswith(("http://", "https://")):
        raise invalid("KeyLink", "url_template", "url_template must be an absolute URL")
    if settings.most_autolinks is not None and len(held) >= settings.most_autolinks:
        raise invalid("KeyLink", "base", "the repository has reached its limit of autolinks")
    prefix = prefix.upper() if settings.autolink_prefixes == "raised" else prefix
    alphanumeric = call.value("is_alphanumeric", bool, True)
    made = Autolink(call.world.next_id(), prefix, template, alphanumeric)
    held[made.id] = made
    return Answer(201, asdict(made))


@route("DELETE", AUTOLINK, "administration")
def delete_autolink(call: Call) -> Answer:
    del call.repo.autolinks[_named(call).id]
    return no_content()


def dumped(repo: Repo) -> Json:
    return {
        each.key_prefix: {
            "url_template": each.url_template,
            "is_alphanumeric": each.is_alphanumeric,
        }
        for each in repo.autolinks.values()
    }
