"""What GitHub holds, in the words of a spec. Pure.

An empty text or list, and a protection rule that is off, are left out and so stay unmanaged.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from controller.api import environment, ruleset
from controller.api.references import RepositoryRef
from controller.api.repository import Features, MergeOptions, RepositorySpec
from controller.github import state
from controller.kinds.shared import settings

_WITHOUT_ID = ("OrganizationAdmin", "DeployKey")


def repository_spec(held: state.Repository, alerts: bool | None, provider: str) -> RepositorySpec:
    visibility: Any = held.visibility or ("private" if held.private else "public")
    return RepositorySpec(
        provider_config_ref=provider,
        name=held.name,
        visibility=visibility,
        description=text(held.description),
        homepage=text(held.homepage),
        topics=tuple(sorted(set(held.topics or ()))) or None,
        features=Features(
            issues=held.has_issues,
            projects=held.has_projects,
            wiki=held.has_wiki,
            discussions=held.has_discussions,
        ),
        delete_branch_on_merge=held.delete_branch_on_merge,
        is_template=held.is_template,
        vulnerability_alerts=alerts,
        merge_options=_merge_options(held),
        default_branch=held.default_branch,
        # Anyone may fork a public repository.
        allow_forking=None if visibility == "public" else held.allow_forking,
        web_commit_signoff_required=held.web_commit_signoff_required,
        archived=held.archived or None,
    )


def _merge_options(held: state.Repository) -> MergeOptions | None:
    actual = settings.observed(held)
    values = {
        settings.GITHUB_NAMES[name]: value
        for name, value in settings.applicable(actual, actual).items()
        if name.startswith("mergeOptions.") and value is not None
    }
    return MergeOptions(**values) if values else None


def text(value: str | None) -> str | None:
    return (value or "").strip() or None


def ruleset_spec(
    held: state.Ruleset, parent: RepositoryRef, names: Mapping[tuple[str, int | None], str]
) -> ruleset.RulesetSpec:
    """`names` has the slug or login of each bypass actor that has one, by type and ID."""
    # Whatever GitHub says goes in as it is. Reading the manifest back checks it.
    given: dict[str, Any] = {"target": held.target, "enforcement": held.enforcement}
    if held.bypass_actors is not None:
        actors = (_actor(each, names) for each in held.bypass_actors)
        given["bypass_actors"] = tuple(sorted(actors, key=repr))
    rules = sorted(held.rules, key=lambda rule: rule.type)
    return ruleset.RulesetSpec(
        repository_ref=parent,
        name=held.name,
        conditions=None if held.target == "push" else _conditions(held),
        rules=tuple(ruleset.Rule(type=r.type, parameters=r.parameters or None) for r in rules),
        **given,
    )


def _actor(
    held: state.BypassActor, names: Mapping[tuple[str, int | None], str]
) -> ruleset.BypassActor:
    given: dict[str, Any] = {"actor_type": held.actor_type, "bypass_mode": held.bypass_mode}
    if name := names.get((held.actor_type, held.actor_id)):
        given["team_slug" if held.actor_type == "Team" else "username"] = name
    elif held.actor_type not in _WITHOUT_ID:
        given["actor_id"] = held.actor_id
    return ruleset.BypassActor(**given)


def _conditions(held: state.Ruleset) -> ruleset.Conditions:
    refs = (held.conditions or {}).get("ref_name") or {}
    include, exclude = (tuple(sorted(refs.get(side) or ())) for side in ("include", "exclude"))
    ref_name = ruleset.RefName(include=include, exclude=exclude)
    return ruleset.Conditions(ref_name=ref_name if include or exclude else None)


def environment_spec(
    name: str, parent: RepositoryRef, held: state.Protection, patterns: Iterable[state.RefPattern]
) -> environment.EnvironmentSpec:
    reviewers = tuple(
        environment.Reviewer(team_slug=each.name)
        if each.type == "Team"
        else environment.Reviewer(username=each.name)
        for each in sorted(held.reviewers, key=lambda each: (each.type, each.name.lower()))
    )
    return environment.EnvironmentSpec(
        repository_ref=parent,
        name=name,
        wait_timer=held.wait_timer or None,
        reviewers=reviewers or None,
        prevent_self_review=held.prevent_self_review if reviewers else None,
        can_admins_bypass=None if held == state.Protection() else held.can_admins_bypass,
        deployment_branch_policy=_branch_policy(held.refs, list(patterns)),
    )


def _branch_policy(
    refs: str, patterns: list[state.RefPattern]
) -> environment.DeploymentBranchPolicy | None:
    if refs == "any":
        return None
    if refs == "protected":
        return environment.DeploymentBranchPolicy(protected_branches=True)
    branches, tags = (
        tuple(sorted(each.name for each in patterns if each.type == kind))
        for kind in ("branch", "tag")
    )
    return environment.DeploymentBranchPolicy(branches=branches, tags=tags)
