"""Writes to repositories, and to their rulesets."""

from collections.abc import Mapping, Sequence
from typing import Any

from controller.github.cache import keys
from controller.github.messages import CacheKey, Request, path
from controller.github.state import Repository, Ruleset


def _itself(repository: Repository) -> tuple[CacheKey, ...]:
    return keys.repository(repository.id), keys.repository_named(repository.name)


def _created(target: str, body: Mapping[str, Any]) -> Request:
    invalidates = (keys.repository_named(body["name"]), keys.ORGANIZATION, keys.REPOSITORY_COUNT)
    return Request("POST", target, body, invalidates, creates=True)


def create(organization: str, name: str, visibility: str, settings: Mapping[str, Any]) -> Request:
    # GitHub's default is public, so visibility is never left out. `internal` is set afterwards,
    # since a host that does not know it could fall back on that default.
    private = visibility != "public"
    body = {**settings, "name": name, "private": private}
    return _created(path("orgs", organization, "repos"), body)


def generate(
    organization: str, name: str, visibility: str, template: tuple[str, str], *, all_branches: bool
) -> Request:
    body = {
        "owner": organization,
        "name": name,
        "private": visibility != "public",
        "include_all_branches": all_branches,
    }
    return _created(path("repos", *template, "generate"), body)


def edit(repository: Repository, settings: Mapping[str, Any]) -> Request:
    """By ID, so that it can never reach a repository that has taken this one's name."""
    renamed = (keys.repository_named(settings["name"]),) if "name" in settings else ()
    invalidates = (*_itself(repository), *renamed)
    return Request("PATCH", path("repositories", repository.id), settings, invalidates)


def set_topics(repository: Repository, topics: Sequence[str]) -> Request:
    return Request("PUT", repository.path + "/topics", {"names": topics}, _itself(repository))


def set_alerts(repository: Repository, enabled: bool) -> Request:
    method = "PUT" if enabled else "DELETE"
    target = repository.path + "/vulnerability-alerts"
    return Request(method, target, invalidates=(keys.alerts(repository.id),))


def remove(repository: Repository) -> Request:
    invalidates = (*_itself(repository), keys.ORGANIZATION, keys.REPOSITORY_COUNT)
    return Request("DELETE", repository.path, invalidates=invalidates)


def create_ruleset(repository: Repository, body: Mapping[str, Any]) -> Request:
    invalidates = (keys.rulesets(repository.id),)
    return Request("POST", repository.path + "/rulesets", body, invalidates, creates=True)


def replace_ruleset(repository: Repository, ruleset: Ruleset, body: Mapping[str, Any]) -> Request:
    return _ruleset("PUT", repository, ruleset, body)


def remove_ruleset(repository: Repository, ruleset: Ruleset) -> Request:
    return _ruleset("DELETE", repository, ruleset, None)


def _ruleset(
    method: str, repository: Repository, ruleset: Ruleset, body: Mapping[str, Any] | None
) -> Request:
    invalidates = (keys.rulesets(repository.id), keys.ruleset(ruleset.id))
    return Request(method, repository.path + path("rulesets", ruleset.id), body, invalidates)
