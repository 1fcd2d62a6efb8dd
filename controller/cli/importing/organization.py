"""Reads a whole organisation, step by step, into the content of each file.

A step that meets a rate limit is run again from its start, so each builds its findings afresh.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any

from controller.api import repository, ruleset, team
from controller.api.access import COLLABORATOR, TEAM_ACCESS
from controller.api.actions import OrganizationTarget, Target
from controller.api.membership import MEMBER, TEAM_MEMBERSHIP
from controller.api.references import RepositoryRef
from controller.cli.github_access import Access
from controller.cli.importing import files, people, repositories, values
from controller.cli.importing.findings import Findings, Request, Why
from controller.cli.importing.names import file_name, object_name
from controller.clock import now
from controller.github import state
from controller.github.bulk.prefetch import Facet, PrefetchItem, PrefetchPlan
from controller.github.cache.view import Consistency
from controller.github.pacing import RequestPriority
from controller.github.reads.inventory import Listed

# Enough to keep up with the pace of reads. GitHub asks for few requests at a time.
WORKERS = 4
# Invitations take a request for each repository, and yield no manifest. Beyond this many, that is
# not worth the quota.
MOST_ASKED_FOR_INVITATIONS = 500

Step = Callable[[], Awaitable[Findings]]


class Survey:
    def __init__(self, access: Access, organization: str, request: Request) -> None:
        self._access = access
        self._organization = organization
        self._request = request
        self._wanted_repositories: list[PrefetchItem] = []
        self._wanted_teams: list[PrefetchItem] = []
        prefetch = partial(
            PrefetchPlan, lambda: self._wanted_repositories, lambda: self._wanted_teams
        )
        connection = access.connect(organization, prefetch)
        self._github = connection.reader(RequestPriority(reading=True), Consistency.CACHED, now())
        self._teams: Mapping[int, state.Team] = {}
        self._repositories: Sequence[Listed] = ()
        self._found: dict[str, Findings] = {}

    async def read(self) -> dict[str, Findings]:
        """By the path of the file. What concerns no file is under the empty path."""
        request, github = self._request, self._github
        self._access.begin(f"Listing {self._organization}")
        await self._access.patiently(github.inventory.organization)
        self._found[""] = await self._access.patiently(self._list)
        if request.wants(MEMBER):
            read_members = partial(people.read_members, request, github)
            self._found[files.MEMBERS] = await self._access.patiently(read_members)
        if request.wants(team.MODEL, TEAM_MEMBERSHIP):
            await self._read_teams()
        await self._read_repositories()
        self._found[files.VARIABLES] = await self._access.patiently(self._shared_values)
        return self._found

    async def _list(self) -> Findings:
        found, request, github = Findings(self._request), self._request, self._github
        if request.wants(team.MODEL, TEAM_MEMBERSHIP, TEAM_ACCESS, ruleset.MODEL):
            with found.reading("teams"):
                self._teams = await github.teams.all()
                for each in await github.inventory.enterprise_teams():
                    found.skip(Why.INHERITED, f"enterprise team {each.slug}")
        if request.wants(*repositories.KINDS):
            with found.reading("repositories"):
                listed = await github.inventory.repositories()
                self._repositories = [each for each in listed if request.matches(each.name)]
                if not await github.inventory.sees_every_repository():
                    found.skip(Why.UNREADABLE, "any repository that it has not been given")
        if request.wants(ruleset.MODEL):
            with found.reading("the organisation's rulesets"):
                for summary in await github.inventory.organization_rulesets():
                    found.skip(Why.INHERITED, f"ruleset {summary.name} of the organisation")
        if request.wants(MEMBER, team.MODEL, TEAM_MEMBERSHIP):
            await self._note_unseen_people(found)
        if request.wants(COLLABORATOR) and not self._lists_invitations:
            many = f"over {MOST_ASKED_FOR_INVITATIONS} repositories"
            found.skip(Why.INVITATION, f"any to a repository: they are not looked up for {many}")
        return found

    async def _note_unseen_people(self, found: Findings) -> None:
        with found.reading("private members and teams"):
            credential_role = await self._github.people.credential_role()
            if credential_role.user and not credential_role.owner:
                found.skip(
                    Why.UNREADABLE, f"any secret team that {credential_role.user.login} is not in"
                )
        with found.reading("invitations to the organisation"):
            for invitee in await self._github.inventory.invitees():
                found.skip(Why.INVITATION, f"{invitee} to the organisation")

    @property
    def _lists_invitations(self) -> bool:
        return len(self._repositories) <= MOST_ASKED_FOR_INVITATIONS

    async def _read_teams(self) -> None:
        teams = self._teams.values()
        self._wanted_teams += (PrefetchItem(each.slug, each.id, Facet.MEMBERS) for each in teams)
        read = partial(people.read_team, self._request, self._github)
        steps = {f"{files.TEAMS}/{file_name(each.slug)}": partial(read, each) for each in teams}
        await self._run("Reading teams", steps)

    async def _read_repositories(self) -> None:
        listed, facets = self._repositories, repositories.facets(self._request)
        self._wanted_repositories += (PrefetchItem(each.name, each.id, facets) for each in listed)
        around = repositories.Surroundings(
            request=self._request,
            github=self._github,
            teams=self._teams,
            lists_invitations=self._lists_invitations,
        )
        read = partial(repositories.read_repository, around)
        await self._run(
            "Reading repositories", {_path(each): partial(read, each) for each in listed}
        )

    async def _run(self, title: str, steps: Mapping[str, Step]) -> None:
        if not steps:
            return
        self._access.begin(title, len(steps))
        waiting = iter(steps.items())

        async def work() -> None:
            for path, step in waiting:
                self._found[path] = await self._access.patiently(step)
                self._access.advance()

        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(WORKERS):
                    workers.create_task(work())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    async def _shared_values(self) -> Findings:
        found, scope = Findings(self._request), state.Scope(self._organization)
        await values.list_secrets(found, self._github, scope)
        for variable in await values.variables(found, self._github, scope):
            what = f"variable {variable.name} of the organisation"
            with found.reading(what):
                refs: tuple[RepositoryRef, ...] = ()
                if variable.visibility == "selected":
                    ids = await self._github.actions.selected("variables", scope, variable.name)
                    # A shorter list would take the variable away from the others.
                    if not (refs := self._refs(ids)):
                        cause = "some repositories that are left out" if ids else "no repository"
                        found.skip(Why.INEXPRESSIBLE, f"{what} (it is shared with {cause})")
                        continue
                visibility: Any = variable.visibility
                shared = OrganizationTarget(
                    provider_config_ref=self._request.provider,
                    visibility=visibility,
                    selected_repository_refs=refs,
                )
                values.add_variable(found, scope, variable, Target(organization=shared))
        return found

    def _refs(self, ids: frozenset[int]) -> tuple[RepositoryRef, ...]:
        """References to all of these repositories, or none."""
        chosen = [each for each in self._repositories if each.id in ids]
        if len(chosen) < len(ids):
            return ()
        for each in chosen:
            if not (found := self._found[_path(each)]).manifests:
                bare = repositories.stand_in(self._request, each.name)
                found.add_stand_in(repository.MODEL, object_name(each.name), bare, 0)
        names = sorted(object_name(each.name) for each in chosen)
        return tuple(RepositoryRef(name=name) for name in names)


def _path(listed: Listed) -> str:
    return f"{files.REPOSITORIES}/{file_name(listed.name)}"
