"""Who has which role on a repository, and why.

Roles are stored as `read`, `triage`, `write`, `maintain`, `admin` or a custom name.
"""

from collections.abc import Iterable, Iterator

from sandbox.github.model import Json, Org, Repo, Team, User
from sandbox.github.organization_roles import on_every_repository

BASE_ROLES = ("read", "triage", "write", "maintain", "admin")
LEGACY_SPELLING = {"read": "pull", "write": "push"}
_FROM_LEGACY = {legacy: role for role, legacy in LEGACY_SPELLING.items()}


def parse(org: Org, sent: str) -> str | None:
    """The role that a write names. Writes know `pull` and `push`, not `read` and `write`."""
    if sent in LEGACY_SPELLING:
        return None
    role = _FROM_LEGACY.get(sent, sent)
    if role in BASE_ROLES:
        return role
    return next((name for name in org.settings.custom_roles if name.lower() == sent.lower()), None)


def base(org: Org, role: str) -> str:
    if role in BASE_ROLES:
        return role
    return "triage" if role == "triage_plus" else org.settings.custom_roles.get(role, "read")


def rank(org: Org, role: str) -> float:
    """A custom role sits just above the role that it builds on."""
    return BASE_ROLES.index(base(org, role)) + (0 if role in BASE_ROLES else 0.5)


def highest(org: Org, roles: Iterable[str]) -> str | None:
    return max(roles, key=lambda role: rank(org, role), default=None)


def flags(org: Org, role: str) -> Json:
    level = rank(org, role)
    return {LEGACY_SPELLING.get(name, name): level >= at for at, name in enumerate(BASE_ROLES)}


def coarse(org: Org, role: str) -> str:
    """The three-level permission that predates triage and maintain."""
    name = base(org, role)
    return {"triage": "read", "maintain": "write"}.get(name, name)


def sources(repo: Repo, user: User) -> Iterator[tuple[Org | Repo | Team, str]]:
    """Every grant that reaches a user, with where it comes from."""
    org = repo.org
    if user in repo.collaborators:
        yield repo, repo.collaborators[user]
    if (member := org.members.get(user)) is None:
        return
    if member.role == "admin":
        yield org, "admin"
    elif org.settings.default_repository_permission != "none":
        yield org, org.settings.default_repository_permission
    yield from ((org, it.base) for it in on_every_repository(org, user) if it.base)
    yield from (
        (it, it.enterprise_role) for it in org.enterprise_teams_of(user) if it.enterprise_role
    )
    joined = {team.id for direct in member.teams for team in org.teams[direct].lineage()}
    for team in sorted(joined & repo.teams.keys()):
        yield org.teams[team], repo.teams[team]


def of_user(repo: Repo, user: User) -> str | None:
    if repo.org.is_owner(user):
        return "admin"
    return highest(repo.org, (role for _, role in sources(repo, user)))


def of_team(repo: Repo, team: Team) -> str | None:
    """A team's role as it reads: its ancestors' count, and archiving lowers it to `read`."""
    role = highest(repo.org, (repo.teams[t.id] for t in team.lineage() if t.id in repo.teams))
    return "read" if role and repo.archived else role


def team_repos(team: Team) -> list[Repo]:
    """Its own repositories and those inherited from its ancestors."""
    ids = {repo for holder in team.lineage() for repo in holder.repos}
    return [team.org.repos[repo] for repo in sorted(ids)]


def team_members(team: Team) -> dict[User, str]:
    """Members as they read: child teams' are included, and owners are always maintainers."""
    everyone = {user for holder in team.subtree() for user in holder.members}
    return {user: team_role(team, user) for user in by_id(everyone)}


def team_role(team: Team, user: User) -> str:
    return "maintainer" if team.org.is_owner(user) else team.members.get(user, "member")


def collaborators(repo: Repo, affiliation: str) -> list[User]:
    if affiliation == "direct":
        return by_id(repo.collaborators)
    if affiliation == "outside":
        return by_id(user for user in repo.collaborators if user not in repo.org.members)
    return by_id(user for user in {*repo.collaborators, *repo.org.members} if of_user(repo, user))


def by_id(users: Iterable[User]) -> list[User]:
    return sorted(users, key=lambda user: user.id)
