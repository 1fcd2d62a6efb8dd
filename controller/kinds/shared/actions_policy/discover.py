"""Reads a whole Actions policy, and writes it as a spec."""

from typing import TypeVar

import msgspec

from controller.github.state import Scope
from controller.kinds.shared.actions_policy import remote
from controller.kinds.shared.actions_policy.compare import listed
from controller.kinds.shared.actions_policy.model import ActionsPolicy, SelectedActions
from controller.kinds.shared.actions_policy.values import Values
from controller.lifecycle.discovery import Search, Why

Policy = TypeVar("Policy", bound=ActionsPolicy)


async def read_whole(search: Search, scope: Scope) -> Values:
    held = await remote.read(search.github, scope, dict.fromkeys(remote.EVERYTHING))
    if held.conflict:
        search.skip(Why.UNREADABLE, f"selected actions of {scope.label}: {held.conflict}")
    return held.values


def as_spec(policy: type[Policy], values: Values, search: Search, scope: Scope) -> Policy:
    """The values as a spec's `actions`, without any that it cannot hold."""
    keys = dict(zip(policy.__struct_fields__, policy.__struct_encode_fields__, strict=True))
    own = {name: value for name, value in values.items() if name in keys}
    if unknown := [name for name, value in own.items() if not _fits(policy, keys[name], value)]:
        search.skip(Why.INEXPRESSIBLE, f"{listed(unknown)} of {scope.label} (an unknown value)")
    fields = {name: value for name, value in own.items() if name not in unknown}
    if fields.get("allowed_actions") == "selected" and (selected := remote.SELECTED.of(values)):
        patterns = tuple(selected.pop("patterns_allowed", ()))
        fields["selected_actions"] = SelectedActions(patterns_allowed=patterns, **selected)
    return policy(**fields)


def _fits(policy: type[Policy], key: str, value: object) -> bool:
    try:
        msgspec.convert({key: value}, policy)
    except msgspec.ValidationError:
        return False
    return True
