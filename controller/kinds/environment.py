"""GitHubEnvironment: a deployment environment of a repository, and its protection."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from controller.api.environment import MODEL, DeploymentBranchPolicy, Environment
from controller.api.reasons import Reason
from controller.github import state
from controller.github.reader import Reader
from controller.github.state import Protection, RefPattern, Reviewer
from controller.github.writes import environments
from controller.kinds.shared.actors import Actors, find_actors
from controller.lifecycle.change import Change, Difference, FromResponse, Verb, differences
from controller.lifecycle.kind import ABSENT, Kind, Observation, Site, names_to_try
from controller.lifecycle.problems import Polling

_PATTERN_FIELDS = {"branch": "branches", "tag": "tags"}


@dataclass(frozen=True, slots=True)
class Observed:
    environment: state.Environment | None
    protection: Protection = Protection()  # noqa: RUF009 (it is frozen)
    patterns: tuple[RefPattern, ...] = ()
    reviewers: Actors | None = None
    # Why each of some reviewers cannot be set. GitHub would drop them without a word.
    unusable: tuple[str, ...] = ()


async def observe(obj: Environment, site: Site, github: Reader) -> Observed:
    repository, spec = site.in_repository, obj.spec
    environment = await _find(obj, site, github)
    if site.deleting or not spec.declares_protection:
        return Observed(environment)
    read = await github.environments.protection(repository, environment) if environment else None
    protection, policy = read or Protection(), spec.deployment_branch_policy
    patterns: tuple[RefPattern, ...] = ()
    if environment and policy and policy.by_pattern and protection.refs == "patterns":
        patterns = await github.environments.ref_patterns(repository, environment)
    reviewers = await find_actors(github, site, spec.reviewers or (), obj.status.reviewer_ids)
    unusable = await _unusable(reviewers, protection, repository, github)
    return Observed(environment if read else None, protection, patterns, reviewers, unusable)


async def _find(obj: Environment, site: Site, github: Reader) -> state.Environment | None:
    # GitHub finds an environment by name alone. The ID tells whether it is still the same one.
    observed = await github.environments.named(site.in_repository, obj.spec.name)
    recorded = observed is not None and observed.id == obj.status.environment_id
    return observed if recorded or names_to_try(obj, site) else None


async def _unusable(
    reviewers: Actors, held: Protection, repository: state.Repository, github: Reader
) -> tuple[str, ...]:
    faults = [f"GitHub has no {label}" for label in reviewers.missing]
    listed = {each[:2] for each in held.reviewers}
    for label, actor in reviewers.found.items():
        if actor is None or _reviewer(actor)[:2] in listed:
            continue
        if not await github.access.reaches(repository, actor):
            faults.append(f"the {label} has no access to the repository")
    return tuple(faults)


def describe(obj: Environment, site: Site, observed: Observed) -> Observation:
    if (environment := observed.environment) is None:
        return ABSENT
    message = f"spec.reviewers is not applied yet: {'; '.join(observed.unusable)}"
    return Observation(
        {
            "environment_id": environment.id,
            "environment": environment.name,
            "reviewer_ids": observed.reviewers.ids if observed.reviewers else None,
        },
        note=observed.reviewers.note if observed.reviewers else "",
        problem=Polling(Reason.DEPENDENCY_UNAVAILABLE, message) if observed.unusable else None,
    )


def diff(obj: Environment, site: Site, observed: Observed) -> Iterator[Change]:
    repository, held, wanted = site.in_repository, observed.protection, _wanted(obj, observed)
    environment = observed.environment or state.Environment(0, obj.spec.name.strip())
    subject = _subject(environment, site)
    request = environments.put(repository, environment, wanted, held)
    drifts = differences(_comparable(wanted), _comparable(held))
    if held.reviewers != wanted.reviewers:
        drifts += (Difference("reviewers", _names(held), _names(wanted)),)
    if observed.environment is None:
        drifts = tuple(Difference(each.field, None, each.new) for each in drifts)
        records = {"environment_id": FromResponse.ID, "environment": environment.name}
        yield Change(Verb.CREATE, subject, request, drifts, records, reobserve_after=True)
    elif drifts:
        yield Change(Verb.UPDATE, subject, request, drifts, reobserve_after=True)
    if policy := obj.spec.deployment_branch_policy:
        yield from _pattern_changes(policy, observed.patterns, environment, site)


def delete(obj: Environment, site: Site, observed: Observed) -> Iterator[Change]:
    if environment := observed.environment:
        request = environments.remove(site.in_repository, environment)
        yield Change(Verb.DELETE, _subject(environment, site), request)


def _wanted(obj: Environment, observed: Observed) -> Protection:
    """What GitHub has, with what is declared laid over it."""
    spec, held = obj.spec, observed.protection
    declared = {
        "wait_timer": spec.wait_timer,
        "can_admins_bypass": spec.can_admins_bypass,
        "prevent_self_review": spec.prevent_self_review,
        "refs": _refs(spec.deployment_branch_policy),
        "reviewers": _wanted_reviewers(obj, observed),
    }
    wanted = replace(held, **{name: value for name, value in declared.items() if value is not None})
    # GitHub keeps this setting with the reviewers, and so not without them.
    return wanted if wanted.reviewers else replace(wanted, prevent_self_review=False)


def _wanted_reviewers(obj: Environment, observed: Observed) -> tuple[Reviewer, ...] | None:
    """`None` where what GitHub has is to stay."""
    if obj.spec.reviewers is None or observed.reviewers is None or observed.unusable:
        return None
    actors = filter(None, observed.reviewers.found.values())
    wanted = tuple(dict.fromkeys(map(_reviewer, actors)))
    same = {each[:2] for each in wanted} == {each[:2] for each in observed.protection.reviewers}
    return None if same else wanted


def _pattern_changes(
    policy: DeploymentBranchPolicy,
    held: tuple[RefPattern, ...],
    environment: state.Environment,
    site: Site,
) -> Iterator[Change]:
    repository, subject = site.in_repository, _subject(environment, site)
    for kind, field in _PATTERN_FIELDS.items():
        wanted, name = getattr(policy, field), f"deploymentBranchPolicy.{field}"
        if wanted is None:
            continue
        present = {each.name: each for each in held if each.type == kind}
        for pattern in sorted(present.keys() - set(wanted)):
            request = environments.remove_pattern(repository, environment, present[pattern])
            drift = Difference(f"{name}[{pattern}]", True, False)
            yield Change(Verb.UPDATE, subject, request, (drift,))
        for pattern in sorted(set(wanted) - present.keys()):
            request = environments.add_pattern(repository, environment, kind, pattern)
            drift = Difference(f"{name}[{pattern}]", False, True)
            yield Change(Verb.UPDATE, subject, request, (drift,))


def _refs(policy: DeploymentBranchPolicy | None) -> str | None:
    if policy is None:
        return None
    return "patterns" if policy.by_pattern else "protected" if policy.protected_branches else "any"


def _comparable(protection: Protection) -> dict[str, Any]:
    return {
        "waitTimer": protection.wait_timer,
        "preventSelfReview": protection.prevent_self_review,
        "canAdminsBypass": protection.can_admins_bypass,
        "deploymentBranchPolicy": protection.refs,
    }


def _reviewer(actor: state.Team | state.User) -> Reviewer:
    if isinstance(actor, state.Team):
        return Reviewer("Team", actor.id, actor.slug)
    return Reviewer("User", actor.id, actor.login)


def _names(protection: Protection) -> list[str]:
    return sorted(f"{each.type.lower()} {each.name}" for each in protection.reviewers)


def _subject(environment: state.Environment, site: Site) -> str:
    return f"environment {environment.name} of {site.in_repository.name}"


KIND = Kind(
    model=MODEL,
    observe=observe,
    describe=describe,
    diff=diff,
    delete=delete,
    in_use=Reason.ENVIRONMENT_IN_USE,
)
