"""The `KindsRunning` condition: which optional kinds are stopped, and the command that mends it.

It is a condition and no status field, because the CRD of GitHubOperatorStatus is then likely to be
old too, and would drop a field that it does not know.
"""

import shlex
from collections.abc import Mapping

from controller.api.rbac import RECONCILE
from controller.health.checks import naming
from controller.kube.objects import Resource
from controller.lifecycle.reconcile.reconciliation import UPDATE_CRDS
from controller.runtime.optional import Refusal

# With more, the command might not fit in a condition's message. The next report has the rest.
MAX_GRANTED = 3
UNKNOWN_USER = "system:serviceaccount:NAMESPACE:NAME"


def kinds_running(stopped: Mapping[Resource, Refusal]) -> tuple[bool, str, str]:
    """The condition's truth, reason and message. CRDs come first: kubectl needs them for a role."""
    if missing := [each.kind for each, refusal in stopped.items() if not refusal.installed]:
        return False, "CRDMissing", f"{naming('there is no CRD for', missing)}; run: {UPDATE_CRDS}"
    if stopped:
        fault = naming("the operator may not list and watch", (each.kind for each in stopped))
        remedy = f"apply this version's roles, or run: {_grant(stopped)}"
        return False, "RBACMissing", f"{fault}; {remedy}"
    return True, "AllRunning", "every kind has its CRD and can be listed"


def _grant(stopped: Mapping[Resource, Refusal]) -> str:
    """A command that gives the operator these kinds, however its other roles are managed."""
    plurals = sorted(each.plural for each in stopped)[:MAX_GRANTED]
    role = f"github-platform-operator-{plurals[0]}"
    resources = ",".join(f"{plural},{plural}/status" for plural in plurals)
    user = max(each.username for each in stopped.values()) or UNKNOWN_USER
    return (
        f"kubectl create clusterrole {role} --verb={','.join(RECONCILE)} --resource={resources} && "
        f"kubectl create clusterrolebinding {role} --clusterrole={role} --user={shlex.quote(user)}"
    )
