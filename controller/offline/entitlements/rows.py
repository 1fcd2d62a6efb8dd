"""Works out each user's role on each repository, and every way in which they have one.

It is pure, and holds the rows of one repository at a time.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from controller.github.state import ROLES, TeamLink
from controller.lifecycle.grants import Doubt, Given, Means
from controller.offline.entitlements.facts import Effective, Facts, Question, Repository, lineage

# As GitHub's pages spell them, which is what an auditor compares with.
SPELLINGS = {"pull": "read", "push": "write"}

_INVITED = "invitation to the organisation"
# The last step of a way. That of a team's grant is the team.
_STEPS = {
    Means.OWNERSHIP: "owner",
    Means.DIRECT: "direct grant",
    Means.TEAM: "",
    Means.ORGANIZATION_ROLE: "organisation role",
    Means.ENTERPRISE_ROLE: "enterprise role",
    Means.BASE_PERMISSION: "base permission",
    Means.INVITATION: "invitation",
}


class Row(NamedTuple):
    user: str
    repository: str
    # The highest that they have. If they are only invited, the highest that they would have.
    role: str
    via: tuple[str, ...]


class _Way(NamedTuple):
    """A grant as it reaches one user."""

    # From the user's own team up to the one that has the grant.
    teams: tuple[str, ...]
    grant: Given
    # They have yet to accept an invitation to the organisation.
    invited: bool
    # GitHub hides the role, and nothing tells how much more it is.
    at_least: bool = False

    @property
    def pending(self) -> bool:
        return self.invited or self.grant.means is Means.INVITATION


_Ways = dict[str, list[_Way]]


def rows(facts: Facts, question: Question) -> Iterator[Row]:
    """By repository, and then by user."""
    access = _Access(facts, question)
    everywhere = access.ways([*_of_membership(facts), *facts.everywhere])
    # Most users have nothing else on most repositories.
    usual = {login: access.conclusion(ways) for login, ways in everywhere.items()}
    usual = {login: each for login, each in usual.items() if each}
    for repository in sorted(facts.repositories, key=lambda each: each.name.casefold()):
        here = access.ways_on(repository)
        for login in sorted(usual.keys() | here.keys(), key=str.casefold):
            own = here.get(login)
            found = access.conclusion(own + everywhere.get(login, [])) if own else usual[login]
            if found:
                yield Row(login, repository.name, *found)


def _of_membership(facts: Facts) -> Iterator[Given]:
    for person in facts.people:
        if person.owner:
            yield Given(person.login, "admin", Means.OWNERSHIP)
        elif facts.base_permission:
            yield Given(person.login, facts.base_permission, Means.BASE_PERMISSION)


class _Access:
    def __init__(self, facts: Facts, question: Question) -> None:
        self._facts = facts
        self._question = question
        self._rank = facts.ranks.of
        self._least = self._rank(question.min_role)
        self._invited = {each.login for each in facts.people if each.invited}
        # For each team, the chains that lead up to it, with the logins at the foot of each.
        self._below: dict[int, list[tuple[tuple[str, ...], list[str]]]] = defaultdict(list)
        for team_id, team in facts.teams.items():
            chain: tuple[str, ...] = ()
            logins = [*filter(question.is_about, team.logins)]
            for above in lineage(facts.teams, team_id):
                chain += (facts.teams[above].slug,)
                self._below[above].append((chain, logins))

    def ways_on(self, repository: Repository) -> _Ways:
        hidden = repository.effective
        found = self.ways(repository.grants, around=self._facts.everywhere, masked=bool(hidden))
        if hidden:
            for login, ways in found.items():
                ways[:] = (self._unmasked(each, login, hidden) for each in ways)
        return found

    def ways(
        self, grants: Sequence[Given], around: Sequence[Given] = (), *, masked: bool = False
    ) -> _Ways:
        """Who these grants reach. Those `around` may explain what GitHub shows of them."""
        by_team = defaultdict(list)
        for grant in (*grants, *around):
            if isinstance(grant.to, TeamLink):
                by_team[grant.to.id].append(grant)
        found: _Ways = defaultdict(list)
        for grant in grants:
            if isinstance(grant.to, TeamLink):
                above = (it for up in lineage(self._facts.teams, grant.to.id) for it in by_team[up])
                kept = grant if masked and grant.means is Means.TEAM else _believed(grant, above)
                for login, way in self._through_teams(grant.to, kept) if kept else ():
                    found[login].append(way)
            elif self._question.is_about(grant.to):
                of_membership = grant.means in (Means.OWNERSHIP, Means.BASE_PERMISSION)
                found[grant.to].append(_Way((), grant, of_membership and grant.to in self._invited))
        return found

    def _through_teams(self, team: TeamLink, grant: Given) -> Iterator[tuple[str, _Way]]:
        for chain, logins in self._below.get(team.id, ()):
            ways = _Way(chain, grant, invited=False), _Way(chain, grant, invited=True)
            yield from ((login, ways[login in self._invited]) for login in logins)

    def _unmasked(self, way: _Way, login: str, effective: Effective) -> _Way:
        """A team's hidden role is at most the user's highest."""
        if way.grant.means is not Means.TEAM:
            return way
        if way.pending:
            return way._replace(at_least=True)
        role = max(effective.roles.get(login, effective.otherwise), way.grant.role, key=self._rank)
        return way._replace(grant=way.grant._replace(role=role, doubt=Doubt.ROLE))

    def conclusion(self, ways: Sequence[_Way]) -> tuple[str, tuple[str, ...]] | None:
        """The role and the ways to it, the strongest first. `None` if none is asked about."""
        kept = [
            way
            for way in ways
            if self._rank(way.grant.role) >= self._least and not _is_reflection(way, ways)
        ]
        if not kept:
            return None
        kept.sort(key=lambda it: (it.pending, -self._rank(it.grant.role), it.grant.means, it.teams))
        via = dict.fromkeys(_described(way, self._bound(way, kept)) for way in kept)
        return _spelt(kept[0].grant.role), tuple(via)

    def _bound(self, way: _Way, among: Sequence[_Way]) -> str:
        """A role that may come from another grant is exact if none, read or not, gives as much."""
        if way.at_least:
            return "at least "
        if way.grant.doubt is not Doubt.ROLE or way.grant.role == ROLES[0]:
            return ""
        others = (it for it in among if it.grant is not way.grant and it.pending == way.pending)
        rivalled = any(self._rank(it.grant.role) >= self._rank(way.grant.role) for it in others)
        return "at most " if rivalled or self._facts.unread else ""


def _believed(grant: Given, above: Iterable[Given]) -> Given | None:
    """A team's grant, seen beside the others that it and the teams above it have."""
    if grant.doubt is Doubt.NONE:
        return grant
    others = [each for each in above if each is not grant]
    if not any(it.role == grant.role and grant.name in ("", it.name) for it in others):
        return grant._replace(doubt=Doubt.NONE)
    # A child that only inherits is not listed, unless it has an organisation role.
    listed_anyway = grant.means is not Means.TEAM or any(each.name for each in others)
    if grant.doubt is Doubt.GRANT and listed_anyway:
        return None
    return grant._replace(doubt=Doubt.ROLE)


def _is_reflection(way: _Way, among: Sequence[_Way]) -> bool:
    """Some hosts list a team's members among the users who were given its organisation role."""
    grant = way.grant
    return grant.doubt is Doubt.GRANT and any(
        it.teams and it.grant.name == grant.name for it in among
    )


def _described(way: _Way, bound: str) -> str:
    steps = (
        _INVITED if way.invited else "",
        *(f"team {slug}" for slug in way.teams),
        f"{_STEPS[way.grant.means]} {way.grant.name}".strip(),
    )
    return f"{' > '.join(filter(None, steps))} ({bound}{_spelt(way.grant.role)})"


def _spelt(role: str) -> str:
    return SPELLINGS.get(role, role)
