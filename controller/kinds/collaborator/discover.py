"""Lists a repository's direct collaborators."""

from functools import partial

from controller.api.references import REPOSITORY, RepositoryRef
from controller.github import state
from controller.kinds.collaborator.model import CollaboratorSpec
from controller.kinds.shared.access.remote import Grant
from controller.kinds.shared.collaborators import remote
from controller.lifecycle.discovery import (
    MOST_SEARCHED_THOROUGHLY,
    Discovered,
    Discovery,
    Listing,
    Search,
    Why,
)


async def find(search: Search) -> list[Discovered]:
    repository, found = search.scope.in_repository, []
    await _report_invitations(search, repository)
    listed = await search.github.read(remote.COLLABORATORS, repository)
    for each in sorted(listed, key=lambda each: each.user.login.lower()):
        label = f"{each.user.login} on {repository.name}"
        spec = partial(_spec, each, label)
        found.append(Discovered(each.user.login, each.user.id, label, spec, held=each))
    return found


async def _report_invitations(search: Search, repository: state.Repository) -> None:
    if not search.thorough:
        many = f"over {MOST_SEARCHED_THOROUGHLY} repositories"
        search.skip(Why.INVITATION, f"any to a repository: they are not looked up for {many}")
        return
    with search.reading(f"invitations of {repository.name}"):
        for each in await search.github.read(remote.INVITATIONS, repository):
            if each.invitee and not each.expired:
                search.skip(Why.INVITATION, f"{each.invitee.login} to {repository.name}")


def why_hidden(grant: Grant) -> str:
    """Why the role of the grant itself is not known. Empty if it is."""
    hidden = grant.inherited_from and not grant.direct_role
    return f"they have {grant.role} through {grant.inherited_from}" if hidden else ""


async def _spec(held: remote.Collaborator, label: str, search: Search) -> CollaboratorSpec | None:
    grant = await remote.explain(search.github, search.scope.in_repository, held)
    if hidden := why_hidden(grant):
        search.skip(Why.HIDDEN_ROLE, f"{label}: {hidden}")
        return None
    return CollaboratorSpec(
        repository_ref=RepositoryRef(name=search.parent_name),
        username=held.user.login,
        permission=grant.direct_role or grant.role,
    )


_LISTING = Listing(REPOSITORY, lambda spec: ("collaborators", spec.permission))
DISCOVERY = Discovery("collaborators", find, listing=_LISTING)
