"""What a protection rule holds, under the names that the spec has for it.

Many settings do nothing while a switch above them is off. Those are left out of `Settings`, and so
are never compared, shown or sent.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

REVIEWS = "requiredPullRequestReviews"
STATUS_CHECKS = "requiredStatusChecks"
PUSHES = "pushRestrictions"
DEPLOYMENTS = "requiredDeployments"
SECTIONS = (REVIEWS, STATUS_CHECKS, PUSHES, DEPLOYMENTS)

APPROVALS = f"{REVIEWS}.requiredApprovingReviewCount"
RESTRICT_DISMISSALS = f"{REVIEWS}.restrictDismissals"
DISMISSERS = f"{REVIEWS}.dismissalActors"
BYPASSERS = f"{REVIEWS}.bypassActors"
CHECKS = f"{STATUS_CHECKS}.checks"
PUSHERS = f"{PUSHES}.actors"
ENVIRONMENTS = f"{DEPLOYMENTS}.environments"
FORCE_PUSHES = "allowForcePushes"
FORCE_PUSHERS = "forcePushActors"

Settings = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Actor:
    """A team, a user or an App. Two are the same if their IDs are."""

    # "team", "user" or "app".
    sort: str
    id: int
    name: str = field(compare=False)
    # What a mutation names it by.
    node_id: str = field(default="", compare=False)

    def __str__(self) -> str:
        return f"{self.sort} {self.name}".strip()


# Stands for whatever GitHub does not show to this credential.
HIDDEN = Actor("(hidden)", 0, "")
# Of a check that any App may report.
ANY_APP = Actor("app", 0, "", "any")


class Check(NamedTuple):
    context: str
    # `None` leaves it to GitHub, which takes the App that last reported the check.
    app: Actor | None

    @property
    def app_slug(self) -> str | None:
        return (self.app and self.app.name) or None


class Setting(NamedTuple):
    # In a mutation's input. It is read under the same name, unless it is a list of actors.
    name: str
    default: Any = False
    # The switch that it depends on, and the position in which that lets it count.
    needs: str = ""
    position: bool = True
    # Of a list of actors: the connection that reads it.
    connection: str = ""


def switch_of(section: str) -> str:
    return f"{section}.enabled"


def _within(section: str, name: str, default: Any = False) -> Setting:
    return Setting(name, default, switch_of(section))


def _actors(name: str, connection: str, needs: str, *, position: bool = True) -> Setting:
    return Setting(name, frozenset(), needs, position, connection)


# A switch comes before what depends on it.
SETTINGS = {
    "enforceAdmins": Setting("isAdminEnforced"),
    "requiredSignatures": Setting("requiresCommitSignatures"),
    "requiredLinearHistory": Setting("requiresLinearHistory"),
    "requiredConversationResolution": Setting("requiresConversationResolution"),
    FORCE_PUSHES: Setting("allowsForcePushes"),
    FORCE_PUSHERS: _actors(
        "bypassForcePushActorIds", "bypassForcePushAllowances", FORCE_PUSHES, position=False
    ),
    "allowDeletions": Setting("allowsDeletions"),
    "lockBranch": Setting("lockBranch"),
    "allowForkSyncing": Setting("lockAllowsFetchAndMerge", needs="lockBranch"),
    switch_of(REVIEWS): Setting("requiresApprovingReviews"),
    APPROVALS: _within(REVIEWS, "requiredApprovingReviewCount", 1),
    f"{REVIEWS}.dismissStaleReviews": _within(REVIEWS, "dismissesStaleReviews"),
    f"{REVIEWS}.requireCodeOwnerReviews": _within(REVIEWS, "requiresCodeOwnerReviews"),
    f"{REVIEWS}.requireLastPushApproval": _within(REVIEWS, "requireLastPushApproval"),
    RESTRICT_DISMISSALS: _within(REVIEWS, "restrictsReviewDismissals"),
    DISMISSERS: _actors(
        "reviewDismissalActorIds", "reviewDismissalAllowances", RESTRICT_DISMISSALS
    ),
    BYPASSERS: _actors(
        "bypassPullRequestActorIds", "bypassPullRequestAllowances", switch_of(REVIEWS)
    ),
    switch_of(STATUS_CHECKS): Setting("requiresStatusChecks"),
    f"{STATUS_CHECKS}.strict": _within(STATUS_CHECKS, "requiresStrictStatusChecks"),
    CHECKS: _within(STATUS_CHECKS, "requiredStatusChecks", frozenset()),
    switch_of(PUSHES): Setting("restrictsPushes"),
    PUSHERS: _actors("pushActorIds", "pushAllowances", switch_of(PUSHES)),
    f"{PUSHES}.blockCreations": _within(PUSHES, "blocksCreations"),
    switch_of(DEPLOYMENTS): Setting("requiresDeployments"),
    ENVIRONMENTS: _within(DEPLOYMENTS, "requiredDeploymentEnvironments", frozenset()),
}
ACTOR_LISTS = tuple(name for name, setting in SETTINGS.items() if setting.connection)


def effective(given: Settings) -> Settings:
    """Every setting that counts, with GitHub's default for any that is not given."""
    counting: dict[str, Any] = {}
    for name, setting in SETTINGS.items():
        if not setting.needs or counting.get(setting.needs) is setting.position:
            counting[name] = given.get(name, setting.default)
    return counting


def shown(name: str, value: Any) -> Any:
    """A setting's value as plain data, with names in place of IDs."""
    if not isinstance(value, frozenset):
        return value
    if name != CHECKS:
        return sorted(map(str, value))
    pairs = sorted((each.context, each.app_slug or "") for each in value)
    return [{"context": context} | ({"appSlug": app} if app else {}) for context, app in pairs]
