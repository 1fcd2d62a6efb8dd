"""Lists a repository's environments, and writes each as a spec.

A protection rule that is off is left out, and so stays unmanaged.
"""

from functools import partial

from controller.api.references import RepositoryRef
from controller.github import state
from controller.github.directory.environments import ENVIRONMENTS
from controller.kinds.environment import remote
from controller.kinds.environment.model import DeploymentBranchPolicy, EnvironmentSpec, Reviewer
from controller.lifecycle.discovery import Discovered, Discovery, Search, Why


async def find(search: Search) -> list[Discovered]:
    repository, parent = search.scope.in_repository, RepositoryRef(name=search.parent_name)
    listed = await search.github.read(ENVIRONMENTS, repository)
    return [
        Discovered(
            each.name,
            each.id,
            f"environment {each.name} of {repository.name}",
            partial(_spec, each),
            EnvironmentSpec(repository_ref=parent, name=each.name),
            held=each,
        )
        for each in sorted(listed, key=lambda each: each.name.lower())
    ]


async def _spec(held: state.Environment, search: Search) -> EnvironmentSpec | None:
    github, inside = search.github, search.scope._replace(environment=held)
    protection = (await github.read(remote.PROTECTIONS, inside.in_repository)).get(held.id)
    if protection is None:
        return None
    if foreign := ", ".join(each.name for each in protection.reviewers if each.foreign):
        what = f"reviewers of environment {held.name} of {inside.in_repository.name}"
        search.skip(Why.INHERITED, f"{what}: the organisation has no team or user {foreign}")
    by_pattern = protection.refs == "patterns"
    patterns = await github.read(remote.REF_PATTERNS, inside) if by_pattern else []
    return _as_spec(held.name, RepositoryRef(name=search.parent_name), protection, patterns)


def _as_spec(
    name: str, parent: RepositoryRef, held: remote.Protection, patterns: list[remote.RefPattern]
) -> EnvironmentSpec:
    reviewers = tuple(
        Reviewer(team_slug=each.name) if each.type == "Team" else Reviewer(username=each.name)
        for each in sorted(held.reviewers, key=lambda each: (each.type, each.name.lower()))
    )
    return EnvironmentSpec(
        repository_ref=parent,
        name=name,
        wait_timer=held.wait_timer or None,
        # A list with only some of them would remove the others.
        reviewers=None if any(each.foreign for each in held.reviewers) else reviewers or None,
        prevent_self_review=held.prevent_self_review if reviewers else None,
        can_admins_bypass=None if held == remote.Protection() else held.can_admins_bypass,
        deployment_branch_policy=_branch_policy(held.refs, patterns),
    )


def _branch_policy(refs: str, patterns: list[remote.RefPattern]) -> DeploymentBranchPolicy | None:
    if refs == "any":
        return None
    if refs == "protected":
        return DeploymentBranchPolicy(protected_branches=True)
    branches, tags = (
        tuple(sorted(each.name for each in patterns if each.type == kind))
        for kind in ("branch", "tag")
    )
    return DeploymentBranchPolicy(branches=branches, tags=tags)


DISCOVERY = Discovery("environments", find)
