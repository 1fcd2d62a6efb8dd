"""Tells our kinds from other projects', also where the group or the kind is misspelt.

The name of a kind proves little: other projects have a GitHubRepository or a GithubTeam too. So
under a group that is nothing like ours, the fields of the spec decide.
"""

import re
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Any

from controller.api import provider
from controller.api.base import GROUP
from controller.api.model import VERSION, Model
from controller.api.schema import Schema, checkable_schema
from controller.api.suggestions import MAX_COMPARED, suggestion
from controller.cli.manifests.documents import Fields, Items
from controller.kinds import KINDS, POLICY

API_VERSION = f"{GROUP}/{VERSION}"
MODELS: dict[str, Model[Any, Any]] = {
    model.kind: model for model in (provider.MODEL, POLICY, *(kind.model for kind in KINDS))
}
# It is in the output of `kubectl get github`, and declares nothing.
STATUS_KIND = "GitHubOperatorStatus"
# On another project's object that `plan` would refuse: its author's word that it is not ours.
UNRELATED = f"{GROUP}/unrelated"
WAY_OUT = f'annotate it with {UNRELATED}: "true"'

# How alike a group or a kind may be before it is taken for a misspelling of ours.
_ALIKE_GROUP = 0.8
_ALIKE_KIND = 0.85
_BY_FOLDED = {kind.casefold(): kind for kind in MODELS}
_MENTION = re.compile(
    rf"""{re.escape(API_VERSION)}|^kind: *["']?({"|".join(MODELS)})\b""", re.MULTILINE
)


@cache
def spec_schema(kind: str) -> Schema:
    return checkable_schema(MODELS[kind].spec)


def is_ours(manifest: Any) -> bool:
    """Whether it is, or was meant to be, of one of our kinds."""
    if not isinstance(manifest, Fields):
        return False
    api_version = str(manifest.get("apiVersion") or "")
    if api_version.partition("/")[0].strip().casefold() == GROUP:
        return True
    kind = closest_kind(str(manifest.get("kind")))
    if not kind or is_marked_unrelated(manifest):
        return False
    return not could_be_another_projects(api_version) or _has_our_fields(manifest.get("spec"), kind)


def holds_ours(value: Any) -> bool:
    """As `is_ours`, and also for a list of manifests, or a List."""
    items = value.get("items") if isinstance(value, Fields) else value
    return is_ours(value) or (isinstance(items, Items) and any(map(holds_ours, items)))


def mentions_ours(text: str) -> bool:
    """For text that cannot be parsed, such as a template."""
    return bool(_MENTION.search(text))


def is_marked_unrelated(manifest: Fields) -> bool:
    return bool(manifest.at("metadata", "annotations", UNRELATED) == "true")


@lru_cache(maxsize=1024)
def closest_kind(kind: str) -> str:
    """The kind of ours that `kind` is, or is a near miss of. Empty if there is none."""
    close = get_close_matches(kind[:MAX_COMPARED].casefold(), _BY_FOLDED, 1, _ALIKE_KIND)
    return _BY_FOLDED[close[0]] if close else ""


def could_be_another_projects(api_version: str) -> bool:
    """A custom resource's group has a dot, and is a domain that its project owns."""
    group = api_version.rpartition("/")[0].casefold()
    like_ours = GROUP.split(".")[1] in group or suggestion(group, [GROUP], _ALIKE_GROUP)
    return "." in group and group != "github.com" and not like_ours


def _has_our_fields(spec: Any, kind: str) -> bool:
    if not (isinstance(spec, Fields) and spec):
        return False
    return 2 * len(spec.keys() & spec_schema(kind)["properties"].keys()) >= len(spec)
