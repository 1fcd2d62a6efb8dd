"""What the reference operator 0.7.1 leaves behind: its CRDs, and objects as it stored them."""

import copy

from sandbox.manager import GROUP, crds

ROLES = ["member", "admin"]
PERMISSIONS = ["pull", "triage", "push", "maintain", "admin"]
VALUE = "targetScope repository environment sourceSecretUid sourceSecretResourceVersion"

# Each kind's own status fields. A list is an enum.
STATUS = {
    "GitHubProviderConfig": ("", {}),
    "GitHubRepository": (
        "repositoryId url description homepage topics deleteBranchOnMerge isTemplate archived "
        "vulnerabilityAlerts features mergeOptions",
        {"visibility": ["public", "private", "internal"]},
    ),
    "GitHubRepositoryRuleset": (
        "rulesetID repository rulesetName url",
        {"target": ["branch", "tag", "push"], "enforcement": ["disabled", "active", "evaluate"]},
    ),
    "GitHubRepositoryTeamAccess": ("repository teamSlug", {"permission": PERMISSIONS}),
    "GitHubRepositoryCollaborator": (
        "repository username invitationPending invitationId",
        {"permission": PERMISSIONS},
    ),
    "GitHubOrganizationMember": ("username state invitationPending", {"role": ROLES}),
    "GitHubTeam": ("teamId name slug description", {"privacy": ["closed", "secret"]}),
    "GitHubTeamMembership": (
        "team teamSlug username state invitationPending",
        {"role": ["member", "maintainer"]},
    ),
    "GitHubEnvironment": ("environmentId repository environment", {}),
    "GitHubActionsSecret": (f"secretName remoteUpdatedAt {VALUE}", {}),
    "GitHubActionsVariable": (f"variableName remoteUpdatedAt {VALUE}", {}),
}
PARENT_FINALIZERS = {
    "GitHubProviderConfig": "provider-config-finalizer",
    "GitHubRepository": "repository-finalizer",
    "GitHubTeam": "team-finalizer",
    "GitHubEnvironment": "environment-finalizer",
}


def knows(case):
    return case.kind in STATUS


def status_fields(kind):
    plain, enums = STATUS[kind]
    common = () if kind == "GitHubProviderConfig" else ("providerConfigRef", "organization")
    return {"observedGeneration", "conditions", *common, *plain.split(), *enums}


def old_crds():
    return [_aged(copy.deepcopy(crd)) for crd in crds() if crd["spec"]["names"]["kind"] in STATUS]


def _aged(crd):
    kind = crd["spec"]["names"]["kind"]
    del crd["spec"]["names"]["categories"]
    schema = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]
    spec, status = schema["spec"]["properties"], schema["status"]
    added = ("access", "caBundleRef") if kind == "GitHubProviderConfig" else ("suspended",)
    for name in (*added, "recreatePolicy", "maintainers", "members", "teams", "collaborators"):
        spec.pop(name, None)
    del status["default"]
    status["properties"] = fields = {
        name: status["properties"][name] for name in status_fields(kind)
    }
    for name, values in STATUS[kind][1].items():
        fields[name]["enum"] = values
    for group in ("features", "mergeOptions") if kind == "GitHubRepository" else ():
        children = fields[group]["properties"] = copy.deepcopy(spec[group]["properties"])
        fields[group]["required"] = [n for n, each in children.items() if each["type"] == "boolean"]
    return crd


def store(estate):
    """Puts each thing in GitHub and each object in the cluster. No operator may be running.

    GitHub holds another value for each secret than status claims, as it can after a failed upload.
    """
    world, github = estate.world, estate.world.github
    world.apply(*estate.sources)
    _stored(world, world.provider, PARENT_FINALIZERS, "CredentialsAvailable", {})
    for parent in estate.parents:
        status = _make_parent(github, parent["kind"])
        available = f"{parent['kind'].removeprefix('GitHub')}Available"
        world.apply(parent)
        _stored(world, parent, PARENT_FINALIZERS, available, status)
    for case in estate:
        case.put(case.declared if case.readable else case.other)
        case.apply()
        _stored(world, case.manifest, {case.kind: case.finalizer}, case.available, case.status())
    return estate


def _make_parent(github, kind):
    if kind == "GitHubRepository":
        made = github.rest("POST", f"/orgs/{github.login}/repos", {"name": "parent"})
        return {"repositoryId": made["id"], "url": made["html_url"], "visibility": "public"}
    if kind == "GitHubTeam":
        body = {"name": "crew", "privacy": "closed"}
        made = github.rest("POST", f"/orgs/{github.login}/teams", body)
        return {"teamId": made["id"], "slug": "crew", **body}
    made = github.rest("PUT", f"/repos/{github.login}/parent/environments/production", {})
    return {"environmentId": made["id"], "repository": "parent", "environment": "production"}


def _stored(world, manifest, finalizers, reason, status):
    kind = manifest["kind"]
    ready = {
        "type": "Ready",
        "status": "True",
        "reason": reason,
        "message": "Reconciled",
        "lastTransitionTime": "2026-01-01T00:00:00Z",
        "observedGeneration": 1,
    }
    status = {**status, "observedGeneration": 1, "conditions": [ready]}
    if kind != "GitHubProviderConfig":
        status |= {"providerConfigRef": world.new.provider_name, "organization": world.github.login}
    assert status.keys() <= status_fields(kind)
    world.kube.patch(manifest, {"metadata": {"finalizers": [f"{GROUP}/{finalizers[kind]}"]}})
    world.kube.patch(manifest, {"status": status}, "status")
