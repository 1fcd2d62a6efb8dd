"""Which repositories an organisation's ruleset selects, and how that may be written.

Defaults are filled in and lists are sorted on the way in, so a selector seldom reads back as it was
sent. A repository or property that goes away stays in the conditions that name it, though they can
no longer be sent.
"""

from fnmatch import fnmatchcase
from typing import Literal

import msgspec

from sandbox.github.errors import ApiError, invalid_ruleset, no_possible_input
from sandbox.github.model import Json, Org, Repo
from sandbox.github.properties import definitions, listed, values_of

REF_TARGETS = ("branch", "tag")
SYSTEM_PROPERTIES = {"visibility": ("public", "private", "internal")}


class _Patterns(msgspec.Struct):
    include: list[str] = []
    exclude: list[str] = []


class _Names(_Patterns):
    protected: bool = False


class _Ids(msgspec.Struct):
    repository_ids: list[int] = []


class _Property(msgspec.Struct):
    name: str
    property_values: list[str]
    source: Literal["custom", "system"] = "custom"


class _Properties(msgspec.Struct):
    include: list[_Property] = []
    exclude: list[_Property] = []


SELECTORS = {"repository_name": _Names, "repository_id": _Ids, "repository_property": _Properties}


def of_repository(target: str, sent: Json | None) -> Json | None:
    """A repository's own conditions, as they are stored."""
    if not sent or "ref_name" not in sent:
        return sent or None
    if target not in REF_TARGETS:
        raise invalid_ruleset(f"Target {target} does not support the ref_name condition")
    return sent | {"ref_name": {"exclude": [], "include": []} | sent["ref_name"]}


def of_organisation(org: Org, target: str, sent: Json | None) -> Json:
    """An organisation's conditions as they are stored: one selector, and perhaps `ref_name`."""
    sent = of_repository(target, sent) or {}
    required = target in REF_TARGETS and org.settings.omitted_ref_name == "refuse"
    refs = {"ref_name"} if required or "ref_name" in sent else set()
    selector = next((name for name in SELECTORS if sent.keys() == refs | {name}), None)
    if selector is None:
        raise _malformed()
    stored = {name: _filled(sent[name], _Patterns) for name in refs}
    return stored | {selector: _sorted(_filled(sent[selector], SELECTORS[selector]))}


def _malformed() -> ApiError:
    return no_possible_input("/conditions")


def _filled(sent: Json, shape: type) -> Json:
    """Fill in a condition's defaults. GitHub shows `protected` only when it is true."""
    try:
        filled: Json = msgspec.to_builtins(msgspec.convert(sent, shape))
    except msgspec.ValidationError:
        raise _malformed() from None
    return {name: value for name, value in filled.items() if value is not False}


def _sorted(part: Json) -> Json:
    def in_order(items: list[object]) -> list[object]:
        return sorted((_sorted(it) if isinstance(it, dict) else it for it in items), key=str)

    return {name: in_order(it) if isinstance(it, list) else it for name, it in part.items()}


def check_references(org: Org, conditions: Json) -> None:
    """Refuse conditions that name a repository, property or value that the organisation lacks."""
    for repo_id in conditions.get("repository_id", {}).get("repository_ids", []):
        if repo_id not in org.repos:
            raise invalid_ruleset(f"Invalid parameter repository_ids: {repo_id} was not found")
    for side, wanted in conditions.get("repository_property", {}).items():
        for each in wanted:
            if not _defined(org, each):
                raise invalid_ruleset(f"Invalid parameter {side}: Invalid property {each['name']}")


def _defined(org: Org, wanted: Json) -> bool:
    custom = {name: it.get("allowed_values", ()) for name, it in definitions(org).items()}
    known = SYSTEM_PROPERTIES if wanted["source"] == "system" else custom
    allowed, values = known.get(wanted["name"]), set(wanted["property_values"])
    return allowed is not None and bool(values) and (not allowed or values <= set(allowed))


def selects(conditions: Json, repo: Repo) -> bool:
    if names := conditions.get("repository_name"):
        return _named(repo, names["include"]) and not _named(repo, names["exclude"])
    if ids := conditions.get("repository_id"):
        return repo.id in ids["repository_ids"]
    properties = conditions["repository_property"]
    included = all(_has(repo, each) for each in properties["include"])
    return included and not any(_has(repo, each) for each in properties["exclude"])


def _named(repo: Repo, patterns: list[str]) -> bool:
    return any(p == "~ALL" or fnmatchcase(repo.name.lower(), p.lower()) for p in patterns)


def _has(repo: Repo, wanted: Json) -> bool:
    system = wanted["source"] == "system"
    values = [repo.visibility] if system else listed(values_of(repo).get(wanted["name"]))
    return not set(values).isdisjoint(wanted["property_values"])
