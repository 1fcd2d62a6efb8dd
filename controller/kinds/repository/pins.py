"""Finds the repository that a spec pins. Nothing is created, or adopted by name, in its place."""

from controller.api.base import Object
from controller.api.reasons import Reason
from controller.github import state
from controller.github.reader import Reader
from controller.kinds.repository.model import RepositorySpec, RepositoryStatus
from controller.lifecycle.problems import Stalled

Pinned = Object[RepositorySpec, RepositoryStatus]


async def find(obj: Pinned, github: Reader) -> state.Repository | None:
    found = await github.repositories.by_id(obj.spec.pin)
    if found and not (github.repositories.owns(found) or obj.status.has_identity):
        # Its name is not given, or a pin would show tenants all that the credential can see.
        message = f"the repository with the ID {found.id} has another owner, and is left alone"
        raise Stalled(Reason.REPOSITORY_TRANSFERRED, message)
    return found


def missing(obj: Pinned) -> Stalled:
    return Stalled(
        Reason.REPOSITORY_MISSING,
        f"GitHub shows no repository with the ID {obj.spec.pin}, and one that is pinned is never "
        "created; correct spec.repositoryID, or remove it",
    )
