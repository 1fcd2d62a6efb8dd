"""A repository's own settings in GraphQL's spelling, and what they mean in REST's."""

from collections.abc import Iterator
from typing import Any

from controller.github.bulk.prefetch import Connection, Node
from controller.github.cache import keys
from controller.github.messages import CacheKey
from controller.github.state import (
    Repository,
    User,
)

_SETTINGS = {
    "databaseId": "id",
    "name": "name",
    "url": "html_url",
    "isPrivate": "private",
    "description": "description",
    "homepageUrl": "homepage",
    "isArchived": "archived",
    "forkingAllowed": "allow_forking",
    "webCommitSignoffRequired": "web_commit_signoff_required",
    "isFork": "fork",
    "isTemplate": "is_template",
    "hasIssuesEnabled": "has_issues",
    "hasProjectsEnabled": "has_projects",
    "hasWikiEnabled": "has_wiki",
    "hasDiscussionsEnabled": "has_discussions",
}
# A credential without the Contents permission is refused all of these together.
_MERGE_SETTINGS = {
    "deleteBranchOnMerge": "delete_branch_on_merge",
    "autoMergeAllowed": "allow_auto_merge",
    "mergeCommitAllowed": "allow_merge_commit",
    "rebaseMergeAllowed": "allow_rebase_merge",
    "squashMergeAllowed": "allow_squash_merge",
    "allowUpdateBranch": "allow_update_branch",
    "mergeCommitTitle": "merge_commit_title",
    "mergeCommitMessage": "merge_commit_message",
    "squashMergeCommitTitle": "squash_merge_commit_title",
    "squashMergeCommitMessage": "squash_merge_commit_message",
}
_TOPICS = Connection("repositoryTopics", "node { topic { name } }")


class RepositoryBasics:
    connections: tuple[Connection, ...] = (_TOPICS,)

    def lookup(self, variable: str) -> str:
        return f"repository(name: {variable}, followRenames: false)"

    def fields(self, hidden: frozenset[str]) -> str:
        merge = _MERGE_SETTINGS if hidden.isdisjoint(_MERGE_SETTINGS) else ()
        return " ".join((*_SETTINGS, "visibility", "defaultBranchRef { name }", *merge))

    def entries(self, node: Node, organization: Node) -> Iterator[tuple[CacheKey, Any]]:
        if _TOPICS.field in node:
            repository = _repository(node, User(organization["databaseId"], organization["login"]))
            yield keys.repository(repository.id), repository
            yield keys.repository_named(repository.name), repository


def _repository(node: Node, owner: User) -> Repository:
    names = _SETTINGS | _MERGE_SETTINGS
    return Repository(
        **{ours: node[theirs] for theirs, ours in names.items() if theirs in node},
        owner=owner,
        # An empty repository has none here, though REST names the one that it will have.
        default_branch=(node["defaultBranchRef"] or {}).get("name"),
        visibility=node["visibility"].lower(),
        topics=tuple(edge["node"]["topic"]["name"] for edge in node[_TOPICS.field]),
    )
