"""The organisation's members and invitations, for `spec.undeclared.members`."""

from collections.abc import Set
from functools import partial

from controller.github.directory.people import Invitation
from controller.github.reader import Reader
from controller.github.state import Membership, State, User
from controller.kinds.member import discover
from controller.kinds.member.remote import remove_member
from controller.kinds.shared.people import undeclared as people
from controller.kinds.shared.people import users
from controller.kinds.shared.people.remote import withdraw_invitation
from controller.lifecycle.discovery import Search
from controller.lifecycle.inventory import Clue, Cut, Inventory, Spared, Thing, exempt

LAST_OWNERS = "no other owner is declared"
_NO_MEMBERS = ("billing_manager", "hiring_manager")
# Leaving the organisation ends every grant, and deletes the person's private forks.
_HAS_A_GRANT = "that would end the access which {} declares"


class _Standing(State, frozen=True):
    role: str
    direct_membership: bool = True


async def _find(search: Search) -> list[Thing]:
    github = search.github
    # Whoever is not in the organisation is shown its public members alone, with no error.
    await github.people.credential_role()
    # First, so that one which is accepted between the two reads shows in both.
    invitations = await github.people.open_invitations()
    members = [_member(each.held) for each in await discover.find(search)]
    joined = {each.name.casefold() for each in members}
    invited = (it for it in invitations if (it.login or "").casefold() not in joined)
    return [*members, *(_invitation(search.scope.organization, each) for each in invited)]


def _clues(user: User) -> tuple[Clue, ...]:
    declaring = people.naming(user, people.needs_membership)
    return *declaring, *people.naming(user, people.gives_a_repository, _HAS_A_GRANT)


def _member(held: Membership) -> Thing:
    user = held.user
    return Thing(
        name=user.login,
        id=user.id,
        clues=_clues(user),
        spared=partial(_spared, held),
        removal=partial(_removal, user),
    )


async def _spared(held: Membership, github: Reader, going: Set[int]) -> Spared | None:
    if own := await people.unless_own(held.user, github):
        return own
    # It takes a request for each person, which only an organisation with such teams has to pay.
    in_doubt = await github.teams.of_the_enterprise()
    if in_doubt and not (await _standing(held.user, github)).direct_membership:
        return exempt("an enterprise team holds them")
    if held.role != "admin" or (await github.people.credential_role()).owner:
        return None
    owners = (each for each in (await github.people.members()).all() if each.role == "admin")
    return Spared(LAST_OWNERS) if all(each.user.id in going for each in owners) else None


async def _standing(user: User, github: Reader) -> _Standing:
    """One who has left since the list was read counts as the list has them."""

    async def load() -> _Standing:
        found = await github.find(github.org_path("memberships", user.login), _Standing)
        return found or _Standing("member")

    return await github.cached(("standing", user.id), load)


async def _removal(user: User, github: Reader) -> Cut:
    standing = await github.get(github.org_path("memberships", user.login), _Standing)
    if not standing.direct_membership:
        raise users.refusal("leave", "a membership that an enterprise team gives")
    if standing.role == "admin" and len(await github.people.owners()) < 2:
        raise users.refusal("remove", "the organisation's last owner")
    return Cut(remove_member(github.organization, user))


def _invitation(organization: str, held: Invitation) -> Thing:
    def describe(user: User) -> Thing:
        return Thing(
            name=user.login,
            id=user.id,
            invited=True,
            clues=tuple(people.naming(user, people.needs_membership)),
            removal=withdraw_invitation(organization, held, user),
        )

    name = held.login or held.email or "someone"
    if held.role in _NO_MEMBERS or held.invitation_source == "scim":
        return Thing(name=name, spared=exempt("it is no member's, or is the IdP's"))
    if held.login is None:
        by_address = Spared("it went to an address, which may be a declared member's")
        return Thing(name=name, key=f"invitation {held.id}", invited=True, spared=by_address)
    return people.invitee(held.login, describe)


MEMBERS = Inventory(collection="members", noun="member", find=_find)
