"""Repositories in GraphQL's spelling: what to ask, and what the answer means in REST's."""

from collections.abc import Iterator, Sequence
from typing import Any

from controller.github.bulk.batches import Connection, Node
from controller.github.bulk.prefetch import Facet
from controller.github.cache import keys
from controller.github.messages import CacheKey
from controller.github.state import (
    ROLES,
    Collaborator,
    Environment,
    Repository,
    RulesetSummary,
    User,
    role_named,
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
_ALERTS = "hasVulnerabilityAlertsEnabled"
SOURCES = "permissionSources { roleName source { __typename } }"

_TOPICS = Connection("repositoryTopics", "node { topic { name } }")
_LISTS = {
    Facet.RULESETS: Connection("rulesets", "node { databaseId name }", "includeParents: false"),
    Facet.ENVIRONMENTS: Connection("environments", "node { databaseId name }"),
    Facet.COLLABORATORS: Connection(
        "collaborators", f"permission node {{ databaseId login }} {SOURCES}", "affiliation: DIRECT"
    ),
}


def direct_role(edge: Node) -> str | None:
    """The role granted on the repository itself. An owner gets a second one, which hides it."""
    roles = [
        each["roleName"]
        for each in edge.get("permissionSources") or ()
        if each["source"]["__typename"] == "Repository"
    ]
    return role_named(roles[0]) if len(roles) == 1 and roles[0] else None


class RepositorySubject:
    def lookup(self, variable: str) -> str:
        return f"repository(name: {variable}, followRenames: false)"

    def fields(self, facets: Facet, hidden: frozenset[str]) -> str:
        merge = _MERGE_SETTINGS if hidden.isdisjoint(_MERGE_SETTINGS) else ()
        alerts = (_ALERTS,) if Facet.ALERTS in facets and _ALERTS not in hidden else ()
        return " ".join((*_SETTINGS, "visibility", "defaultBranchRef { name }", *merge, *alerts))

    def connections(self, facets: Facet, hidden: frozenset[str]) -> Sequence[Connection]:
        lists = [_TOPICS, *(each for facet, each in _LISTS.items() if facet in facets)]
        # Without its sources, a collaborator's role could be a custom one that reads as its base.
        unusable = hidden | ({"collaborators"} if "permissionSources" in hidden else set())
        return [each for each in lists if each.field not in unusable]

    def entries(self, node: Node, organization: Node) -> Iterator[tuple[CacheKey, Any]]:
        number = node["databaseId"]
        if _TOPICS.field in node:
            repository = _repository(node, User(organization["databaseId"], organization["login"]))
            yield keys.repository(number), repository
            yield keys.repository_named(repository.name), repository
        if _ALERTS in node:
            yield keys.alerts(number), node[_ALERTS]
        if "rulesets" in node:
            yield keys.rulesets(number), tuple(_named(RulesetSummary, node["rulesets"]))
        if "environments" in node:
            yield keys.environments(number), tuple(_named(Environment, node["environments"]))
        if "collaborators" in node:
            yield keys.collaborators(number), tuple(map(_collaborator, node["collaborators"]))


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


def _named(kind: type[RulesetSummary] | type[Environment], edges: list[Node]) -> Iterator[Any]:
    return (kind(edge["node"]["databaseId"], edge["node"]["name"]) for edge in edges)


def _collaborator(edge: Node) -> Collaborator:
    user = User(edge["node"]["databaseId"], edge["node"]["login"])
    role, direct = role_named(edge["permission"].lower()), direct_role(edge)
    # `permission` gives a custom role as the role that it builds on.
    return Collaborator(user, direct if direct and _is_custom(direct) else role, direct)


def _is_custom(role: str) -> bool:
    return role not in ROLES
