"""The names under which answers are shared. Reads and writes must agree on them."""

from controller.github.messages import CacheKey
from controller.github.state import Scope

ORGANIZATION: CacheKey = ("organization",)
CREDENTIAL_ROLE: CacheKey = ("standing",)
REPOSITORY_COUNT: CacheKey = ("repository count",)
MEMBERS: CacheKey = ("members",)
INVITED: CacheKey = ("invited",)
EXPIRED: CacheKey = ("expired invitations",)
OWNERS: CacheKey = ("owners",)
TEAMS: CacheKey = ("teams",)


def repository(repository_id: int) -> CacheKey:
    return "repository", repository_id


def repository_named(name: str) -> CacheKey:
    return "repository named", name.casefold()


def alerts(repository_id: int) -> CacheKey:
    return "alerts", repository_id


def rulesets(repository_id: int) -> CacheKey:
    return "rulesets", repository_id


def ruleset(ruleset_id: int) -> CacheKey:
    return "ruleset", ruleset_id


def environments(repository_id: int) -> CacheKey:
    return "environments", repository_id


def protections(repository_id: int) -> CacheKey:
    return "protections", repository_id


def ref_patterns(environment_id: int) -> CacheKey:
    return "ref patterns", environment_id


def reaches(repository_id: int, actor_type: str, actor_id: int) -> CacheKey:
    return "reaches", repository_id, actor_type, actor_id


def team_grants(repository_id: int) -> CacheKey:
    return "team grants", repository_id


def collaborators(repository_id: int) -> CacheKey:
    return "collaborators", repository_id


def direct_role(repository_id: int, user_id: int) -> CacheKey:
    return "direct role", repository_id, user_id


def invitations(repository_id: int) -> CacheKey:
    return "invitations", repository_id


def user(login_or_id: str | int) -> CacheKey:
    return "user", login_or_id.casefold() if isinstance(login_or_id, str) else login_or_id


def member(login_or_id: str | int) -> CacheKey:
    return "member", user(login_or_id)[1]


def team(team_id: int) -> CacheKey:
    return "team", team_id


def child_teams(team_id: int) -> CacheKey:
    return "child teams", team_id


def team_members(team_id: int) -> CacheKey:
    return "team members", team_id


def team_repositories(team_id: int) -> CacheKey:
    return "team repositories", team_id


def team_invited(team_id: int) -> CacheKey:
    return "team invited", team_id


def team_member(team_id: int, login_or_id: str | int) -> CacheKey:
    return "team member", team_id, user(login_or_id)[1]


def values(collection: str, scope: Scope) -> CacheKey:
    """`collection` is `secrets` or `variables`."""
    return collection, *scope.ids


def value(collection: str, scope: Scope, name: str) -> CacheKey:
    return *values(collection, scope), name.upper()


def selected(collection: str, name: str) -> CacheKey:
    return "selected", collection, name.upper()


def public_key(scope: Scope) -> CacheKey:
    # By scope, since different keys can share one key ID.
    return "public key", *scope.ids
