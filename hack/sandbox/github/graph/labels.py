"""A repository's labels. GraphQL gives no numeric ID, and does not say which are archived."""

from typing import Any

from sandbox.github import render
from sandbox.github.call import Call
from sandbox.github.graph.common import connection, guarded, matching
from sandbox.github.model import Json, Repo
from sandbox.github.repository_parts import Label
from sandbox.github.rest.labels import DEFAULT_NAMES, may_use


def field(call: Call, repo: Repo) -> Any:
    def listed(arguments: Json) -> Json:
        oldest_first = sorted(repo.labels.values(), key=lambda label: label.id)
        chosen = [label for label in oldest_first if matching(arguments, label.name)]
        return connection(arguments, chosen, _label)

    return guarded(call, may_use(call.credential, repo, "read"), listed)


def _label(label: Label) -> Json:
    return {
        "id": render.node_id("LA", label.id),
        "name": label.name,
        "color": label.color,
        "description": label.description,
        "isDefault": label.name in DEFAULT_NAMES,
    }
