"""For a plan: the status and the GitHub that an object's changes would leave for its children."""

from typing import Any

from msgspec.structs import replace

from controller.api.access import CollaboratorStatus, TeamAccessStatus
from controller.api.base import Managed
from controller.api.environment import EnvironmentStatus
from controller.api.repository import RepositoryStatus
from controller.api.ruleset import RulesetStatus
from controller.api.team import TeamStatus
from controller.github.cache.overlay import PlanOverlay
from controller.github.state import TeamLink
from controller.lifecycle.change import FromResponse, Verb
from controller.lifecycle.comparison import Comparison


async def predict(overlay: PlanOverlay, obj: Managed, status: Any, seen: Comparison) -> Any:
    for change in seen.changes:
        known = {n: v for n, v in change.records.items() if not isinstance(v, FromResponse)}
        status = replace(status, **known)
    if any(change.verb is Verb.CREATE for change in seen.changes):
        return await _created(overlay, obj.spec.external_name.strip(), status, seen)
    edits = {each.field: each.new for change in seen.changes for each in change.differences}
    if isinstance(status, RepositoryStatus) and edits.get("archived") is False:
        await overlay.unarchived(status.repository_id)
    if isinstance(status, TeamStatus) and "parentTeamRef" in edits:
        overlay.team_moved(status.team_id, _above(seen))
    return await _renamed(overlay, edits["name"], status, seen) if "name" in edits else status


async def _renamed(overlay: PlanOverlay, name: str, status: Any, seen: Comparison) -> Any:
    match status:
        case RepositoryStatus():
            await overlay.repository_renamed(status.repository_id, name)
        case RulesetStatus():
            await overlay.ruleset_renamed(seen.site.in_repository, status.ruleset_id, name)
        case TeamStatus():
            return replace(status, slug=await overlay.team_renamed(status.team_id, name))
    return status


async def _created(overlay: PlanOverlay, name: str, status: Any, seen: Comparison) -> Any:
    site = seen.site
    match status:
        case RepositoryStatus():
            return replace(status, repository_id=overlay.repository(name))
        case EnvironmentStatus():
            number = await overlay.environment(site.in_repository, name)
            return replace(status, environment_id=number)
        case TeamStatus():
            team = await overlay.team(name)
            return replace(status, team_id=team.id, slug=team.slug)
        case TeamAccessStatus():
            overlay.access(site.in_repository.id, "Team", status.team_id)
        case CollaboratorStatus():
            overlay.access(site.in_repository.id, "User", status.user_id)
    return status


def _above(seen: Comparison) -> TeamLink | None:
    return TeamLink(*seen.site.above) if seen.site.above else None
