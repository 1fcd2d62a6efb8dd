"""Reads one repository and what is in it.

Settings, collaborators and the lists of rulesets and environments come in bulk. The rest takes a
request each: teams, secrets, variables, every ruleset, and three for a first environment.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from controller.api import environment, repository, ruleset
from controller.api.access import COLLABORATOR, TEAM_ACCESS, CollaboratorSpec, TeamAccessSpec
from controller.api.actions import SECRET, VARIABLE, Target
from controller.api.references import EnvironmentRef, RepositoryRef
from controller.cli.importing import specs
from controller.cli.importing.findings import Findings, Request, Why
from controller.cli.importing.names import object_name
from controller.cli.importing.values import read_values
from controller.github import state
from controller.github.bulk.prefetch import Facet
from controller.github.reader import Reader
from controller.github.reads.inventory import Listed

_IN_ENVIRONMENTS = (environment.MODEL, SECRET, VARIABLE)
KINDS = (repository.MODEL, TEAM_ACCESS, COLLABORATOR, ruleset.MODEL, *_IN_ENVIRONMENTS)


def facets(request: Request) -> Facet:
    wanted = Facet.SETTINGS
    for facet, models in (
        (Facet.ALERTS, (repository.MODEL,)),
        (Facet.RULESETS, (ruleset.MODEL,)),
        (Facet.COLLABORATORS, (COLLABORATOR,)),
        (Facet.ENVIRONMENTS, _IN_ENVIRONMENTS),
    ):
        if request.wants(*models):
            wanted |= facet
    return wanted


@dataclass(frozen=True, kw_only=True)
class Surroundings:
    """What is the same for every repository."""

    request: Request
    github: Reader
    teams: Mapping[int, state.Team]
    lists_invitations: bool


async def read_repository(around: Surroundings, listed: Listed) -> Findings:
    found = Findings(around.request)
    with found.reading(f"repository {listed.name}"):
        held = await around.github.repositories.by_id(listed.id)
        # It may have been deleted or transferred since it was listed.
        if held and around.github.repositories.owns(held):
            await _Reading(around, found, held).everything()
    return found


class _Reading:
    def __init__(self, around: Surroundings, found: Findings, held: state.Repository) -> None:
        self._around = around
        self._github = around.github
        self._found = found
        self._held = held
        self._name = held.name
        self._ref = RepositoryRef(name=object_name(held.name))
        self._scope = state.Scope(held.owner.login, held)

    async def everything(self) -> None:
        found, request = self._found, self._around.request
        if request.wants(repository.MODEL) and not await self._settings():
            return
        for what, models, read in (
            ("teams", (TEAM_ACCESS,), self._team_grants),
            ("collaborators", (COLLABORATOR,), self._collaborators),
            ("invitations", (COLLABORATOR,), self._invitations),
            ("rulesets", (ruleset.MODEL,), self._rulesets),
            ("variables", (SECRET, VARIABLE), self._values),
            ("environments", _IN_ENVIRONMENTS, self._environments),
        ):
            if request.wants(*models):
                with found.reading(f"{what} of {self._name}"):
                    await read()
        if found.manifests and not request.wants(repository.MODEL):
            found.add_stand_in(repository.MODEL, self._ref.name, stand_in(request, self._name), 0)

    async def _settings(self) -> bool:
        found, held, alerts = self._found, self._held, None
        # Archiving turns alerts off, and can hide the merge settings.
        if not held.archived:
            with found.reading(f"vulnerability alerts of {self._name}"):
                alerts = await self._github.repositories.alerts(held)
            if held.allow_merge_commit is None:
                needs = "they take the Contents permission, to read and write"
                found.skip(Why.UNREADABLE, f"merge settings of {self._name}: {needs}")
        spec = specs.repository_spec(held, alerts, found.request.provider)
        return found.add(repository.MODEL, self._ref.name, spec, f"repository {self._name}")

    async def _team_grants(self) -> None:
        listed = await self._github.inventory.team_grants(self._held)
        roles = {each.id: each.role for each in listed}
        for grant in sorted(listed, key=lambda each: each.slug):
            what, role = f"team {grant.slug} on {self._name}", roles[grant.id]
            source = next((t for t in self._ancestors(grant.id) if roles.get(t.id) == role), None)
            if grant.access_source != "direct":
                self._found.skip(Why.INHERITED, f"{what}, granted by the {grant.access_source}")
            elif self._around.teams and grant.id not in self._around.teams:
                self._found.skip(Why.INHERITED, f"{what}, which is not a team of the organisation")
            elif self._held.archived and role == "pull":
                self._found.skip(Why.HIDDEN_ROLE, f"{what}: archiving makes any role read as pull")
            elif source and role != "pull":  # No lower role could be behind `pull`.
                through = f"it has {role} through the parent team {source.slug}"
                self._found.skip(Why.HIDDEN_ROLE, f"{what}: {through}")
            else:
                spec = TeamAccessSpec(
                    repository_ref=self._ref, team_slug=grant.slug, permission=role
                )
                self._found.add(TEAM_ACCESS, object_name(self._name, grant.slug), spec, what)

    def _ancestors(self, team_id: int) -> Iterator[state.TeamLink]:
        seen = set()  # Pages that were read while teams moved could show a cycle.
        while team_id not in seen and (team := self._around.teams.get(team_id)) and team.parent:
            seen.add(team_id)
            yield team.parent
            team_id = team.parent.id

    async def _collaborators(self) -> None:
        listed = await self._github.access.collaborators(self._held)
        for each in sorted(listed, key=lambda each: each.user.login.lower()):
            login = each.user.login
            what = f"{login} on {self._name}"
            grant = await self._github.access.explain(self._held, each)
            if grant.inherited_from and not grant.direct_role:
                through = f"they have {grant.role} through {grant.inherited_from}"
                self._found.skip(Why.HIDDEN_ROLE, f"{what}: {through}")
                continue
            role = grant.direct_role or grant.role
            spec = CollaboratorSpec(repository_ref=self._ref, username=login, permission=role)
            self._found.add(COLLABORATOR, object_name(self._name, login), spec, what)

    async def _invitations(self) -> None:
        if self._around.lists_invitations:
            for each in await self._github.access.invitations(self._held):
                if each.invitee and not each.expired:
                    self._found.skip(Why.INVITATION, f"{each.invitee.login} to {self._name}")

    async def _rulesets(self) -> None:
        found, github = self._found, self._github
        listed = await github.repositories.rulesets(self._held)
        namesakes = Counter(each.name.strip().casefold() for each in listed)
        for summary in sorted(listed, key=lambda each: each.name.lower()):
            what = f"ruleset {summary.name} of {self._name}"
            if namesakes[summary.name.strip().casefold()] > 1:
                found.skip(Why.INEXPRESSIBLE, f"{what} (another has the same name)")
            elif (held := await github.repositories.ruleset(self._held, summary.id)) is None:
                found.skip(Why.UNREADABLE, f"{what}: GitHub lists it, and does not show it")
            elif not held.rules:
                found.skip(Why.INEXPRESSIBLE, f"{what} (it has no rules)")
            else:
                if held.bypass_actors is None:
                    needs = "they take the Administration permission, to read and write"
                    found.skip(Why.UNREADABLE, f"bypass actors of {what}: {needs}")
                spec = specs.ruleset_spec(held, self._ref, await self._actor_names(held))
                found.add(ruleset.MODEL, object_name(self._name, held.name), spec, what)

    async def _actor_names(self, held: state.Ruleset) -> dict[tuple[str, int | None], str]:
        names: dict[tuple[str, int | None], str] = {}
        for actor in held.bypass_actors or ():
            kind, number = actor.actor_type, actor.actor_id or 0
            if kind == "Team" and number in self._around.teams:
                names[kind, number] = self._around.teams[number].slug
            elif kind == "User" and (user := await self._github.people.user(state.Who("", number))):
                names[kind, number] = user.login
        return names

    async def _values(self) -> None:
        await read_values(self._found, self._github, self._scope, Target(repository_ref=self._ref))

    async def _environments(self) -> None:
        found = self._found
        listed = await self._github.environments.all(self._held)
        for each in sorted(listed, key=lambda each: each.name.lower()):
            name, wanted = (
                object_name(self._name, each.name),
                found.request.wants(environment.MODEL),
            )
            if wanted and not await self._environment(each, name):
                continue
            position = len(found.manifests)
            target = Target(environment_ref=EnvironmentRef(name=name))
            await read_values(found, self._github, self._scope._replace(environment=each), target)
            if not wanted and len(found.manifests) > position:
                bare = environment.EnvironmentSpec(repository_ref=self._ref, name=each.name)
                found.add_stand_in(environment.MODEL, name, bare, position)

    async def _environment(self, held: state.Environment, name: str) -> bool:
        reads = self._github.environments
        protection = await reads.protection(self._held, held)
        if protection is None:
            return False
        by_pattern = protection.refs == "patterns"
        patterns = await reads.ref_patterns(self._held, held) if by_pattern else ()
        spec = specs.environment_spec(held.name, self._ref, protection, patterns)
        what = f"environment {held.name} of {self._name}"
        return self._found.add(environment.MODEL, name, spec, what)


def stand_in(request: Request, name: str) -> repository.RepositorySpec:
    return repository.RepositorySpec(provider_config_ref=request.provider, name=name)
