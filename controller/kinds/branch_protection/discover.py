"""Lists a repository's protection rules, and writes each as a spec.

A requirement that is off is left out, and so stays unmanaged. What protects by being off or empty,
such as `allowForcePushes`, is written.
"""

import hashlib
from functools import partial
from typing import Any

import msgspec

from controller.kinds.branch_protection.model import BranchProtectionSpec
from controller.kinds.branch_protection.remote import Rule, rules_of
from controller.kinds.branch_protection.settings import (
    ACTOR_LISTS,
    CHECKS,
    FORCE_PUSHERS,
    FORCE_PUSHES,
    HIDDEN,
    SECTIONS,
    shown,
    switch_of,
)
from controller.lifecycle.discovery import Discovered, Discovery, Search, Why

_WRITTEN_WHEN_OFF = (FORCE_PUSHES, FORCE_PUSHERS, "allowDeletions", "allowForkSyncing")
_ACTOR_FIELDS = {"team": "teamSlug", "user": "username", "app": "appSlug"}


async def find(search: Search) -> list[Discovered]:
    repository, found = search.scope.in_repository, []
    for each in (await rules_of(search.github, repository)).listed:
        label = f"branch protection {each.pattern} of {repository.name}"
        spec = partial(_spec, each, label)
        found.append(Discovered(_name(each.pattern), each.id, label, spec, held=each))
    return found


def _name(pattern: str) -> str:
    """Objects' names have no letter case, so a digest tells `Main` from `main`."""
    if pattern == pattern.lower():
        return pattern
    return f"{pattern}-{hashlib.sha256(pattern.encode()).hexdigest()[:6]}"


async def _spec(rule: Rule, label: str, search: Search) -> BranchProtectionSpec | None:
    held = rule.settings
    fields: dict[str, Any] = {each: {} for each in SECTIONS if held[switch_of(each)]}
    for name, value in held.items():
        section, _, field = name.rpartition(".")
        if name in ACTOR_LISTS and HIDDEN in value:
            # A list with only some of them would remove the others.
            search.skip(Why.UNREADABLE, f"{name} of {label}: GitHub hides a team or an App in it")
        elif section in fields:
            fields[section][field] = _written(name, value)
        elif value or name in _WRITTEN_WHEN_OFF:
            fields[name] = _written(name, value)
    for context in sorted(each.context for each in held.get(CHECKS, ()) if each.app == HIDDEN):
        search.skip(Why.UNREADABLE, f"the App of the check {context} in {label}: GitHub hides it")
    fields |= {"repositoryRef": {"name": search.parent_name}, "pattern": rule.pattern}
    try:
        return msgspec.convert(fields, BranchProtectionSpec)
    except msgspec.ValidationError as error:
        search.skip(Why.INEXPRESSIBLE, f"{label} ({error})")
        return None


def _written(name: str, value: Any) -> Any:
    if name not in ACTOR_LISTS:
        return shown(name, value)
    return [{_ACTOR_FIELDS[each.sort]: each.name} for each in sorted(value, key=str)]


DISCOVERY = Discovery("branch protection rules", find)
