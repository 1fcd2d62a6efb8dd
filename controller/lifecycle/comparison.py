"""One look at GitHub for one object: find its site, observe, describe and diff. It cannot write."""

import msgspec
from msgspec.structs import replace

from controller.api.base import Managed, Named, ScopeRef
from controller.api.reasons import Reason
from controller.github import state
from controller.github.errors import Moved
from controller.github.reader import Reader
from controller.lifecycle.change import Change
from controller.lifecycle.kind import ABSENT, AnyKind, Observation, Site
from controller.lifecycle.problems import Problem, Stalled

_UNUSABLE_SPEC = (
    Reason.BYPASS_ACTOR_UNAVAILABLE,
    Reason.DEPENDENCY_UNAVAILABLE,
    Reason.INVALID_DESIRED_STATE,
)


class ParentGone(Exception):
    """The place that an object lives in provably no longer exists."""

    def __init__(self, noun: str, part: Named) -> None:
        super().__init__(f"the {noun} {part.name} does not exist in GitHub")


class Comparison(msgspec.Struct, frozen=True):
    site: Site
    observation: Observation
    changes: tuple[Change, ...]
    # Why no change can be made.
    obstacle: Problem | None = None

    @property
    def problem(self) -> Problem | None:
        return self.obstacle or self.observation.problem

    def external_id(self, obj: Managed) -> int:
        seen = replace(obj.status.cleared(), **self.observation.fields)
        return seen.external_id


async def compare(
    kind: AnyKind, obj: Managed, scope_ref: ScopeRef, site: Site, github: Reader
) -> Comparison:
    """`site` holds what came from Kubernetes. What GitHub has at `place` is added to it."""
    site = await locate(scope_ref, site, github)
    actual = await kind.observe(obj, site, github)
    observation = kind.describe(obj, site, actual)
    try:
        changes = tuple((kind.delete if site.deleting else kind.diff)(obj, site, actual))
    except Problem as obstacle:
        # Adopting would let the deletion policy loose on a thing that the spec never applied to.
        adopts = obj.status.claimed or obj.status.observing or obstacle.reason not in _UNUSABLE_SPEC
        return Comparison(site, observation if adopts else ABSENT, (), obstacle)
    writes = changes and not (site.deleting or obj.status.observing)
    if writes and site.repository and site.repository.archived:
        return Comparison(site, observation, (), archived(site.repository, changes[0]))
    return Comparison(site, observation, changes)


async def locate(scope_ref: ScopeRef, site: Site, github: Reader) -> Site:
    repository = scope_ref.repository and await _repository(scope_ref.repository, github)
    environment = team = None
    if repository and scope_ref.environment:
        environment = await github.environments.named(repository, scope_ref.environment.name)
        if environment is None or scope_ref.environment.id not in (0, environment.id):
            raise ParentGone("environment", scope_ref.environment)
    if scope_ref.team:
        number, slug = scope_ref.team
        team = await (github.teams.by_id(number) if number else github.teams.by_slug(slug))
        if team is None:
            raise ParentGone("team", scope_ref.team)
    return replace(site, repository=repository, environment=environment, team=team)


def archived(repository: state.Repository, change: Change) -> Stalled:
    return Stalled(
        Reason.REPOSITORY_ARCHIVED,
        f"the repository {repository.name} is archived, so GitHub would refuse to {change}",
    )


def transferred(repository: state.Repository) -> Stalled:
    return Stalled(
        Reason.REPOSITORY_TRANSFERRED,
        f"the repository now belongs to {repository.owner.login} as {repository.name}, "
        "and is left alone",
    )


async def _repository(named: Named, github: Reader) -> state.Repository:
    if named.id:
        found = await github.repositories.by_id(named.id)
    else:
        try:
            found = await github.repositories.by_name(named.name)
        except Moved:
            raise Stalled(
                Reason.NAME_TAKEN,
                f"the repository {named.name} has been renamed or transferred, and no ID is "
                "recorded to follow it by",
            ) from None
        if found is None:
            await github.repositories.prove_absence()
    if found is None:
        raise ParentGone("repository", named)
    if not github.repositories.owns(found):
        raise transferred(found)
    return found
