"""A repository's plain settings: each one's name in the spec and in GitHub."""

from collections.abc import Iterable, Mapping
from typing import Any

from controller.github.state import Repository
from controller.kinds.repository.model import (
    MERGE_MESSAGES,
    SQUASH_MESSAGES,
    Features,
    MergeOptions,
    RepositorySpec,
)

# GitHub's name for each field of the spec.
GITHUB_NAMES = {
    "description": "description",
    "homepage": "homepage",
    "isTemplate": "is_template",
    "deleteBranchOnMerge": "delete_branch_on_merge",
    "allowForking": "allow_forking",
    "webCommitSignoffRequired": "web_commit_signoff_required",
    "features.issues": "has_issues",
    "features.projects": "has_projects",
    "features.wiki": "has_wiki",
    "features.discussions": "has_discussions",
    "mergeOptions.allowAutoMerge": "allow_auto_merge",
    "mergeOptions.allowMergeCommit": "allow_merge_commit",
    "mergeOptions.allowRebaseMerge": "allow_rebase_merge",
    "mergeOptions.allowSquashMerge": "allow_squash_merge",
    "mergeOptions.allowUpdateBranch": "allow_update_branch",
    "mergeOptions.mergeCommitTitle": "merge_commit_title",
    "mergeOptions.mergeCommitMessage": "merge_commit_message",
    "mergeOptions.squashMergeCommitTitle": "squash_merge_commit_title",
    "mergeOptions.squashMergeCommitMessage": "squash_merge_commit_message",
}
_TEXTS = ("description", "homepage")

# GitHub takes a title and a message only together, and only while their merge method is on.
_PAIRS = (
    ("mergeOptions.allowMergeCommit", "mergeOptions.mergeCommit", MERGE_MESSAGES),
    ("mergeOptions.allowSquashMerge", "mergeOptions.squashMergeCommit", SQUASH_MESSAGES),
)
_PAIRED = frozenset(prefix + half for _, prefix, _ in _PAIRS for half in ("Title", "Message"))

_EDIT_ONLY = _PAIRED | {
    "allowForking",
    "webCommitSignoffRequired",
    "mergeOptions.allowUpdateBranch",
}


def declared(spec: RepositorySpec) -> dict[str, Any]:
    features, merges = spec.features or Features(), spec.merge_options or MergeOptions()
    values = {
        "description": spec.description and spec.description.strip(),
        "homepage": spec.homepage and spec.homepage.strip(),
        "isTemplate": spec.is_template,
        "deleteBranchOnMerge": spec.delete_branch_on_merge,
        "allowForking": spec.allow_forking,
        "webCommitSignoffRequired": spec.web_commit_signoff_required,
        **_flattened("features", features),
        **_flattened("mergeOptions", merges),
    }
    return {name: value for name, value in values.items() if value is not None}


def observed(repository: Repository) -> dict[str, Any]:
    values = {name: getattr(repository, theirs) for name, theirs in GITHUB_NAMES.items()}
    return values | {name: (values[name] or "").strip() for name in _TEXTS}


def applicable(wanted: Mapping[str, Any], actual: Mapping[str, Any]) -> dict[str, Any]:
    """`wanted` without the title and message of a merge method that is to be off."""
    off = tuple(
        prefix
        for method, prefix, _ in _PAIRS
        if not wanted.get(method, actual[method] is not False)
    )
    return {name: value for name, value in wanted.items() if not name.startswith(off)}


def for_creation(wanted: Mapping[str, Any]) -> dict[str, Any]:
    return {GITHUB_NAMES[name]: value for name, value in wanted.items() if name not in _EDIT_ONLY}


def for_edit(
    names: Iterable[str], wanted: Mapping[str, Any], actual: Mapping[str, Any]
) -> dict[str, Any]:
    """Only what differs, since an organisation's policy can refuse a field just for being there."""
    values = {name: wanted[name] for name in names}
    for _, prefix, accepted in _PAIRS:
        title, message = prefix + "Title", prefix + "Message"
        if title in values or message in values:
            values[title], values[message] = _pair(
                (wanted.get(title), wanted.get(message)), (actual[title], actual[message]), accepted
            )
    return {GITHUB_NAMES[name]: value for name, value in values.items()}


def _pair(
    wanted: tuple[str | None, str | None],
    actual: tuple[str, str],
    accepted: Mapping[str, tuple[str, ...]],
) -> tuple[str, str]:
    """The valid pair that has what is declared, and keeps the other half if it can."""
    pairs = [(title, message) for title, messages in accepted.items() for message in messages]
    fitting = [
        pair for pair in pairs if all(w in (None, p) for w, p in zip(wanted, pair, strict=True))
    ]
    return max(fitting, key=lambda pair: (pair[0] == actual[0]) + (pair[1] == actual[1]))


def _flattened(prefix: str, group: Features | MergeOptions) -> dict[str, Any]:
    names = zip(group.__struct_fields__, group.__struct_encode_fields__, strict=True)
    return {f"{prefix}.{encoded}": getattr(group, name) for name, encoded in names}
