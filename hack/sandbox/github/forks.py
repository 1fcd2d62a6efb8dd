"""People's forks of an organisation's repositories. They are not served, and can only be lost.

A fork of a private repository is deleted the moment its owner has no access left, and giving the
access back does not restore it. Nothing says so in a response or an event.
"""

from sandbox.github import roles
from sandbox.github.errors import ControlError
from sandbox.github.model import Fork, Org, Repo, User


def make(repo: Repo, user: User) -> None:
    if not _reads(repo, user):
        raise ControlError(f"{user.login!r} cannot read {repo.name!r}")
    repo.org.forks.append(Fork(repo, user, repo.private))


def follow_access(org: Org, cause: str) -> None:
    """Delete the private forks whose owner can no longer read the repository, or that has gone."""
    for fork in org.forks:
        repo = fork.parent
        fork.private &= repo.private  # A repository that goes public lets go of its forks.
        reads = repo.id in repo.org.repos and _reads(repo, fork.owner)
        if fork.private and not (reads or fork.lost_to):
            fork.lost_to = cause


def _reads(repo: Repo, user: User) -> bool:
    inside = repo.visibility == "internal" and user in repo.org.members
    return not repo.private or inside or roles.of_user(repo, user) is not None
