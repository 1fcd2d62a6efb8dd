"""Which changes weaken a branch's protection."""

from collections.abc import Iterable, Iterator

from controller.kinds.branch_protection.settings import (
    APPROVALS,
    BYPASSERS,
    CHECKS,
    DEPLOYMENTS,
    DISMISSERS,
    ENVIRONMENTS,
    FORCE_PUSHERS,
    FORCE_PUSHES,
    PUSHERS,
    PUSHES,
    RESTRICT_DISMISSALS,
    REVIEWS,
    STATUS_CHECKS,
    Settings,
    shown,
    switch_of,
)
from controller.kinds.shared.rulesets.patterns import covers
from controller.lifecycle.change import Risk
from controller.lifecycle.risks import Edit, Judge, Risks, maybe, set_to, weakens, when

# No field of the spec: the pattern of a stricter rule that a branch loses to this one.
DISPLACES = "displaces"

# What follows when each is switched off.
_REQUIREMENTS = {
    "enforceAdmins": "administrators can skip the rule",
    "requiredSignatures": "commits need no signature",
    "requiredLinearHistory": "merge commits are allowed",
    "requiredConversationResolution": "review threads can stay open",
    "lockBranch": "the branch can be pushed to",
    switch_of(REVIEWS): "changes need no pull request",
    f"{REVIEWS}.dismissStaleReviews": "approvals outlast a push",
    f"{REVIEWS}.requireCodeOwnerReviews": "code owners need not approve",
    f"{REVIEWS}.requireLastPushApproval": "the last push needs no approval",
    RESTRICT_DISMISSALS: "whoever can write can dismiss a review",
    switch_of(STATUS_CHECKS): "no check has to pass",
    f"{STATUS_CHECKS}.strict": "an outdated branch can be merged",
    switch_of(PUSHES): "whoever can write can push",
    f"{PUSHES}.blockCreations": "whoever can write can create a matching branch",
    switch_of(DEPLOYMENTS): "no deployment has to succeed",
}
# When each is switched on.
_ALLOWANCES = {
    FORCE_PUSHES: "history can be rewritten",
    "allowDeletions": "the branch can be deleted",
    "allowForkSyncing": "the locked branch can be synced",
}
# When each gains an actor.
_LISTS = {
    BYPASSERS: "more can push without a pull request",
    DISMISSERS: "more can dismiss a review",
    PUSHERS: "more can push",
    FORCE_PUSHERS: "more can rewrite history",
}


def _pattern(edit: Edit) -> Iterator[Risk]:
    if not covers(edit.new, edit.old):
        yield weakens("branches that only the old pattern matches lose the rule")


def _checks(edit: Edit) -> Iterator[Risk]:
    contexts = {each["context"] for each in edit.new}
    if any(each["context"] not in contexts for each in edit.gone):
        yield weakens("a check is dropped")
    elif any("appSlug" in each for each in edit.gone):
        yield maybe(weakens("another App can report a check"))


def _if_it_counted(judge: Judge) -> Judge:
    """A setting has no old value in a new rule or section, and so no protection to lose."""
    return lambda edit: () if edit.old is None else judge(edit)


_JUDGES: dict[str, Judge] = {
    "pattern": _pattern,
    APPROVALS: when(lambda edit: edit.new < edit.old, weakens("fewer approvals are needed")),
    CHECKS: _checks,
    ENVIRONMENTS: when(lambda edit: edit.gone, weakens("a deployment is dropped")),
    **{name: set_to(False, weakens(why)) for name, why in _REQUIREMENTS.items()},
    **{name: set_to(True, weakens(why)) for name, why in _ALLOWANCES.items()},
    **{name: when(lambda edit: edit.come, weakens(why)) for name, why in _LISTS.items()},
}

RISKS = Risks(
    {
        DISPLACES: lambda _: (weakens("a stricter rule stops applying to the branch"),),
        **{name: _if_it_counted(judge) for name, judge in _JUDGES.items()},
    }
)


def is_weaker(new: Settings, old: Settings) -> bool:
    """Whether a branch would lose anything by going from one rule to the other."""

    def risks(name: str) -> Iterable[Risk]:
        edit = Edit(name, shown(name, old[name]), shown(name, new[name]), False, {}, None)
        return _JUDGES[name](edit)

    return any(any(risks(name)) for name in old.keys() & new.keys() if old[name] != new[name])
