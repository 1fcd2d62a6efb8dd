"""The Actions policy of an organisation and of a repository. No change to it sends an event."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import msgspec
from msgspec.structs import replace

from sandbox.github import render
from sandbox.github.actions_policy import (
    NO_LIMITS,
    AccessLevel,
    Enabled,
    Mode,
    Policy,
    TokenLevel,
)
from sandbox.github.call import Answer, Call, found, no_content, number
from sandbox.github.errors import ApiError
from sandbox.github.model import Json, Org, Repo
from sandbox.github.router import ORG, REPO, route

BASE = "/actions/permissions"
MOST_PATTERNS = 1000

Holder = Callable[[Call], Org | Repo]

_SELECTED_ACTIONS = {
    "github_owned_allowed": bool,
    "verified_allowed": bool,
    "patterns_allowed": Annotated[tuple[str, ...], msgspec.Meta(max_length=MOST_PATTERNS)],
}
_WORKFLOW = {"default_workflow_permissions": TokenLevel, "can_approve_pull_request_reviews": bool}
_FORBIDDEN = {
    "allowed_actions": "The allowed actions are restricted by the {}",
    "sha_pinning_required": "Pinning actions to a full-length commit SHA is required by the {}",
    "default_workflow_permissions": "Write permissions for workflows are disabled by the {}",
    "can_approve_pull_request_reviews": (
        "The {} does not allow GitHub Actions to create or approve pull requests"
    ),
}


def _conflict(text: str) -> ApiError:
    return ApiError(409, "Conflict", errors=text)


def _above(holder: Org | Repo) -> Policy:
    if isinstance(holder, Repo):
        return holder.org.actions.under(_above(holder.org))
    return replace(NO_LIMITS, **holder.settings.enterprise_actions_policy)


def _shown(call: Call, holder: Org | Repo) -> Policy:
    effective = call.settings.actions_policy_reads == "effective"
    return holder.actions.under(_above(holder)) if effective else holder.actions


def _is_on(holder: Org | Repo) -> bool:
    allowed = isinstance(holder, Org) or holder.org.actions.runs_in(holder.id)
    return allowed and holder.actions.enabled_repositories != "none"


def _store(call: Call, holder: Org | Repo, kinds: dict[str, Any], **also: Any) -> Answer:
    """Store the optional fields of a PUT, unless one is looser than the level above allows."""
    sent = {name: call.value(name, kind) for name, kind in kinds.items() if call.sent(name)}
    for name, value in sent.items():
        if _above(holder).forbids(name, value):
            level = "organization" if isinstance(holder, Repo) else "enterprise"
            raise _conflict(_FORBIDDEN[name].format(level))
    resets = call.settings.omitted_actions_fields == "reset"
    omitted = {name: getattr(Policy(), name) for name in kinds if resets and name not in call.body}
    holder.actions = replace(holder.actions, **omitted, **sent, **also)
    return no_content()


def get_permissions(holder_of: Holder, call: Call) -> Answer:
    holder = holder_of(call)
    policy, url = _shown(call, holder), call.base + call.path
    body: Json = {"enabled": _is_on(holder)}
    if isinstance(holder, Org):
        body = {"enabled_repositories": policy.enabled_repositories}
        if policy.enabled_repositories == "selected":
            body["selected_repositories_url"] = f"{url}/repositories"
    if _is_on(holder):
        body["allowed_actions"] = policy.allowed_actions
        if policy.allowed_actions == "selected":
            body["selected_actions_url"] = f"{url}/selected-actions"
    if not call.settings.enterprise_version:
        body["sha_pinning_required"] = policy.sha_pinning_required
    return Answer(200, body)


def set_permissions(holder_of: Holder, call: Call) -> Answer:
    holder = holder_of(call)
    if isinstance(holder, Org):
        stored = holder.actions.enabled_repositories
        enabled = call.value("enabled_repositories", Enabled, stored=stored)
    else:
        enabled = "all" if call.value("enabled", bool, stored=_is_on(holder)) else "none"
        if enabled == "all" and not holder.org.actions.runs_in(holder.id):
            raise _conflict("Actions is disabled on this repository by the organization")
    if enabled == "none" and "allowed_actions" in call.body:
        raise _conflict("You can't set allowed actions while Actions is disabled")
    pinning = {} if call.settings.enterprise_version else {"sha_pinning_required": bool}
    kinds = {"allowed_actions": Mode, **pinning}
    return _store(call, holder, kinds, enabled_repositories=enabled)


def _require_selected_actions(call: Call, holder: Org | Repo) -> None:
    noun = "repository" if isinstance(holder, Repo) else "organization"
    if not _is_on(holder):
        raise _conflict(f"Actions is disabled on this {noun}")
    if (mode := _shown(call, holder).allowed_actions) != "selected":
        which = "All" if mode == "all" else "Only local"
        raise _conflict(f"{which} actions and workflows are allowed on this {noun}")


def get_selected_actions(holder_of: Holder, call: Call) -> Answer:
    _require_selected_actions(call, holder := holder_of(call))
    body = {name: getattr(holder.actions, name) for name in _SELECTED_ACTIONS}
    # Their order is not known to be kept.
    return Answer(200, body | {"patterns_allowed": [*reversed(holder.actions.patterns_allowed)]})


def set_selected_actions(holder_of: Holder, call: Call) -> Answer:
    _require_selected_actions(call, holder := holder_of(call))
    return _store(call, holder, _SELECTED_ACTIONS)


def get_workflow(holder_of: Holder, call: Call) -> Answer:
    policy = _shown(call, holder_of(call))
    return Answer(200, {name: getattr(policy, name) for name in _WORKFLOW})


def set_workflow(holder_of: Holder, call: Call) -> Answer:
    return _store(call, holder_of(call), _WORKFLOW)


def _register(prefix: str, permission: str, holder_of: Holder) -> None:
    for suffix, read, write in (
        ("", get_permissions, set_permissions),
        ("/selected-actions", get_selected_actions, set_selected_actions),
        ("/workflow", get_workflow, set_workflow),
    ):
        route("GET", prefix + BASE + suffix, permission)(partial(read, holder_of))
        route("PUT", prefix + BASE + suffix, permission)(partial(write, holder_of))


_register(ORG, "organization_administration", lambda call: call.org)
_register(REPO, "administration", lambda call: call.repo)


# A private repository's actions, as used by others


def _private(call: Call) -> Repo:
    if not call.repo.private:
        text = "Access policy only applies to internal and private repositories."
        raise ApiError(422, "Unprocessable Entity", errors=text)
    return call.repo


@route("GET", REPO + BASE + "/access", "administration")
def get_access(call: Call) -> Answer:
    return Answer(200, {"access_level": _private(call).actions.access_level})


@route("PUT", REPO + BASE + "/access", "administration")
def set_access(call: Call) -> Answer:
    repo = _private(call)
    level = call.value("access_level", AccessLevel, stored=repo.actions.access_level)
    return _store(call, repo, {}, access_level=level)


# The repositories in which an organisation lets Actions run


def _selected(call: Call) -> list[int]:
    policy = call.org.actions
    if policy.enabled_repositories != "selected":
        raise _conflict("Actions is not enabled for selected repositories on this organization")
    return [each for each in policy.selected_repository_ids if each in call.org.repos]


def _select(call: Call, ids: set[int]) -> Answer:
    return _store(call, call.org, {}, selected_repository_ids=tuple(sorted(ids)))


@route("GET", ORG + BASE + "/repositories", "organization_administration")
def list_repositories(call: Call) -> Answer:
    repos = [call.org.repos[each] for each in _selected(call)]
    return call.page(repos, partial(render.repo_summary, call.base), "repositories")


@route("PUT", ORG + BASE + "/repositories", "organization_administration")
def set_repositories(call: Call) -> Answer:
    ids = set(call.value("selected_repository_ids", list[int], stored=_selected(call)))
    if ids - call.org.repos.keys():
        raise ApiError(422, "Validation Failed", errors="A repository is not in this organization")
    return _select(call, ids)


@route("PUT", ORG + BASE + "/repositories/{repository_id}", "organization_administration")
def add_repository(call: Call) -> Answer:
    repo = found(call.org.repos.get(number(call.params["repository_id"])))
    return _select(call, {*_selected(call), repo.id})


@route("DELETE", ORG + BASE + "/repositories/{repository_id}", "organization_administration")
def remove_repository(call: Call) -> Answer:
    return _select(call, set(_selected(call)) - {number(call.params["repository_id"])})
