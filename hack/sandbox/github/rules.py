"""What a ruleset may hold, and how it reads back.

A rule keeps the parameters it was sent. The rest take their defaults on every read, so a PUT that
leaves one out resets it, and a default that GitHub introduces shows on rulesets nobody edited.
"""

from typing import Annotated, Literal, NotRequired, TypedDict

import msgspec

from sandbox.github import conditions, roles
from sandbox.github.credentials import Credential
from sandbox.github.errors import invalid_ruleset, no_possible_input
from sandbox.github.model import Enterprise, Json, Org, Repo, Ruleset

Source = Enterprise | Org | Repo
Target = Literal["branch", "tag", "push", "repository"]
Enforcement = Literal["disabled", "active", "evaluate"]


class Rule(TypedDict):
    type: str
    parameters: NotRequired[Json]


class BypassActor(TypedDict):
    actor_type: Literal[
        "Integration", "OrganizationAdmin", "RepositoryRole", "Team", "DeployKey", "User"
    ]
    actor_id: NotRequired[int | None]
    bypass_mode: NotRequired[Literal["always", "pull_request", "exempt"]]


class _StatusCheck(TypedDict):
    context: str
    integration_id: NotRequired[int]


class _Workflow(TypedDict):
    path: str
    repository_id: int


_PATTERN = {"operator": Literal["starts_with", "ends_with", "contains", "regex"], "pattern": str}
_PATTERN_RULES = (
    "commit_message_pattern",
    "commit_author_email_pattern",
    "committer_email_pattern",
    "branch_name_pattern",
    "tag_name_pattern",
)
_BARE_RULES = (
    "creation",
    "deletion",
    "non_fast_forward",
    "required_linear_history",
    "required_signatures",
    "license_compliance_scanning",
)
PUSH_RULES: dict[str, Json] = {
    "file_path_restriction": {"restricted_file_paths": list[str]},
    "file_extension_restriction": {"restricted_file_extensions": list[str]},
    "max_file_path_length": {"max_file_path_length": int},
    "max_file_size": {"max_file_size": int},
}
REQUIRED_PARAMETERS: dict[str, Json] = {
    **{name: {} for name in (*_BARE_RULES, "copilot_code_review", "code_coverage")},
    **dict.fromkeys(_PATTERN_RULES, _PATTERN),
    **PUSH_RULES,
    "update": {"update_allows_fetch_and_merge": bool},
    "required_deployments": {"required_deployment_environments": list[str]},
    "pull_request": {
        "dismiss_stale_reviews_on_push": bool,
        "require_code_owner_review": bool,
        "require_last_push_approval": bool,
        "required_approving_review_count": Annotated[int, msgspec.Meta(ge=0, le=10)],
        "required_review_thread_resolution": bool,
    },
    "required_status_checks": {
        "required_status_checks": list[_StatusCheck],
        "strict_required_status_checks_policy": bool,
    },
    "merge_queue": {
        "check_response_timeout_minutes": int,
        "grouping_strategy": Literal["ALLGREEN", "HEADGREEN"],
        "max_entries_to_build": int,
        "max_entries_to_merge": int,
        "merge_method": Literal["MERGE", "SQUASH", "REBASE"],
        "min_entries_to_merge": int,
        "min_entries_to_merge_wait_minutes": int,
    },
    "workflows": {"workflows": list[Json]},
    "code_scanning": {"code_scanning_tools": list[Json]},
    "code_quality": {"severity": Literal["errors", "warnings", "notes", "all"]},
}
POLICY_RULES: dict[str, Json] = {
    **{f"repository_{verb}": {} for verb in ("create", "delete", "transfer")},
    "repository_name": {"pattern": str},
    "repository_visibility": dict.fromkeys(("public", "internal", "private"), bool),
}
"""The rules of the target `repository`. GitHub's descriptions have none of them."""
_NOT_FOR_ORGANISATIONS = (
    "merge_queue",
    "code_coverage",
    "code_quality",
    "license_compliance_scanning",
)
DEFAULT_PARAMETERS: dict[str, Json] = {
    **{name: {"negate": False} for name in (*_PATTERN_RULES, "repository_name")},
    "pull_request": {
        "dismiss_stale_reviews_on_push": False,
        "require_code_owner_review": False,
        "require_last_push_approval": False,
        "required_approving_review_count": 0,
        "required_review_thread_resolution": False,
        "allowed_merge_methods": ["merge", "squash", "rebase"],
        "required_reviewers": [],
        "dismissal_restriction": {"enabled": False, "allowed_actors": []},
        "require_extra_approval_for_unattributed_changes": True,
    },
    "required_status_checks": {"do_not_enforce_on_create": False},
    "workflows": {"do_not_enforce_on_create": False},
    "copilot_code_review": {"review_on_push": False, "review_draft_pull_requests": False},
}
_MAY_OMIT_PARAMETERS = ("update", "pull_request")
REPOSITORY_ROLES = {2: "maintain", 4: "write", 5: "admin"}


def checked_rules(org: Org, target: str, rules: list[Json]) -> list[Json]:
    types = [rule["type"] for rule in rules]
    for index, rule in enumerate(rules):
        kind = rule["type"]
        if not _well_formed(org, rule):
            raise no_possible_input(f"/rules/{index}")
        if not _suits(kind, target):
            raise invalid_ruleset(f"Invalid rule '{kind}': not supported for the target {target}")
        if types.count(kind) > 1:
            raise invalid_ruleset(f"Invalid rule '{kind}': only one rule of this type is allowed")
    return sorted(rules, key=lambda rule: rule["type"])  # the order sent is not kept


def _suits(kind: str, target: str) -> bool:
    if kind in POLICY_RULES:
        return target == "repository"
    if kind in PUSH_RULES:
        return target == "push"
    return target in conditions.REF_TARGETS or kind not in REQUIRED_PARAMETERS


def check_for_organisation(org: Org, rules: list[Json]) -> None:
    """Refuse what an organisation's ruleset cannot hold, among rules that are well formed."""
    for index, rule in enumerate(rules):
        if rule["type"] in _NOT_FOR_ORGANISATIONS:
            raise no_possible_input(f"/rules/{index}")
        if rule["type"] != "workflows":
            continue
        try:
            workflows = msgspec.convert(rule["parameters"]["workflows"], list[_Workflow])
        except msgspec.ValidationError:
            raise no_possible_input(f"/rules/{index}") from None
        if any(workflow["repository_id"] not in org.repos for workflow in workflows):
            raise invalid_ruleset("Invalid rule 'workflows': the repository was not found")


def _well_formed(org: Org, rule: Json) -> bool:
    required = REQUIRED_PARAMETERS.get(rule["type"], POLICY_RULES.get(rule["type"]))
    if required is None:
        return rule["type"] in org.settings.ruleset_defaults
    if "parameters" not in rule and rule["type"] in _MAY_OMIT_PARAMETERS:
        return True
    try:
        for name, kind in required.items():
            msgspec.convert(rule.get("parameters", {}).get(name), kind)
    except msgspec.ValidationError:
        return False
    return True


def checked_actors(org: Org, target: str, actors: list[Json]) -> list[Json]:
    checked = []
    for actor in actors:
        kind, actor_id = actor["actor_type"], actor.get("actor_id")
        if kind in ("OrganizationAdmin", "DeployKey"):
            actor_id = None
        elif actor_id is None or not _belongs(org, actor):
            message = f"Actor {kind} must be part of the ruleset source or owner organization"
            raise invalid_ruleset(message)
        mode = actor.get("bypass_mode", "always")
        if mode == "pull_request" and (kind == "DeployKey" or target != "branch"):
            message = f"Bypass mode pull_request is not supported for {kind} on the target {target}"
            raise invalid_ruleset(message)
        checked.append({"actor_id": actor_id, "actor_type": kind, "bypass_mode": mode})
    return sorted(checked, key=lambda actor: (actor["actor_type"], actor["actor_id"] or 0))


def read_rules(org: Org, ruleset: Ruleset) -> list[Json]:
    return [_read_rule(org, rule["type"], rule.get("parameters", {})) for rule in ruleset.rules]


def _read_rule(org: Org, kind: str, sent: Json) -> Json:
    if kind in _BARE_RULES or kind == "update":  # its parameter reads back only on forks
        sent = {}
    later = org.settings.ruleset_defaults.get(kind, {})
    parameters = DEFAULT_PARAMETERS.get(kind, {}) | later | sent
    return {"type": kind, "parameters": parameters} if parameters else {"type": kind}


def _belongs(org: Org, actor: Json) -> bool:
    """A team must be the organisation's, and an App must be installed there."""
    if actor["actor_type"] == "Integration":
        return actor["actor_id"] in org.installations
    return actor["actor_type"] != "Team" or actor["actor_id"] in org.teams


def read_actors(org: Org, ruleset: Ruleset) -> list[Json]:
    """A deleted team leaves the list, and so does an App that was uninstalled."""
    return [actor for actor in ruleset.bypass_actors if _belongs(org, actor)]


def visible(holder: Org | Repo, parents: bool) -> list[tuple[Source, Ruleset]]:
    """Rulesets with their sources, the inherited ones first.

    An organisation inherits all of its enterprise's, and a repository those that apply to it.
    """
    own: list[tuple[Source, Ruleset]] = [(holder, r) for r in holder.rulesets.values()]
    if parents and isinstance(holder, Repo):
        return [pair for pair in visible(holder.org, True) if _applies(pair[1], holder)] + own
    if parents and isinstance(holder, Org) and (enterprise := holder.enterprise):
        return [*((enterprise, r) for r in enterprise.rulesets.values()), *own]
    return own


def _applies(ruleset: Ruleset, repo: Repo) -> bool:
    """Push rulesets pass public repositories by."""
    eligible = repo.private or ruleset.target != "push"
    return eligible and conditions.selects(ruleset.conditions or {}, repo)


def name_protected(credential: Credential, repo: Repo) -> bool:
    """Whether an active ruleset keeps this caller from renaming the repository."""
    return any(
        ruleset.enforcement == "active"
        and (ruleset.conditions or {}).get("repository_name", {}).get("protected")
        and not any(
            _stands_for(actor, credential, repo) for actor in read_actors(repo.org, ruleset)
        )
        for _, ruleset in visible(repo, True)
    )


def _stands_for(actor: Json, credential: Credential, repo: Repo) -> bool:
    """Whether a bypass actor covers a caller who administers the repository."""
    number, user = actor["actor_id"], credential.user
    if actor["bypass_mode"] == "pull_request":
        return False
    match actor["actor_type"]:
        case "Integration":
            return bool(number == credential.app_id)
        case "OrganizationAdmin":
            return repo.org.is_owner(user)
        case "RepositoryRole":
            return credential.kind != "app" and number in REPOSITORY_ROLES
        case "Team":
            return user in roles.team_members(repo.org.teams[number])
    return bool(number == user.id)
