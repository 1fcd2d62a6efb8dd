"""Compares the organisation's own settings, which all go through one PATCH route.

GitHub can refuse a request for the mere presence of a field. So only what differs is sent, and each
group has a request of its own, whose refusal leaves the others to be applied.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from controller.api.base import Access
from controller.github.state import Scope
from controller.kinds.organization import remote
from controller.kinds.organization.model import OrganizationSpec
from controller.lifecycle.change import Change, Removes, Verb, differences

# By the attribute that the spec and `remote.Organization` both have.
Values = dict[str, Any]

BASE = "default_repository_permission"
DEPLOY_KEYS = "deploy_keys_enabled_for_repositories"
BASE_PERMISSIONS = ("none", "read", "write", "admin")
PROFILE = (
    "display_name",
    "description",
    "company",
    "blog",
    "location",
    "email",
    "twitter_username",
)


class Umbrella(NamedTuple):
    """A flag that GitHub derives from more specific ones, and that overwrites them if sent."""

    name: str
    # Those that turning it on stands for, and any further one that turning it off does.
    usual: tuple[str, ...]
    rare: tuple[str, ...] = ()

    @property
    def specific(self) -> tuple[str, ...]:
        return (*self.usual, *self.rare)


REPOSITORIES = Umbrella(
    "members_can_create_repositories",
    ("members_can_create_public_repositories", "members_can_create_private_repositories"),
    ("members_can_create_internal_repositories",),
)
PAGES = Umbrella(
    "members_can_create_pages",
    ("members_can_create_public_pages", "members_can_create_private_pages"),
)
_GROUPS = (
    (BASE,),
    (DEPLOY_KEYS,),
    REPOSITORIES.usual,
    REPOSITORIES.rare,
    (REPOSITORIES.name,),
    PAGES.usual,
    (PAGES.name,),
    ("members_can_fork_private_repositories",),
    ("web_commit_signoff_required",),
    ("has_organization_projects", "has_repository_projects"),
    ("billing_email",),
    PROFILE,
)
NAMES = tuple(name for group in _GROUPS for name in group)
FIELDS = dict(
    zip(OrganizationSpec.__struct_fields__, OrganizationSpec.__struct_encode_fields__, strict=True)
)


def declared(spec: OrganizationSpec) -> Values:
    return _known({name: getattr(spec, name) for name in NAMES})


def observed(held: remote.Organization) -> Values:
    """What GitHub shows. An empty text is null there, or absent."""
    texts = (*PROFILE, "billing_email") if held.shown_whole else PROFILE
    values = dict.fromkeys(texts, "") | _known({name: getattr(held, name) for name in NAMES})
    if all(values.get(name) is False for name in PAGES.specific):
        values[PAGES.name] = False  # GitHub can go on showing true.
    return values


def hidden(spec: OrganizationSpec, held: remote.Organization) -> list[str]:
    """The fields that the spec declares and GitHub does not show."""
    actual = observed(held)
    return [FIELDS[name] for name in declared(spec) if name not in actual]


def changes(
    spec: OrganizationSpec, held: remote.Organization, scope: Scope, subject: str
) -> Iterator[Change]:
    actual = observed(held)
    wanted = {name: value for name, value in declared(spec).items() if name in actual}
    for umbrella in (REPOSITORIES, PAGES):
        wanted = _spelt_out(umbrella, wanted, actual)
    for group in _GROUPS:
        if drifts := differences({name: wanted.get(name) for name in group}, actual):
            body = {each.field: each.new for each in drifts}
            yield Change(
                Verb.UPDATE,
                subject,
                remote.edit(scope, body),
                tuple(replace(each, field=FIELDS[each.field]) for each in drifts),
                independent=True,
                removes=_removal(body, actual),
            )


def lowers(old: str, new: str) -> bool:
    """Whether members lose by a new base permission. From one that is unknown here, they may."""
    return old not in BASE_PERMISSIONS or BASE_PERMISSIONS.index(new) < BASE_PERMISSIONS.index(old)


def _known(values: Values) -> Values:
    given = {name: value for name, value in values.items() if value is not None}
    return {name: it.strip() if isinstance(it, str) else it for name, it in given.items()}


def _spelt_out(umbrella: Umbrella, wanted: Values, actual: Values) -> Values:
    """Puts the specific flags in the umbrella's place. It stays only if none of those differs."""
    allowed = wanted.get(umbrella.name)
    if allowed in (None, actual.get(umbrella.name)):
        return wanted
    if allowed:
        implied = () if any(map(wanted.get, umbrella.specific)) else umbrella.usual
    else:
        implied = umbrella.specific
    spelt = {name: allowed for name in implied if name in actual} | wanted
    if any(spelt[name] != actual[name] for name in umbrella.specific if name in spelt):
        del spelt[umbrella.name]
    return spelt


def _removal(body: Values, actual: Values) -> Removes | None:
    if BASE in body and lowers(actual[BASE], body[BASE]):
        # A team's grant in the same commit may be what takes its place.
        return Removes(f"every member's base permission above {body[BASE]}", Access())
    return Removes("the use of every deploy key") if body.get(DEPLOY_KEYS) is False else None
