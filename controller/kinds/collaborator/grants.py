"""A repository's direct grants and open invitations, for `access`."""

from controller.github.state import Repository, role_named
from controller.kinds.shared.collaborators import remote
from controller.lifecycle.grants import Doubt, Given, Grants, Inquiry, Means

# GitHub does not show the address that such an invitation went to.
NAMELESS = "(invited by e-mail)"


async def _on_repository(inquiry: Inquiry, repository: Repository) -> list[Given]:
    found: list[Given] = []
    with inquiry.reading("collaborators", repository.name):
        found += map(_direct, await inquiry.github.read(remote.COLLABORATORS, repository))
    with inquiry.reading("invitations", repository.name):
        invitations = await inquiry.github.read(remote.INVITATIONS, repository)
        found += (_invited(each) for each in invitations if not each.expired)
    return found


def _direct(held: remote.Collaborator) -> Given:
    doubt = Doubt.NONE if held.direct_role else Doubt.ROLE
    return Given(held.user.login, held.direct_role or held.role, Means.DIRECT, doubt=doubt)


def _invited(invitation: remote.RepositoryInvitation) -> Given:
    login = invitation.invitee.login if invitation.invitee else NAMELESS
    return Given(login, role_named(invitation.permissions), Means.INVITATION)


GRANTS = Grants(on_repository=_on_repository, bulk=remote.COLLABORATORS.bulk)
