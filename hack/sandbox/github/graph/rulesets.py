"""A ruleset's rules, conditions and bypass actors in GraphQL's spelling."""

from typing import Any

from sandbox.github import render
from sandbox.github.model import Json, Org
from sandbox.github.rules import REQUIRED_PARAMETERS


class _Sparse(dict[str, Any]):
    """REST leaves out what GraphQL gives as null."""

    def __missing__(self, _: str) -> None:
        return None


def _pascal(name: str) -> str:
    return name.title().replace("_", "")


def camel(value: Any) -> Any:
    if isinstance(value, list):
        return [camel(each) for each in value]
    if isinstance(value, dict):
        return _Sparse({key[0] + _pascal(key)[1:]: camel(each) for key, each in value.items()})
    return value


def conditions(stored: Json | None) -> Json:
    shown: Json = camel(stored or {})
    if names := shown["repositoryName"]:
        names.setdefault("protected", False)
    if ids := shown["repositoryId"]:
        ids["repositoryIds"] = [render.node_id("R", each) for each in ids["repositoryIds"]]
    return shown


def rule(org: Org, ruleset_id: int, index: int, read: Json) -> Json:
    kind = read["type"]
    known = kind in REQUIRED_PARAMETERS
    return {
        "id": render.node_id("RR", ruleset_id, index),
        "type": kind.upper() if known else "UNKNOWN",
        "parameters": _parameters(org, kind, read["parameters"])
        if known and "parameters" in read
        else None,
    }


def _parameters(org: Org, kind: str, read: Json) -> Json | None:
    if not REQUIRED_PARAMETERS[kind] and kind not in ("copilot_code_review", "code_coverage"):
        return None
    parameters: Json = camel(read)
    parameters["__typename"] = f"{_pascal(kind)}Parameters"
    if kind == "code_quality":
        parameters["severity"] = read["severity"].upper()
    if kind == "pull_request":
        parameters["allowedMergeMethods"] = [name.upper() for name in read["allowed_merge_methods"]]
        for reviewer in parameters["requiredReviewers"]:
            reviewer["reviewerId"] = render.node_id("T", org.id, reviewer["reviewer"]["id"])
        restriction = parameters["dismissalRestriction"]
        restriction["allowedActors"] = [
            render.node_id("T", org.id, actor["id"])
            if actor["type"] == "Team"
            else render.node_id(actor["type"][0], actor["id"])
            for actor in restriction["allowedActors"] or []
        ]
    return parameters
