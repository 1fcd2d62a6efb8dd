"""The workload with more in each repository, as an organisation that has a policy for all has it.

Each also has a branch protection, a hook, security settings, a custom property and three labels.
That makes twelve objects for each repository, and one for the property.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from benchmark import workload as plain
from benchmark.workload import Owner, Workload
from sandbox.kube import Json

BRANCH, APPROVALS = "main", 2
HOOK_URL, HOOK_EVENTS = "https://ci.example.invalid/hook", ["pull_request", "push"]
PROPERTY, TIERS = "tier", ["gold", "silver", "bronze"]
LABELS = {"security": "b60205", "needs review": "fbca04", "release": "0e8a16"}
_PROTECT = (
    "mutation($input: CreateBranchProtectionRuleInput!) "
    "{ createBranchProtectionRule(input: $input) { clientMutationId } }"
)


@dataclass(frozen=True)
class Governed(Workload):
    # Whether each repository also declares what its workflows' token may do.
    workflow_permissions: bool = False

    def manifests(self) -> Iterator[Json]:
        definition = {"name": PROPERTY, "valueType": "single_select", "allowedValues": TIERS}
        yield self._object(
            "CustomProperty", PROPERTY, providerConfigRef=self.provider, **definition
        )
        yield from super().manifests()

    def _settings(self, number: int) -> Json:
        parts = {
            "security": {"secretScanning": True, "secretScanningPushProtection": True},
            "customProperties": {PROPERTY: _tier(number)},
            "labels": [{"name": name, "color": color} for name, color in LABELS.items()],
        }
        if self.workflow_permissions:
            parts["actions"] = {"defaultWorkflowPermissions": "read"}
        return super()._settings(number) | parts

    def _inside(self, number: int, name: str) -> Iterator[Json]:
        yield from super()._inside(number, name)
        parent = {"repositoryRef": {"name": name}}
        yield self._object(
            "BranchProtection",
            name,
            **parent,
            pattern=BRANCH,
            requiredPullRequestReviews={"requiredApprovingReviewCount": APPROVALS},
            pushRestrictions={"actors": [{"teamSlug": self.granted(number)[0]}]},
        )
        yield self._object("Webhook", name, target=parent, url=HOOK_URL, events=HOOK_EVENTS)


def _tier(number: int) -> str:
    return TIERS[number % len(TIERS)]


def seed(workload: Governed, owner: Owner) -> None:
    """Make GitHub match the manifests. A workflow's token only reads to begin with."""
    plain.seed(workload, owner)
    org = f"/orgs/{owner.org.login}"
    definition = {"value_type": "single_select", "allowed_values": TIERS}
    owner("PUT", f"{org}/properties/schema/{PROPERTY}", definition)
    teams = {slug: owner("GET", f"{org}/teams/{slug}")["node_id"] for slug in workload.teams}
    for number, name in enumerate(workload.repositories):
        _furnish(owner, name, teams[workload.granted(number)[0]], _tier(number))


def _furnish(owner: Owner, name: str, pushing_team: str, tier: str) -> None:
    path, on = owner.repository(name), {"status": "enabled"}
    scanning = {"secret_scanning": on, "secret_scanning_push_protection": on}
    repository = owner("PATCH", path, {"security_and_analysis": scanning})
    value = {"property_name": PROPERTY, "value": tier}
    owner("PATCH", f"{path}/properties/values", {"properties": [value]})
    for label, color in LABELS.items():
        owner("POST", f"{path}/labels", {"name": label, "color": color})
    owner("POST", f"{path}/hooks", {"events": HOOK_EVENTS, "config": {"url": HOOK_URL}})
    rule = {
        "repositoryId": repository["node_id"],
        "pattern": BRANCH,
        "requiresApprovingReviews": True,
        "requiredApprovingReviewCount": APPROVALS,
        "restrictsPushes": True,
        "pushActorIds": [pushing_team],
    }
    answer = owner("POST", "/graphql", {"query": _PROTECT, "variables": {"input": rule}})
    if "errors" in answer:
        raise RuntimeError(f"{name} cannot be protected: {answer['errors']}")
