"""Cache keys of the directory: repositories, teams and users. Reads and writes must agree on them.

What lives inside those is a `Collection`, which makes its own key.
"""

from collections.abc import Hashable

from controller.github.messages import CacheKey

ORGANIZATION: CacheKey = ("organization",)
CREDENTIAL_ROLE: CacheKey = ("credential role",)
TOKEN_USER: CacheKey = ("token user",)
CREDENTIAL_REACH: CacheKey = ("credential reach",)
REPOSITORY_COUNT: CacheKey = ("repository count",)
REPOSITORY_PAGES: CacheKey = ("repository pages",)
LISTED_REPOSITORIES: CacheKey = ("listed repositories",)
REPOSITORY_NAMES: CacheKey = ("repository names",)
MEMBERS: CacheKey = ("members",)
INVITEES: CacheKey = ("invitees",)
EXPIRED: CacheKey = ("expired invitations",)
OWNERS: CacheKey = ("owners",)
TEAMS: CacheKey = ("teams",)
ENTERPRISE_TEAMS: CacheKey = ("enterprise teams",)


def repository(repository_id: int) -> CacheKey:
    return "repository", repository_id


def repository_named(name: str) -> CacheKey:
    return "repository named", name.casefold()


def public_key(target: str, scope_ids: Hashable) -> CacheKey:
    # Different keys can share one key ID, and a scope that is made again has its namesake's path.
    return "public key", target, scope_ids


def user(login_or_id: str | int) -> CacheKey:
    return "user", login_or_id.casefold() if isinstance(login_or_id, str) else login_or_id


def member(login_or_id: str | int) -> CacheKey:
    return "member", user(login_or_id)[1]


def invitation_teams(invitation_id: int) -> CacheKey:
    return "invitation teams", invitation_id


def team(team_id: int) -> CacheKey:
    return "team", team_id


def child_teams(team_id: int) -> CacheKey:
    return "child teams", team_id


def team_member(team_id: int, login_or_id: str | int) -> CacheKey:
    return "team member", team_id, user(login_or_id)[1]
