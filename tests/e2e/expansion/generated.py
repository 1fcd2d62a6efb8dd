"""The verbs of the tests of lists and policies."""

from sandbox.kube import reference
from sandbox.manager import API_VERSION
from tests.support.waiting import eventually

RULESET = {
    "name": "Protect main",
    "enforcement": "active",
    "conditions": {"refName": {"include": ["~DEFAULT_BRANCH"]}},
    "rules": [{"type": "deletion"}],
}


def policy(world, stem="baseline", **spec):
    """Policies have no namespace, so each world's have its name in theirs."""
    head = reference(API_VERSION, "GitHubRepositoryPolicy", f"{world.namespace}-{stem}")
    return {**head, "spec": {"providerConfigRef": world.new.provider_name, **spec}}


def ruleset_entry(*, enforced=False, **spec):
    kind = "GitHubRepositoryRuleset"
    return {"kind": kind, "name": "main", "enforced": enforced, "spec": RULESET | spec}


def generated(world, kind, namespace=None):
    found = world.kube.items(
        API_VERSION,
        kind,
        namespace or world.namespace,
        labelSelector="github.k8sready.com/generated-by",
    )
    return [{"apiVersion": API_VERSION, "kind": kind, **each} for each in found]


def only(world, kind, namespace=None):
    """Wait until there is exactly one generated object of the kind."""
    return eventually(lambda: len(found := generated(world, kind, namespace)) == 1 and found[0])


def counted(world, obj, count, ready=None):
    """Wait until the status of an object with lists counts these."""
    wanted = count, count if ready is None else ready

    def holds(stored):
        entries = stored["status"].get("entries", {})
        return (entries.get("count", 0), entries.get("ready", 0)) == wanted

    return world.wait(obj, holds, f"counting {wanted}")["status"].get("entries")


def reached(world, obj, matched):
    """Wait until a policy is Ready in this many repositories."""

    def holds(stored):
        status = stored["status"]
        return status.get("matched") == matched and status["phase"] == "Ready"

    return world.wait(obj, holds, f"Ready in {matched}")["status"]
