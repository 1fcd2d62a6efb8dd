"""Repositories, their topics and vulnerability alerts."""

import re
import secrets
from collections.abc import Callable
from email.utils import formatdate
from typing import Any

from sandbox.github import render, roles, rules
from sandbox.github.call import Answer, Call, no_content
from sandbox.github.errors import ApiError, archived, invalid
from sandbox.github.model import Json, Org, Repo
from sandbox.github.rest import pages, properties, security
from sandbox.github.rest import repository_settings as settings
from sandbox.github.router import ORG, REPO, route

TOPIC = re.compile(r"[a-z0-9][a-z0-9-]{0,49}")
MOST_TOPICS = 20
ANNOUNCED = ("description", "homepage", "default_branch")  # the rest send no `edited` event

ORDERS: dict[str, Callable[[Repo], Any]] = {
    "created": lambda repo: repo.id,
    "updated": lambda repo: repo.updated,
    "pushed": lambda repo: repo.pushed,
    "full_name": lambda repo: repo.name.lower(),
}


def _listed(call: Call, repo: Repo) -> Json:
    body = render.repo_summary(call.base, repo)
    body["permissions"] = roles.flags(repo.org, call.credential.role(repo) or "read")
    if call.credential.kind == "app":
        # These describe a user's role, and an installation has none.
        body["permissions"] = dict.fromkeys(body["permissions"], False)
    if call.credential.may(repo, "administration"):
        body["security_and_analysis"] = security.block(repo)
    return body


def _full(call: Call, repo: Repo) -> Json:
    body = _listed(call, repo)
    if call.credential.may(repo, "contents", "write") and not repo.archived:
        body |= repo.merge
    if template := call.repo_by_id(repo.template or 0):
        body["template_repository"] = render.repo_summary(call.base, template)
    return body | {
        "temp_clone_token": secrets.token_hex(15).upper() if repo.private else "",
        "organization": render.account(call.base, repo.org),
        "network_count": 0,
        "subscribers_count": 0,
    }


@route("GET", ORG + "/repos")
def list_repos(call: Call) -> Answer:
    kind = call.choice("type", "all", "sources", "member", "public", "private", "internal", "forks")
    order = call.choice("sort", *ORDERS)
    directions = ("asc", "desc") if order == "full_name" else ("desc", "asc")
    repos = [
        repo
        for repo in call.org.repos.values()
        if kind in ("all", "sources", "member", repo.visibility) and call.credential.sees(repo)
    ]
    repos.sort(key=ORDERS[order], reverse=call.choice("direction", *directions) == "desc")
    return call.page(repos, lambda repo: _listed(call, repo))


@route("GET", "/user/repos")
def list_viewer_repos(call: Call) -> Answer:
    """A fine-grained token lists the private repositories of its resource owner alone."""
    if call.credential.kind == "app":
        raise ApiError(403, "Resource not accessible by integration")
    wanted = call.choice("visibility", "all", "public", "private")
    repos = [
        repo
        for org in call.world.orgs_by_id.values()
        for repo in call.view(org).repos.values()
        if wanted in ("all", "private" if repo.private else "public") and call.credential.role(repo)
    ]
    repos.sort(key=lambda repo: repo.full_name.lower())
    return call.page(repos, lambda repo: _listed(call, repo))


def _may_create(call: Call, org: Org) -> None:
    credential = call.credential
    granted = "repo" in credential.scopes or credential.permissions.get("administration") == "write"
    if not (credential.inside(org) and granted):
        raise credential.not_accessible("administration", "write")


def _create(call: Call, org: Org, visibility: str, chosen: Json) -> Repo:
    repo = call.world.add_repo(org, settings.free_name(org, call.value("name", str)), visibility)
    settings.store(repo, chosen)
    credential = call.credential
    if credential.repositories is not None:
        credential.repositories.add(repo.id)
    if credential.kind != "app" and not org.is_owner(credential.user):
        repo.collaborators[credential.user] = "admin"
    call.world.webhooks.emit(org, credential.user, "repository", "created", repository=repo)
    return repo


@route("POST", ORG + "/repos")
def create_repo(call: Call) -> Answer:
    _may_create(call, call.org)
    visibility = settings.visibility(call, call.org, "public")
    chosen = settings.requested(call, call.org, None, visibility != "public")
    initialised = call.value("auto_init", bool, False)
    values = properties.for_new_repository(call)
    repo = _create(call, call.org, visibility, chosen)
    repo.custom_properties = values
    repo.branches = ["main"] if initialised else []
    return Answer(201, _full(call, repo))


@route("POST", REPO + "/generate", when_archived=True)
def generate_repo(call: Call) -> Answer:
    template = call.repo
    if template.private and call.credential.kind != "classic":
        call.credential.require(template, "contents", "read")
    if not template.general["is_template"]:
        raise ApiError(422, f"{template.full_name} is not a template repository")
    org = call.world.orgs.get(call.value("owner", str, "").lower())
    if org is None:
        raise ApiError(422, "Could not resolve the owner to an organization")
    _may_create(call, org)
    default = template.general["default_branch"]
    text = settings.description(call.value("description", str | None, None))
    everything = call.value("include_all_branches", bool, False)
    visibility = "private" if call.value("private", bool, False) else "public"
    repo = _create(call, org, visibility, {"description": text, "default_branch": default})
    repo.template = template.id
    repo.branches = [name for name in template.branches if everything or name == default]
    _keep_busy(call, repo)
    repo.empty_until = repo.busy_until
    return Answer(201, _full(call, repo))


@route("GET", REPO)
def get_repo(call: Call) -> Answer:
    modified = {"last-modified": formatdate(call.repo.updated, usegmt=True)}
    return Answer(200, _full(call, call.repo), modified)


@route("PATCH", REPO, "administration", when_archived=True)
def edit_repo(call: Call) -> Answer:
    repo = call.repo
    if repo.archived and call.body != {"archived": False}:
        raise archived()
    if call.now < repo.busy_until:
        raise ApiError(422, "A previous repository operation is still in progress")
    name = settings.free_name(repo.org, call.value("name", str, repo.name), repo)
    if name != repo.name and rules.name_protected(call.credential, repo):
        raise invalid("Repository", "name", "name is protected by a ruleset and cannot be changed")
    visibility = settings.visibility(call, repo.org, repo.visibility)
    if visibility != repo.visibility and not call.settings.may_change_visibility:
        raise invalid("Repository", "visibility", "Visibility can't be changed by this user.")
    chosen = settings.requested(call, repo.org, repo, visibility != "public")
    before = dict(repo.general)
    settings.store(repo, chosen)
    if name != repo.name:
        _rename(call, repo, name)
    if visibility != repo.visibility:
        _change_visibility(call, repo, visibility)
    if changes := {n: {"from": before[n]} for n in ANNOUNCED if before[n] != repo.general[n]}:
        _announce(call, "edited", changes=changes)
    if repo.archived != before["archived"]:
        repo.vulnerability_alerts = False
        _announce(call, "archived" if repo.archived else "unarchived")
    security.follow_alerts(repo)
    security.edit(call)
    return Answer(200, _full(call, repo))


def _announce(call: Call, action: str, **parts: Any) -> None:
    # Only these changes move `updated_at`, which makes it useless for finding drift.
    call.repo.updated = call.now
    call.emit("repository", action, repository=call.repo, **parts)


def _keep_busy(call: Call, repo: Repo) -> None:
    if call.settings.repository_busy:
        repo.busy_until = call.now + call.settings.repository_busy


def _rename(call: Call, repo: Repo, name: str) -> None:
    former, repo.name = repo.name, name
    del repo.org.repos_by_name[former.lower()]
    repo.org.former_names[former.lower()] = repo.id
    repo.org.index(repo)
    _keep_busy(call, repo)
    _announce(call, "renamed", changes={"repository": {"name": {"from": former}}})


def _change_visibility(call: Call, repo: Repo, visibility: str) -> None:
    repo.visibility = visibility
    repo.org.index(repo)
    for ruleset in repo.rulesets.values():
        if ruleset.target == "push" and not repo.private:
            ruleset.enforcement = "disabled"
    security.follow_visibility(repo)
    pages.follow_visibility(repo)
    _keep_busy(call, repo)
    _announce(call, "privatized" if repo.private else "publicized")


@route("DELETE", REPO, "administration", when_archived=True)
def delete_repo(call: Call) -> Answer:
    if call.credential.kind == "classic" and "delete_repo" not in call.credential.scopes:
        needed = {"x-accepted-oauth-scopes": "delete_repo"}
        raise ApiError(403, "Must have admin rights to Repository.", needed)
    call.org.drop(call.repo)
    _announce(call, "deleted")
    return no_content()


@route("POST", REPO + "/transfer", "administration", when_archived=True)
def transfer_repo(call: Call) -> Answer:
    repo, source, user = call.repo, call.org, call.credential.user
    if call.credential.kind == "app":
        raise ApiError(403, "Resource not accessible by integration")
    owner = call.value("new_owner", str)
    target = call.world.orgs.get(owner.lower())
    if target is None or target is source or user not in target.members:
        raise ApiError(422, f"You don't have the permission to create repositories on {owner}")
    name = settings.free_name(target, call.value("new_name", str, repo.name))
    answer = Answer(202, render.repo_summary(call.base, repo))  # as it was: the move is queued
    source.drop(repo)
    source.former_names[repo.name.lower()] = repo.id
    repo.org, repo.name, repo.custom_properties = target, name, {}
    target.index(repo)
    call.world.homes[repo.id] = target
    changes = {"owner": {"from": {"organization": render.org_summary(call.base, source)}}}
    call.world.webhooks.emit(
        target, user, "repository", "transferred", repository=repo, changes=changes
    )
    return answer


@route("GET", REPO + "/topics")
def get_topics(call: Call) -> Answer:
    return Answer(200, {"names": call.repo.topics})


def _bad_topics(message: str) -> ApiError:
    return ApiError(422, "Validation Failed", errors=[message])  # strings here, not objects


@route("PUT", REPO + "/topics", "administration")
def set_topics(call: Call) -> Answer:
    repo = call.repo
    names = sorted({name.lower() for name in call.value("names", list[str], stored=repo.topics)})
    if len(names) > MOST_TOPICS:
        raise _bad_topics("A repository cannot have more than 20 topics.")
    if not all(TOPIC.fullmatch(name) for name in names):
        message = (
            "Topics must start with a lowercase letter or number, consist of 50 characters or "
            "less, and can include hyphens."
        )
        raise _bad_topics(message)
    former, repo.topics = repo.topics, names
    if names != former:
        _announce(call, "edited", changes={"topics": {"from": former}})
    return Answer(200, {"names": names})


@route("GET", REPO + "/vulnerability-alerts", "administration")
def get_alerts(call: Call) -> Answer:
    if not call.repo.vulnerability_alerts:
        raise ApiError(404, "Vulnerability alerts are disabled.")
    return no_content()


def _switch_alerts(call: Call, on: bool) -> Answer:
    if not call.ignores("vulnerability_alerts"):
        call.repo.vulnerability_alerts = on
        security.follow_alerts(call.repo)
    return no_content()


@route("PUT", REPO + "/vulnerability-alerts", "administration")
def enable_alerts(call: Call) -> Answer:
    return _switch_alerts(call, True)


@route("DELETE", REPO + "/vulnerability-alerts", "administration")
def disable_alerts(call: Call) -> Answer:
    return _switch_alerts(call, False)
