"""Which changes to a repository are dangerous."""

from collections.abc import Iterable

from controller.kinds.repository.parts.registry import PARTS
from controller.lifecycle.change import Risk
from controller.lifecycle.risks import (
    Edit,
    Risks,
    along,
    changed_to,
    exposes,
    harmless,
    maybe,
    removes,
    weakens,
    when,
)

_wider = along(("private", "internal", "public"), exposes("the whole enterprise can read it"))


def _visibility(edit: Edit) -> Iterable[Risk]:
    return (exposes("anyone can read it"),) if edit.new == "public" else _wider(edit)


RISKS = Risks(
    {
        "visibility": _visibility,
        "archived": changed_to(True, removes("it becomes read-only")),
        "allowForking": changed_to(True, exposes("readers can keep copies as forks")),
        "vulnerabilityAlerts": changed_to(False, weakens("vulnerabilities go unreported")),
        "webCommitSignoffRequired": changed_to(False, weakens("commits need no sign-off")),
        "defaultBranch": when(
            lambda edit: not edit.creating,
            maybe(weakens("rules for the default branch leave the old one")),
        ),
        **harmless("name", "description", "homepage", "topics", "isTemplate", "template"),
        **harmless("autoInit", "deleteBranchOnMerge", "features.*", "mergeOptions.*"),
        **{name: judge for part in PARTS for name, judge in part.judges.items()},
    },
    undoable_policies=("Archive",),
)
