"""The organisation itself: its profile and settings. No change to them sends an event."""

from typing import Annotated, Any, Literal

import msgspec

from sandbox.github import render
from sandbox.github.call import Answer, Call
from sandbox.github.errors import ApiError
from sandbox.github.model import Json, Org
from sandbox.github.organization_settings import PRIVATE, PROFILE, READ_ONLY, SWITCHES
from sandbox.github.router import ORG, route

ANY_REPOSITORY = "members_can_create_repositories"
PUBLIC, PRIVATE_ONES, INTERNAL = REPOSITORY_FLAGS = tuple(
    f"members_can_create_{sort}_repositories" for sort in ("public", "private", "internal")
)
ANY_PAGES = "members_can_create_pages"
PAGES_FLAGS = ("members_can_create_public_pages", "members_can_create_private_pages")
CREATION_TYPE = "members_allowed_repository_creation_type"

_KINDS: dict[str, Any] = {
    **{name: bool if isinstance(it, bool) else str for name, it in (PROFILE | PRIVATE).items()},
    **dict.fromkeys((*SWITCHES, ANY_REPOSITORY), bool),
    "description": Annotated[str, msgspec.Meta(max_length=160)],
    "billing_email": Annotated[str, msgspec.Meta(pattern=".@.")],
    "default_repository_permission": Literal["none", "read", "write", "admin"],
    CREATION_TYPE: Literal["all", "private", "none"],
}


def settings_of(org: Org) -> Json:
    """Every setting, whoever may see it."""
    held = org.profile
    return {
        **held,
        **{name: getattr(org.settings, name) for name in SWITCHES},
        ANY_REPOSITORY: any(held[name] for name in REPOSITORY_FLAGS),
        CREATION_TYPE: "all" if held[PUBLIC] else "private" if held[PRIVATE_ONES] else "none",
        **READ_ONLY,
        **org.settings.read_only_settings,
    }


@route("GET", ORG)
def get_org(call: Call) -> Answer:
    org = call.org
    body = render.org_profile(call.base, org) | {name: org.profile[name] for name in PROFILE}
    if call.credential.may(org, "organization_administration"):
        private = len(org.repos) - len(org.public_repos)
        body |= settings_of(org) | {
            "total_private_repos": private,
            "owned_private_repos": private,
            "plan": {
                "name": org.settings.plan,
                "space": 976_562_499,
                "private_repos": 999_999,
                "filled_seats": len(org.members),
                "seats": org.settings.seats or 0,
            },
        }
    lacking: tuple[str, ...] = ("plan", *PAGES_FLAGS) if call.settings.enterprise_version else ()
    lacking += () if body["name"] else ("name",)
    return Answer(200, {name: value for name, value in body.items() if name not in lacking})


def _refused(text: str) -> ApiError:
    return ApiError(422, "Validation Failed", errors=text)


def _dragged(sent: Json) -> Json:
    """The specific flags, as the wider ones leave them. The wider ones win."""
    if CREATION_TYPE in sent:
        return {PUBLIC: sent[CREATION_TYPE] == "all", PRIVATE_ONES: sent[CREATION_TYPE] != "none"}
    if ANY_REPOSITORY not in sent:
        return {}
    moved = (PUBLIC, PRIVATE_ONES) if sent[ANY_REPOSITORY] else REPOSITORY_FLAGS
    return dict.fromkeys(moved, sent[ANY_REPOSITORY])


@route("PATCH", ORG, "organization_administration")
def update_org(call: Call) -> Answer:
    org, on_server = call.org, bool(call.settings.enterprise_version)
    sent = {name: call.value(name, kind) for name, kind in _KINDS.items() if call.sent(name)}
    in_enterprise = org.settings.plan == "enterprise"
    if INTERNAL in sent and not in_enterprise:
        raise _refused("This organization does not support internal repositories.")
    if "members_can_fork_private_repositories" in sent and org.settings.enterprise_fork_policy:
        raise _refused("Forking of private repositories is set by an enterprise policy.")
    sent |= _dragged(sent)
    if not on_server:
        # The wide flag goes on reading true, whatever is sent.
        sent |= dict.fromkeys(PAGES_FLAGS, sent.pop(ANY_PAGES)) if ANY_PAGES in sent else {}
    held = {name: sent.get(name, old) for name, old in org.profile.items()}
    limits_creation = sent.keys() & {PUBLIC, PRIVATE_ONES}
    if limits_creation and held[PRIVATE_ONES] and not held[PUBLIC] and not in_enterprise:
        raise _refused(
            "Private-only repository creation policy is not allowed for this organization."
        )
    org.profile = {name: None if value == "" else value for name, value in held.items()}
    switches = {name: sent[name] for name in SWITCHES if name in sent}
    org.settings = msgspec.structs.replace(org.settings, **switches)
    return get_org(call)
