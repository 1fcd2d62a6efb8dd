"""Lists the organisation's members."""

from functools import partial
from typing import Any

from controller.github import state
from controller.kinds.member.model import MemberSpec
from controller.kinds.shared.people import users
from controller.lifecycle.discovery import Discovered, Discovery, Listing, Search


async def find(search: Search) -> list[Discovered]:
    await users.report_invitations(search)
    members = users.by_login((await search.github.people.members()).all())
    return [
        Discovered(
            it.user.login, it.user.id, f"member {it.user.login}", partial(_spec, it), held=it
        )
        for it in members
    ]


async def _spec(held: state.Membership, search: Search) -> MemberSpec:
    role: Any = held.role
    return MemberSpec(provider_config_ref=search.parent_name, username=held.user.login, role=role)


_LISTING = Listing(
    "GitHubOrganization", lambda spec: ("owners" if spec.role == "admin" else "members", None)
)
DISCOVERY = Discovery("members", find, "members.yaml", listing=_LISTING)
