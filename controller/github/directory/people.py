"""Users, and their membership of the organisation."""

from collections import Counter

from controller.clock import now
from controller.github.cache import keys
from controller.github.cache.view import Consistency, View
from controller.github.directory import invitation_lists
from controller.github.directory.credential_role import credential_role
from controller.github.directory.logins import LoginChecks
from controller.github.errors import Refused
from controller.github.messages import path
from controller.github.state import CredentialRole, Membership, Roster, State, User, Who, same_name

# How old an answer to `lately_member` may be, even among fresh reads.
LATELY = 60.0


class Invitation(State, frozen=True):
    """An invitation to the organisation."""

    id: int = 0
    login: str | None = None
    email: str | None = None
    role: str = ""
    inviter: User | None = None
    invitation_source: str = ""
    team_count: int | None = None


class _Listed(State, frozen=True):
    id: int


async def _invitations(view: View, target: str) -> list[Invitation]:
    return await invitation_lists.listed(view, target, Invitation)


async def invited_logins(view: View, target: str) -> Counter[str]:
    """How often each login, in lower case, is in the list of invitations at `target`."""
    return _logins_in(await _invitations(view, target))


def _logins_in(invitations: list[Invitation]) -> Counter[str]:
    return Counter(each.login.casefold() for each in invitations if each.login)


class People:
    def __init__(self, view: View) -> None:
        self._view = view

    async def credential_role(self) -> CredentialRole:
        return await credential_role(self._view)

    async def user(self, who: Who) -> User | None:
        view = self._view
        answered, user = await self._in_bulk(who)
        if answered:
            return user
        target = path("user", who.id) if who.id else path("users", who.login)
        return await view.cached(keys.user(who.id or who.login), lambda: view.find(target, User))

    async def invitee(self, who: Who) -> User | None:
        """Someone who is to be added. They are looked up only for a write, or for a plan."""
        view, checks = self._view, self._view.cache.memo(LoginChecks)
        if view.exact:
            return await self.user(who)
        if checks.enabled:
            if member := await self.known_member(who):
                return member.user
            # Under a known ID, a login that GraphQL has not confirmed may be a stranger's.
            answered, user = await checks.in_bulk(view, who.login)
            if user and who.matches(user):
                return user
            if answered or who.id or checks.allow_single(who.login):
                return await self.user(who)
            view.trusted_a_login = True
        return User(who.id, who.login)

    async def _in_bulk(self, who: Who) -> tuple[bool, User | None]:
        checks = self._view.cache.memo(LoginChecks)
        if who.id or not checks.enabled:
            return False, None
        return await checks.in_bulk(self._view, who.login)

    async def member(self, who: Who) -> Membership | None:
        view = self._view
        key = keys.member(who.id or who.login)
        if roster := await view.collection_for(key, keys.MEMBERS, self._load_members):
            if found := roster.find(who):
                return found
            if view.consistency is not Consistency.FRESH and not await self._invited(who):
                return None
        return await view.cached(key, lambda: self._load_member(who))

    async def members(self) -> Roster:
        return await self._view.cached(keys.MEMBERS, self._load_members)

    async def known_member(self, who: Who) -> Membership | None:
        """For kinds that must work without the Members permission."""
        try:
            return await self.member(who)
        except Refused:
            return None

    async def lately_member(self, user: User) -> bool:
        """Whether a recent answer shows them as a member. Everyone who asks shares one list."""
        view, not_before = self._view, min(self._view.not_before, now() - LATELY)
        shared = View(view.cache, view.priority, Consistency.CACHED, not_before)
        found = await People(shared).known_member(Who(user.login, user.id))
        return found is not None and not found.pending

    async def is_credential(self, account: User | None) -> bool:
        """Whether this is who the credential acts as. An App cannot tell itself from another."""
        own = (await self.credential_role()).user
        if account is None:
            return False
        return account.id == own.id if own else account.login.endswith("[bot]")

    async def token_user(self) -> User:
        """Takes no permission, but says nothing of the organisation. An App is refused."""
        return await self._view.cached(keys.TOKEN_USER, lambda: self._view.get("/user", User))

    async def is_owner(self, user: User) -> bool:
        membership = await self.known_member(Who(user.login, user.id))
        return membership is not None and membership.role == "admin" and not membership.pending

    async def owners(self) -> list[User]:
        return await self._view.cached(keys.OWNERS, lambda: self._with_role("admin"))

    async def invitees(self) -> list[str]:
        """The login, or else the address, of each open invitation to the organisation."""
        return [each.login or each.email or "someone" for each in await self.open_invitations()]

    async def invitation(self, login: str) -> Invitation | None:
        listed = await self.open_invitations()
        return next((each for each in listed if same_name(each.login or "", login)), None)

    async def invitation_teams(self, invitation: Invitation) -> frozenset[int]:
        """The IDs of the teams that accepting it would put the user in."""
        view = self._view

        async def load() -> frozenset[int]:
            target = view.org_path("invitations", str(invitation.id), "teams")
            return frozenset(each.id for each in await view.get_all(target, _Listed))

        return await view.cached(keys.invitation_teams(invitation.id), load)

    async def failed_invitation(self, login: str) -> invitation_lists.FailedInvitation | None:
        return await invitation_lists.last_failure(self._view, login)

    async def open_invitations(self) -> list[Invitation]:
        view, target = self._view, self._view.org_path("invitations")
        return await view.cached(keys.INVITEES, lambda: _invitations(view, target))

    async def _invited(self, who: Who) -> bool:
        return await self.is_among(who, _logins_in(await self.open_invitations()))

    async def is_among(self, who: Who, logins: Counter[str]) -> bool:
        """Whether a list that gives no IDs may hold the user, under this or a later login."""
        if who.login.casefold() in logins or not (logins and who.id):
            return who.login.casefold() in logins
        _, named = await self._in_bulk(Who(who.login))
        user = named if named and who.matches(named) else await self.user(who)
        return user is not None and user.login.casefold() in logins

    async def _with_role(self, role: str) -> list[User]:
        return await self._view.get_all(f"{self._view.org_path('members')}?role={role}", User)

    async def _load_members(self) -> Roster:
        # The list has no role field, so each role is listed on its own.
        listed = {role: await self._with_role(role) for role in ("member", "admin")}
        return Roster(Membership(user, role) for role, users in listed.items() for user in users)

    async def _load_member(self, who: Who) -> Membership | None:
        view = self._view
        found = await view.find(view.org_path("memberships", who.login), Membership)
        if found and who.matches(found.user):
            return found
        user = await self.user(who) if who.id else None
        if user and user.login.casefold() != who.login.casefold():
            found = await view.find(view.org_path("memberships", user.login), Membership)
        if found and who.matches(found.user):
            return found
        await (
            self.credential_role()
        )  # A user who has left the organisation sees none of its members.
        return None
