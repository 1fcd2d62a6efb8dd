"""Classic branch protection: what a rule holds, what a write does to it, and which one applies.

Settings go by the names of GraphQL's input. Only `graph/protection.py` writes them.
"""

import copy
import re
from fnmatch import fnmatchcase

from sandbox.github import roles
from sandbox.github.model import App, BranchProtection, Json, Repo, Team, User
from sandbox.github.settings import Settings
from sandbox.github.world import World

SWITCHES = (
    "allowsDeletions",
    "allowsForcePushes",
    "blocksCreations",
    "dismissesStaleReviews",
    "isAdminEnforced",
    "lockAllowsFetchAndMerge",
    "lockBranch",
    "requireLastPushApproval",
    "requiresApprovingReviews",
    "requiresCodeOwnerReviews",
    "requiresCommitSignatures",
    "requiresConversationResolution",
    "requiresDeployments",
    "requiresLinearHistory",
    "requiresStatusChecks",
    "requiresStrictStatusChecks",
    "restrictsPushes",
    "restrictsReviewDismissals",
)
# Each list of actors, with the connection that reads it out. An actor is kept as (type, ID).
ACTOR_LISTS = {
    "pushActorIds": "pushAllowances",
    "reviewDismissalActorIds": "reviewDismissalAllowances",
    "bypassPullRequestActorIds": "bypassPullRequestAllowances",
    "bypassForcePushActorIds": "bypassForcePushAllowances",
}
DEFAULTS: Json = {
    **dict.fromkeys(SWITCHES, False),
    **{name: [] for name in ACTOR_LISTS},
    "requiredApprovingReviewCount": None,
    # Each is (context, the App's ID or None for any).
    "requiredStatusChecks": [],
    "requiredDeploymentEnvironments": [],
}
# A switch, the position in which it takes the effect from other settings, and those settings.
DEPENDENT = (
    (
        "requiresApprovingReviews",
        False,
        (
            "requiredApprovingReviewCount",
            "dismissesStaleReviews",
            "requiresCodeOwnerReviews",
            "requireLastPushApproval",
            "restrictsReviewDismissals",
            "bypassPullRequestActorIds",
        ),
    ),
    ("restrictsReviewDismissals", False, ("reviewDismissalActorIds",)),
    ("requiresStatusChecks", False, ("requiresStrictStatusChecks", "requiredStatusChecks")),
    ("restrictsPushes", False, ("pushActorIds", "blocksCreations")),
    ("requiresDeployments", False, ("requiredDeploymentEnvironments",)),
    ("lockBranch", False, ("lockAllowsFetchAndMerge",)),
    ("allowsForcePushes", True, ("bypassForcePushActorIds",)),
)
MOST_APPROVALS = 6
MOST_ACTORS = 100
WILDCARD = re.compile(r"[*?\[]")

Actor = User | Team | App


def written(held: Json | None, given: Json, settings: Settings) -> Json:
    """A rule's settings after a write."""
    kept = held if held and settings.omitted_protection_fields == "keep" else DEFAULTS
    ignored = {it: (held or DEFAULTS)[it] for it in settings.ignored_fields if it in DEFAULTS}
    values = copy.deepcopy(kept | given | ignored)
    if values["requiresApprovingReviews"] and values["requiredApprovingReviewCount"] is None:
        values["requiredApprovingReviewCount"] = 1
    for switch, position, names in DEPENDENT:
        if values[switch] is position and settings.idle_protection_fields == "drop":
            values |= {name: copy.copy(DEFAULTS[name]) for name in names}
    return values


def actors(world: World, repo: Repo, listed: list[tuple[str, int]]) -> list[Actor]:
    """Those of a list that still exist and can write to the repository. GitHub keeps no other."""
    known: dict[str, dict[int, User] | dict[int, Team] | dict[int, App]] = {
        "User": world.users_by_id,
        "Team": repo.org.teams,
        "App": world.apps_by_id,
    }
    found = (known[sort].get(number) for sort, number in dict.fromkeys(listed))
    return [each for each in found if each and _can_write(world, repo, each)]


def _can_write(world: World, repo: Repo, actor: Actor) -> bool:
    org = repo.org
    if isinstance(actor, App):
        if credential := world.apps.get(str(actor.id)):
            return credential.may(repo, "contents", "write")
        names = org.settings.apps_that_write.get(actor.slug, ())
        return actor.id in org.installations and any(fnmatchcase(repo.name, it) for it in names)
    if isinstance(actor, Team):
        granted = (repo.teams[each.id] for each in actor.lineage() if each.id in repo.teams)
        role = roles.highest(org, granted)
    else:
        role = roles.of_user(repo, actor)
    return role is not None and roles.rank(org, role) >= roles.rank(org, "write")


def applying_to(repo: Repo, branch: str) -> BranchProtection | None:
    """The one rule that counts for a branch: that of its exact name, or else the oldest."""
    rules = [it for it in repo.branch_protections.values() if _matches(it.pattern, branch)]
    return min(rules, key=lambda it: (bool(WILDCARD.search(it.pattern)), it.id), default=None)


def _matches(pattern: str, branch: str) -> bool:
    """`*` stops at a slash, and `**/` stands for any number of folders."""
    first, slash, rest = pattern.partition("/")
    folder, inside, below = branch.partition("/")
    if first == "**" and slash:
        return _matches(rest, branch) or bool(inside and _matches(pattern, below))
    return slash == inside and fnmatchcase(folder, first) and (not slash or _matches(rest, below))


def dumped(world: World, repo: Repo) -> Json:
    """The rules by pattern, oldest first, with names in place of IDs."""

    def plain(rule: BranchProtection) -> Json:
        values = rule.values
        names = {it: sorted(map(_label, actors(world, repo, values[it]))) for it in ACTOR_LISTS}
        checks = [
            {"context": context, "app": app and world.apps_by_id[app].slug}
            for context, app in values["requiredStatusChecks"]
        ]
        return {"id": rule.id, **values, **names, "requiredStatusChecks": checks}

    return {rule.pattern: plain(rule) for rule in repo.branch_protections.values()}


def _label(actor: Actor) -> str:
    name = actor.login if isinstance(actor, User) else actor.slug
    return f"{type(actor).__name__.lower()} {name}"
