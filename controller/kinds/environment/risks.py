"""Which changes weaken an environment's protection."""

from collections.abc import Iterator

from controller.lifecycle.change import Risk
from controller.lifecycle.risks import Edit, Risks, changed_to, existing, maybe, weakens, when

_POLICY = "deploymentBranchPolicy"


def _reviewers(edit: Edit) -> Iterator[Risk]:
    if not edit.new:
        yield weakens("deployments need no approval")
    elif edit.gone:
        yield weakens("a reviewer is dropped")
    elif edit.old:
        yield maybe(weakens("any one reviewer can approve, and there are more"))


def _policy(edit: Edit) -> Iterator[Risk]:
    if edit.new == "any":
        yield weakens("any ref can deploy")
    elif edit.old != "any":
        yield maybe(weakens("other refs can deploy"))


def _pattern(edit: Edit) -> Iterator[Risk]:
    """Each pattern is a field of its own, which is true while the pattern is there."""
    earlier = edit.beside[_POLICY].old if _POLICY in edit.beside else "patterns"
    if edit.new and earlier != "any":
        risk = weakens("more refs can deploy")
        yield risk if earlier == "patterns" else maybe(risk)


RISKS = Risks(
    {
        "reviewers": existing(_reviewers),
        "waitTimer": existing(when(lambda it: it.new < it.old, weakens("deployments wait less"))),
        "preventSelfReview": changed_to(False, weakens("people can approve their own deployment")),
        "canAdminsBypass": changed_to(True, weakens("admins can skip the protection")),
        _POLICY: existing(_policy),
        f"{_POLICY}.*": existing(_pattern),
    }
)
