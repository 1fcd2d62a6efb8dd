"""People who have a grant on some repository, and are not members of the organisation."""

from sandbox.github import render, roles
from sandbox.github.call import Answer, Call, no_content
from sandbox.github.errors import ApiError
from sandbox.github.model import Team
from sandbox.github.rest import members
from sandbox.github.router import ORG, route

OUTSIDERS = ORG + "/outside_collaborators"


@route("GET", OUTSIDERS, "members")
def list_outside_collaborators(call: Call) -> Answer:
    users = {user for repo in call.org.repos.values() for user in repo.collaborators}
    outsiders = roles.by_id(users - call.org.members.keys())
    return call.page(outsiders, lambda user: render.account(call.base, user))


@route("DELETE", OUTSIDERS + "/{username}", "members")
def remove_outside_collaborator(call: Call) -> Answer:
    """Their open invitations stay, since nothing says that those are cancelled."""
    if call.user in call.org.members:
        message = "You cannot specify an organization member to remove as an outside collaborator."
        raise ApiError(422, message)
    members.end_grants(call)
    return no_content()


@route("PUT", OUTSIDERS + "/{username}", "members")
def convert_member(call: Call) -> Answer:
    """They keep, as direct grants, the repositories that their teams gave them."""
    org, user = call.org, call.user
    if user not in org.members:
        raise ApiError(403, f"{user.login} is not a member of the {org.login} organization.")
    given = {
        repo: roles.highest(
            org, (role for source, role in roles.sources(repo, user) if isinstance(source, Team))
        )
        for repo in org.repos.values()
    }
    members.remove(call)
    for repo, role in given.items():
        if role:
            repo.collaborators[user] = role
    return no_content()
