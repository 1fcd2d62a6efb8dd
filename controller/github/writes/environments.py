"""Writes to deployment environments."""

from typing import Any

from controller.github.cache import keys
from controller.github.messages import CacheKey, Request, path
from controller.github.state import Environment, Protection, RefPattern, Repository

_POLICIES = {
    "any": None,
    "protected": {"protected_branches": True, "custom_branch_policies": False},
    "patterns": {"protected_branches": False, "custom_branch_policies": True},
}


def _fields(protection: Protection) -> dict[str, Any]:
    return {
        "wait_timer": protection.wait_timer,
        "reviewers": [{"type": each.type, "id": each.id} for each in protection.reviewers],
        "prevent_self_review": protection.prevent_self_review,
        "can_admins_bypass": protection.can_admins_bypass,
        "deployment_branch_policy": _POLICIES[protection.refs],
    }


def _invalidates(repository: Repository) -> tuple[CacheKey, ...]:
    return keys.environments(repository.id), keys.protections(repository.id)


def put(
    repository: Repository,
    environment: Environment,
    wanted: Protection,
    held: Protection = Protection(),  # noqa: B008 (it is frozen)
) -> Request:
    """Sends each field that is set now or wanted, since GitHub may reset one that is left out.

    It sends no other, since a plan without protection rules refuses even an empty one.
    """
    unset, before = _fields(Protection()), _fields(held)
    body = {
        name: value
        for name, value in _fields(wanted).items()
        if value != unset[name] or before[name] != unset[name]
    }
    invalidates = (*_invalidates(repository), keys.ref_patterns(environment.id))
    return Request("PUT", _path(repository, environment), body, invalidates)


def remove(repository: Repository, environment: Environment) -> Request:
    return Request("DELETE", _path(repository, environment), invalidates=_invalidates(repository))


def add_pattern(repository: Repository, environment: Environment, kind: str, name: str) -> Request:
    target = _path(repository, environment) + "/deployment-branch-policies"
    body, invalidates = {"name": name, "type": kind}, (keys.ref_patterns(environment.id),)
    return Request("POST", target, body, invalidates, creates=True)


def remove_pattern(
    repository: Repository, environment: Environment, pattern: RefPattern
) -> Request:
    target = _path(repository, environment) + path("deployment-branch-policies", pattern.id)
    return Request("DELETE", target, invalidates=(keys.ref_patterns(environment.id),))


def _path(repository: Repository, environment: Environment) -> str:
    return repository.path + path("environments", environment.name)
