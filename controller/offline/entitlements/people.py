"""Reads who is in the organisation and in its teams, and who is invited to be."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress

from msgspec.structs import replace

from controller.github import state
from controller.github.cache.view import Consistency
from controller.github.errors import AccessLost, NotFound, Refused
from controller.github.reader import Reader
from controller.offline.entitlements.facts import Person, Question, Team, lineage
from controller.offline.entitlements.unread import Unread

# They manage payments or jobs, and get no repository.
_NOT_MEMBERS = ("billing_manager", "hiring_manager")


class People:
    """Each read can start again after a rate limit."""

    def __init__(self, github: Reader, question: Question, unread: Unread) -> None:
        self._github = github
        self._question = question
        self._unread = unread
        self.persons: dict[str, Person] = {}
        self.listed_teams: dict[int, state.Team] = {}
        # By the team's ID.
        self.team_members: dict[int, list[str]] = {}
        self._team_invitees: dict[int, set[str]] = defaultdict(set)

    @property
    def teams(self) -> dict[int, Team]:
        return {
            each.id: Team(
                each.slug,
                each.parent.id if each.parent else None,
                (*self.team_members.get(each.id, ()), *self._team_invitees.get(each.id, ())),
            )
            for each in self.listed_teams.values()
        }

    def at_or_below(self, team_ids: Collection[int]) -> list[state.Team]:
        teams = self.teams
        wanted = (it for it in teams if any(up in team_ids for up in lineage(teams, it)))
        return [self.listed_teams[each] for each in wanted]

    async def list_teams(self) -> None:
        """The enterprise's teams too. It also shows whether the members can be seen."""
        github = self._github
        # Without the permission, the list of members does not fail: it has only the public ones.
        with self._unread.reading("teams, and members who are not public"):
            listed = await github.get_all(github.org_path("teams"), state.Team)
            own_id = await github.organization_id()
            self.listed_teams = {it.id: replace(it, organization_id=own_id) for it in listed}
            await self._check_credential()

    async def _check_credential(self) -> None:
        try:
            role = await self._github.people.credential_role()
        except AccessLost:
            raise
        except Refused:
            return  # An installation's token has no user to ask about.
        if role.user and not role.owner:
            self._unread.add("secret teams", "only an owner or an App is shown them all")

    async def list_members(self, *, owners_only: bool) -> None:
        people = self._github.people
        with self._unread.reading("members of the organisation"):
            if self._question.users:
                self._add(await self._asked_about())
            elif owners_only:
                owners = await people.owners()
                self._add(state.Membership(each, "admin") for each in owners)
            else:
                self._add((await people.members()).all())

    async def _asked_about(self) -> list[state.Membership]:
        github = self._github
        # A fresh view reads one membership, and not the whole list.
        people = Reader(github.cache, github.priority, Consistency.FRESH, github.not_before).people
        found = [await people.member(state.Who(each)) for each in self._logins_asked_about()]
        return [each for each in found if each and not each.pending]

    def _logins_asked_about(self) -> list[str]:
        return sorted(each for each in self._question.users if "@" not in each)

    def _add(self, memberships: Iterable[state.Membership]) -> None:
        for each in memberships:
            if each.role not in _NOT_MEMBERS:
                self.persons[each.user.login] = Person(each.user.login, each.role == "admin")

    async def check_logins(self) -> None:
        """A mistyped login must not read as someone who has no access."""
        for login in self._logins_asked_about():
            if await self._github.people.user(state.Who(login)) is None:
                raise NotFound(f"--user: GitHub has no user {login!r}")

    async def list_invitees(self) -> None:
        people = self._github.people
        with self._unread.reading("invitations to the organisation"):
            for each in await people.open_invitations():
                login = each.login or each.email or ""
                if each.role in _NOT_MEMBERS or not self._question.is_about(login):
                    continue
                invitee = Person(login, each.role == "admin", invited=True)
                if self.persons.setdefault(login, invitee).invited and each.team_count != 0:
                    with suppress(NotFound):  # It has been accepted or cancelled meanwhile.
                        for team_id in await people.invitation_teams(each):
                            self._team_invitees[team_id].add(login)

    async def read_team(self, team: state.Team) -> None:
        self.team_members[team.id] = []
        with self._unread.reading("members", f"the team {team.slug}"):
            roster = await self._github.teams.members(team)
            # Whoever may only be here through a team below is found in that one.
            logins = (each.user.login for each in roster.all() if each.direct)
            self.team_members[team.id] = [*filter(self._question.is_about, logins)]
