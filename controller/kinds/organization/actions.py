"""Compares the organisation's Actions policy.

`shared/actions_policy` does all that is the same for a repository's. This adds in which
repositories Actions may run.
"""

from dataclasses import dataclass, field, replace

from controller.api.reasons import Reason
from controller.github.reader import Reader
from controller.github.state import Scope
from controller.kinds.organization import remote
from controller.kinds.shared.actions_policy import compare as policy
from controller.kinds.shared.actions_policy.model import OrganizationActions
from controller.kinds.shared.actions_policy.remote import ENABLED_REPOSITORIES, Held, read
from controller.kinds.shared.selection import Selected
from controller.lifecycle.change import Change, Difference, Verb
from controller.lifecycle.problems import Waiting

MODE = "enabled_repositories"
REFS_FIELD = "actions.selectedRepositoryRefs"


@dataclass(frozen=True, slots=True)
class Observed:
    held: Held = field(default_factory=Held)
    # The repositories that GitHub lists. It has no list unless the mode is `selected`.
    listed: frozenset[int] | None = None
    # What `selectedRepositoryRefs` stands for, and why any of its entries stands for nothing yet.
    wanted: frozenset[int] | None = None
    unresolved: tuple[str, ...] = ()


async def observe(
    declared: OrganizationActions, repositories: Selected, scope: Scope, github: Reader
) -> Observed:
    held = await read(github, scope, declared.declared())
    if declared.selected_repository_refs is None:
        return Observed(held)
    selecting = held.values.get(MODE) == "selected"
    listed = await github.read(ENABLED_REPOSITORIES, scope) if selecting else None
    return Observed(held, listed, *await repositories.wanted(github, listed or frozenset()))


def compare(
    declared: OrganizationActions,
    repositories: Selected,
    observed: Observed,
    scope: Scope,
    subject: str,
) -> policy.Compared:
    wanted = declared.declared()
    # Part of the list, in place of `all`, would stop the workflows of some that are to run.
    too_early = observed.unresolved and observed.held.values.get(MODE) == "all"
    if too_early:
        del wanted[MODE]
    found = policy.compare(wanted, observed.held, scope, subject)
    if observed.wanted is not None and observed.wanted != observed.listed and not too_early:
        old = None if observed.listed is None else sorted(observed.listed)
        drift = repositories.with_names(Difference(REFS_FIELD, old, sorted(observed.wanted)))
        request = remote.enable_actions_in(scope, observed.wanted)
        listing = Change(
            Verb.UPDATE, subject, request, (drift,), independent=True, foreseen=old is None
        )
        # Directly after the mode, since no workflow runs between the two.
        at = sum(each.reobserve_after for each in found.changes)
        found = replace(found, changes=(*found.changes[:at], listing, *found.changes[at:]))
    if observed.unresolved and not found.problem:
        message = f"spec.{REFS_FIELD} is not applied in full: {'; '.join(observed.unresolved)}"
        return replace(found, problem=Waiting(Reason.DEPENDENCY_UNAVAILABLE, message))
    return found
