"""Which changes to an Actions policy are dangerous."""

from controller.kinds.shared.actions_policy.compare import STRICTEST_FIRST
from controller.lifecycle.risks import (
    Edit,
    Judge,
    along,
    changed_to,
    existing,
    exposes,
    maybe,
    set_to,
    weakens,
    when,
)

MORE_MAY_RUN = weakens("more actions may run")
STARTS = maybe(weakens("workflows may start to run, with the secrets that they can reach"))
STOPS = maybe(weakens("checks and scans that run in Actions stop"))


def _list_widens(edit: Edit) -> bool:
    """Whether an allow list that is in use grows. A change of mode is judged by itself."""
    if "actions.allowedActions" in edit.beside:
        return False
    if isinstance(edit.new, bool):
        return edit.new
    # A pattern that begins with `!` blocks what it matches.
    allows = any(not each.startswith("!") for each in edit.come)
    return allows or any(each.startswith("!") for each in edit.gone)


def _shared_further(edit: Edit) -> bool:
    return bool(edit.new != "none" and edit.old != "organization")


JUDGES: dict[str, Judge] = {
    "actions.allowedActions": along(STRICTEST_FIRST["allowed_actions"], MORE_MAY_RUN),
    "actions.selectedActions.*": existing(when(_list_widens, MORE_MAY_RUN)),
    "actions.shaPinningRequired": changed_to(False, weakens("actions may be used by a moving tag")),
    "actions.defaultWorkflowPermissions": set_to("write", weakens("workflows can push by default")),
    "actions.canApprovePullRequestReviews": set_to(
        True, weakens("a workflow's approval can stand in for a reviewer's")
    ),
}
OF_A_REPOSITORY: dict[str, Judge] = {
    **JUDGES,
    "actions.enabled": existing(lambda edit: (STARTS if edit.new else STOPS,)),
    "actions.accessLevel": when(
        _shared_further, exposes("other repositories' workflows can read its actions")
    ),
}
