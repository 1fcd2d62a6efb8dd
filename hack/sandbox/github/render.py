"""The REST shapes that several routes and webhook payloads share. `base` is the API's root URL.

Cached results are shared: extend a copy.
"""

import base64
import time
from functools import lru_cache

from sandbox.github import roles
from sandbox.github.model import Json, Org, Repo, Team, User

WEB = "https://github.invalid"  # links for people; a reserved name, so nothing can follow them

_USER_LINKS = {
    "followers_url": "/followers",
    "following_url": "/following{/other_user}",
    "gists_url": "/gists{/gist_id}",
    "starred_url": "/starred{/owner}{/repo}",
    "subscriptions_url": "/subscriptions",
    "organizations_url": "/orgs",
    "repos_url": "/repos",
    "events_url": "/events{/privacy}",
    "received_events_url": "/received_events",
}
_REPO_LINKS = {
    "archive": "{archive_format}{/ref}",
    "assignees": "assignees{/user}",
    "blobs": "git/blobs{/sha}",
    "branches": "branches{/branch}",
    "collaborators": "collaborators{/collaborator}",
    "comments": "comments{/number}",
    "commits": "commits{/sha}",
    "compare": "compare/{base}...{head}",
    "contents": "contents/{+path}",
    "contributors": "contributors",
    "deployments": "deployments",
    "downloads": "downloads",
    "events": "events",
    "forks": "forks",
    "git_commits": "git/commits{/sha}",
    "git_refs": "git/refs{/sha}",
    "git_tags": "git/tags{/sha}",
    "hooks": "hooks",
    "issue_comment": "issues/comments{/number}",
    "issue_events": "issues/events{/number}",
    "issues": "issues{/number}",
    "keys": "keys{/key_id}",
    "labels": "labels{/name}",
    "languages": "languages",
    "merges": "merges",
    "milestones": "milestones{/number}",
    "notifications": "notifications{?since,all,participating}",
    "pulls": "pulls{/number}",
    "releases": "releases{/id}",
    "stargazers": "stargazers",
    "statuses": "statuses/{sha}",
    "subscribers": "subscribers",
    "subscription": "subscription",
    "tags": "tags",
    "teams": "teams",
    "trees": "git/trees{/sha}",
}
_UNMODELLED_REPO_FIELDS: Json = {
    "fork": False,
    "disabled": False,
    **dict.fromkeys(("language", "license", "mirror_url")),
    **dict.fromkeys(("forks", "forks_count", "open_issues", "open_issues_count"), 0),
    **dict.fromkeys(("watchers", "watchers_count", "stargazers_count"), 0),
}
_CACHED = 8192  # more than the users or repositories of the largest workload


def timestamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def node_id(prefix: str, *ids: int) -> str:
    """Opaque to clients; it holds the IDs that lead to the thing."""
    return f"{prefix}_{base64.urlsafe_b64encode(':'.join(map(str, ids)).encode()).decode()}"


def parse_node_id(text: str) -> tuple[str, list[int]]:
    prefix, _, rest = text.partition("_")
    try:
        return prefix, [int(part) for part in base64.urlsafe_b64decode(rest).split(b":")]
    except ValueError:
        return "", []


@lru_cache(_CACHED)
def _account(base: str, number: int, login: str, kind: str) -> Json:
    segment = login.replace("[", "%5B").replace("]", "%5D")
    url = f"{base}/users/{segment}"
    return {
        "login": login,
        "id": number,
        "node_id": node_id(kind[0], number),
        "avatar_url": f"{WEB}/avatars/{number}",
        "gravatar_id": "",
        "url": url,
        "html_url": f"{WEB}/{segment}",
        **{name: url + suffix for name, suffix in _USER_LINKS.items()},
        "type": kind,
        "site_admin": False,
    }


def account(base: str, who: User | Org) -> Json:
    return _account(base, who.id, who.login, who.type if isinstance(who, User) else "Organization")


def org_summary(base: str, org: Org) -> Json:
    url = f"{base}/orgs/{org.login}"
    return {
        "login": org.login,
        "id": org.id,
        "node_id": node_id("O", org.id),
        "url": url,
        **{f"{name}_url": f"{url}/{name}" for name in ("repos", "events", "hooks", "issues")},
        "members_url": url + "/members{/member}",
        "public_members_url": url + "/public_members{/member}",
        "avatar_url": f"{WEB}/avatars/{org.id}",
        "description": None,
    }


def org_profile(base: str, org: Org) -> Json:
    return org_summary(base, org) | {
        "has_organization_projects": True,
        "has_repository_projects": True,
        "public_repos": len(org.public_repos),
        **dict.fromkeys(("public_gists", "followers", "following"), 0),
        "html_url": f"{WEB}/{org.login}",
        "type": "Organization",
        "created_at": timestamp(org.created),
        "updated_at": timestamp(org.created),
        "archived_at": None,
    }


def org_membership(base: str, org: Org, user: User, role: str, state: str) -> Json:
    member = org.members.get(user)
    return {
        "url": f"{base}/orgs/{org.login}/memberships/{user.login}",
        "state": state,
        "role": role,
        "direct_membership": member is None or member.direct,
        "enterprise_teams_providing_indirect_membership": [
            team.slug for team in org.enterprise_teams_of(user)
        ],
        "organization_url": f"{base}/orgs/{org.login}",
        "organization": org_summary(base, org),
        "user": account(base, user),
    }


@lru_cache(_CACHED)
def _repo_links(base: str, full_name: str) -> Json:
    url = f"{base}/repos/{full_name}"
    return {
        "url": url,
        "html_url": f"{WEB}/{full_name}",
        "svn_url": f"{WEB}/{full_name}",
        "clone_url": f"{WEB}/{full_name}.git",
        "git_url": f"git://github.invalid/{full_name}.git",
        "ssh_url": f"git@github.invalid:{full_name}.git",
        **{f"{name}_url": f"{url}/{suffix}" for name, suffix in _REPO_LINKS.items()},
        **_UNMODELLED_REPO_FIELDS,
    }


def repo_summary(base: str, repo: Repo) -> Json:
    """A repository as lists show it: without merge settings or its template."""
    return {
        "id": repo.id,
        "node_id": node_id("R", repo.id),
        "name": repo.name,
        "full_name": repo.full_name,
        "private": repo.private,
        "visibility": repo.visibility,
        "owner": account(base, repo.org),
        **_repo_links(base, repo.full_name),
        **repo.general,
        "topics": repo.topics,
        "has_pages": repo.site is not None,
        "size": repo.size,
        "created_at": timestamp(repo.created),
        "updated_at": timestamp(repo.updated),
        "pushed_at": timestamp(repo.pushed),
    }


def _team_alone(base: str, team: Team) -> Json:
    url = f"{base}/organizations/{team.org.id}/team/{team.id}"
    return {
        "id": team.id,
        "node_id": node_id("T", team.org.id, team.id),
        "name": team.name,
        "slug": team.slug,
        "description": team.description,
        "privacy": team.privacy,
        "notification_setting": team.notification_setting,
        "permission": "pull",
        "url": url,
        "html_url": f"{WEB}/orgs/{team.org.login}/teams/{team.slug}",
        "members_url": url + "/members{/member}",
        "repositories_url": url + "/repos",
        "type": "enterprise" if team.of_the_enterprise else "organization",
        "organization_id": team.org.id,
    }


def team_summary(base: str, team: Team) -> Json:
    return _team_alone(base, team) | {"parent": team.parent and _team_alone(base, team.parent)}


def role_fields(org: Org, role: str) -> Json:
    return {"permissions": roles.flags(org, role), "role_name": role}
