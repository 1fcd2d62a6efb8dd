"""Environments, their protection rules and their branch policies."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, TypedDict
from urllib.parse import quote

from msgspec import Meta

from sandbox.github import render, roles
from sandbox.github.call import Answer, Call, found, no_content, number
from sandbox.github.errors import ApiError, invalid, not_found
from sandbox.github.model import Environment, Json, Org, Repo, Team, User
from sandbox.github.router import ENVIRONMENT, REPO, route

LONGEST_NAME = 255
POLICIES = ENVIRONMENT + "/deployment-branch-policies"
NEEDS_ENTERPRISE = ("wait_timer", "reviewers", "prevent_self_review")


class Reviewer(TypedDict):
    type: Literal["User", "Team"]
    id: int


class BranchPolicy(TypedDict):
    protected_branches: bool
    custom_branch_policies: bool


# Each writable field's type, and what it is when unset.
FIELDS: dict[str, tuple[Any, Any]] = {
    "wait_timer": (Annotated[int, Meta(ge=0, le=43_200)], 0),
    "prevent_self_review": (bool, False),
    "can_admins_bypass": (bool, True),
    "reviewers": (Annotated[list[Reviewer], Meta(max_length=6)] | None, None),
    "deployment_branch_policy": (BranchPolicy | None, None),
}


def _repo(call: Call) -> Repo:
    if call.repo.private and call.org.settings.plan == "free":
        raise not_found()
    return call.repo


def named_environment(call: Call) -> Environment:
    return found(_repo(call).environments.get(call.params["environment_name"].lower()))


def reviewers(org: Org, environment: Environment) -> list[User | Team]:
    """A deleted team leaves the list."""
    listed = (r if isinstance(r, User) else _team(org, r) for r in environment.reviewers)
    return [reviewer for reviewer in listed if reviewer]


def _team(org: Org, team_id: int) -> Team | None:
    slugs = {number: slug for slug, number in org.settings.enterprise_teams.items()}
    if slug := slugs.get(team_id):
        made = org.created
        return Team(team_id, org, slug, slug, made, made, privacy="closed", of_the_enterprise=True)
    return org.teams.get(team_id)


def _protection_rules(call: Call, environment: Environment) -> Iterator[Json]:
    def rule(offset: int, kind: str, **fields: Any) -> Json:
        rule_id = environment.id * 10 + offset
        return {"id": rule_id, "node_id": render.node_id("GA", rule_id), "type": kind, **fields}

    if environment.wait_timer:
        yield rule(1, "wait_timer", wait_timer=environment.wait_timer)
    if listed := [
        {"type": "User", "reviewer": render.account(call.base, reviewer)}
        if isinstance(reviewer, User)
        else {"type": "Team", "reviewer": render.team_summary(call.base, reviewer)}
        for reviewer in reviewers(call.org, environment)
    ]:
        prevent = environment.prevent_self_review
        yield rule(2, "required_reviewers", prevent_self_review=prevent, reviewers=listed)
    if environment.deployment_branch_policy:
        yield rule(3, "branch_policy")


def _url(call: Call, environment: Environment) -> str:
    return f"{call.base}/repos/{call.repo.full_name}/environments/{quote(environment.name, '')}"


def _show(call: Call, environment: Environment) -> Json:
    return {
        "id": environment.id,
        "node_id": render.node_id("EN", call.repo.id, environment.id),
        "name": environment.name,
        "url": _url(call, environment),
        "html_url": f"{render.WEB}/{call.repo.full_name}/deployments",
        "created_at": render.timestamp(environment.created),
        "updated_at": render.timestamp(environment.updated),
        "can_admins_bypass": environment.can_admins_bypass,
        "protection_rules": list(_protection_rules(call, environment)),
        "deployment_branch_policy": environment.deployment_branch_policy,
    }


@route("GET", REPO + "/environments", "actions")
def list_environments(call: Call) -> Answer:
    environments = list(_repo(call).environments.values())
    return call.page(environments, lambda each: _show(call, each), "environments")


@route("GET", ENVIRONMENT, "actions")
def get_environment(call: Call) -> Answer:
    return Answer(200, _show(call, named_environment(call)))


def _requested(call: Call) -> Json:
    keep = call.settings.omitted_environment_fields == "keep"
    wanted = {
        name: call.value(name, kind, unset)
        for name, (kind, unset) in FIELDS.items()
        if not call.ignores(name) and (name in call.body or not keep)
    }
    policy = wanted.get("deployment_branch_policy")
    if policy and policy["protected_branches"] == policy["custom_branch_policies"]:
        message = '"custom_branch_policies" and "protected_branches" cannot have the same value'
        raise invalid("Environment", "deployment_branch_policy", message)
    if "reviewers" in wanted:
        wanted["reviewers"] = list(dict.fromkeys(_with_access(call, wanted["reviewers"] or [])))
    return wanted


def _with_access(call: Call, sent: list[Reviewer]) -> Iterator[User | int]:
    """Reviewers who cannot read the repository are dropped without a word."""
    for reviewer in sent:
        user, team = call.world.users_by_id.get(reviewer["id"]), call.org.teams.get(reviewer["id"])
        if reviewer["type"] == "User" and user and roles.of_user(call.repo, user):
            yield user
        elif reviewer["type"] == "Team" and team and roles.of_team(call.repo, team):
            yield team.id
        elif reviewer["type"] == "Team" and not team and _team(call.org, reviewer["id"]):
            yield reviewer["id"]


@route("PUT", ENVIRONMENT, "administration")
def put_environment(call: Call) -> Answer:
    repo, name = _repo(call), call.params["environment_name"]
    if len(name) > LONGEST_NAME:
        raise invalid("Environment", "name", "Name is too long (maximum is 255 characters)")
    wanted = _requested(call)
    if (environment := repo.environments.get(name.lower())) is None:
        environment = Environment(call.world.next_id(), name, call.now, call.now)
        repo.environments[name.lower()] = environment
    if (
        repo.private
        and call.org.settings.plan != "enterprise"
        and any(map(call.sent, NEEDS_ENTERPRISE))
    ):
        # By now the environment exists, unprotected.
        raise ApiError(
            422,
            "Failed to create the environment protection rule. Please ensure the billing plan "
            "supports the required reviewers protection rule.",
        )
    for field, value in wanted.items():
        setattr(environment, field, value)
    environment.updated = call.now
    environment.prevent_self_review &= bool(environment.reviewers)
    if not _has_custom_policies(environment):
        environment.branch_policies.clear()
    return Answer(200, _show(call, environment))


@route("DELETE", ENVIRONMENT, "administration")
def delete_environment(call: Call) -> Answer:
    del call.repo.environments[named_environment(call).name.lower()]
    return no_content()


@route("GET", ENVIRONMENT + "/deployment_protection_rules", "actions")
def list_custom_rules(call: Call) -> Answer:
    named_environment(call)
    return Answer(200, {"total_count": 0, "custom_deployment_protection_rules": []})


def _has_custom_policies(environment: Environment) -> bool:
    return bool((environment.deployment_branch_policy or {}).get("custom_branch_policies"))


def _policies(call: Call) -> dict[int, Json]:
    environment = named_environment(call)
    if not _has_custom_policies(environment):
        raise not_found()
    return environment.branch_policies


def _named_policy(call: Call) -> Json:
    return found(_policies(call).get(number(call.params["branch_policy_id"])))


def _show_policy(policy: Json) -> Json:
    return policy | {"node_id": render.node_id("GBP", policy["id"])}


@route("GET", POLICIES, "actions")
def list_policies(call: Call) -> Answer:
    return call.page(list(_policies(call).values()), _show_policy, "branch_policies")


@route("POST", POLICIES, "administration")
def create_policy(call: Call) -> Answer:
    policies = _policies(call)
    name, kind = call.value("name", str), call.value("type", Literal["branch", "tag"], "branch")
    for policy in policies.values():
        if (policy["name"], policy["type"]) == (name, kind):
            url = f"{_url(call, named_environment(call))}/deployment-branch-policies/{policy['id']}"
            return Answer(303, None, {"location": url})
    policy_id = call.world.next_id()
    policies[policy_id] = {"id": policy_id, "name": name, "type": kind}
    return Answer(200, _show_policy(policies[policy_id]))


@route("GET", POLICIES + "/{branch_policy_id}", "actions")
def get_policy(call: Call) -> Answer:
    return Answer(200, _show_policy(_named_policy(call)))


@route("PUT", POLICIES + "/{branch_policy_id}", "administration")
def rename_policy(call: Call) -> Answer:
    policy = _named_policy(call)
    policy["name"] = call.value("name", str, stored=policy["name"])
    return Answer(200, _show_policy(policy))


@route("DELETE", POLICIES + "/{branch_policy_id}", "administration")
def delete_policy(call: Call) -> Answer:
    del _policies(call)[_named_policy(call)["id"]]
    return no_content()
