import pytest

from controller.api.base import InEffect
from controller.api.reasons import Reason
from controller.kinds.branch_protection.kind import KIND, Observed
from controller.kinds.branch_protection.remote import Rule, Rules
from controller.kinds.branch_protection.roster import Roster
from controller.kinds.branch_protection.settings import (
    ANY_APP,
    APPROVALS,
    BYPASSERS,
    CHECKS,
    DISMISSERS,
    HIDDEN,
    PUSHERS,
    PUSHES,
    RESTRICT_DISMISSALS,
    REVIEWS,
    STATUS_CHECKS,
    Actor,
    Check,
    effective,
)
from controller.kinds.shared.actors import Actors
from tests.kinds.tables import IN_API, Table, rows

TABLE = Table(KIND, IN_API, repositoryRef={"name": "api"}, pattern="main")
CREW, ANN = Actor("team", 20, "crew", "T_20"), Actor("user", 2, "ann", "U_2")
CI, OTHER_CI = Actor("app", 5, "ci", "A_5"), Actor("app", 6, "other", "A_6")
ROSTER = Roster(
    Actors(dict.fromkeys(["team typo", "team readers"]), None, ""),
    {str(each): each for each in (CREW, ANN, CI)},
    without_access=("team readers",),
)
REVIEWED, CHECKED, RESTRICTED = (
    {f"{each}.enabled": True} for each in (REVIEWS, STATUS_CHECKS, PUSHES)
)
SIGNED = {"requiredSignatures": True}


def rule(settings=None, pattern="main", number=7):
    return Rule(number, f"BPR_{number}", pattern, effective(settings or {}))


def held(settings=None, *others):
    own = rule(settings)
    return Observed(own, Rules((*others, own), "R_10"), ROSTER)


def absent(*others):
    return Observed(None, Rules(others, "R_10"), ROSTER)


def pushers(*actors):
    return RESTRICTED | {PUSHERS: frozenset(actors)}


def checks(**apps):
    return CHECKED | {CHECKS: frozenset(Check(*each) for each in apps.items())}


def teams(*slugs):
    return {PUSHES: {"actors": [{"teamSlug": each} for each in slugs]}}


def sent(spec, observed):
    """What is on, or not empty, in the one mutation. Otherwise, why there is none."""
    outcome = TABLE.diff(observed, spec=spec)
    if not outcome or isinstance(outcome, Reason):
        return outcome or None
    [(_, body)] = outcome
    given = body["variables"]["input"]
    assert given.pop("repositoryId", "") == "R_10" or given.pop("branchProtectionRuleId") == "BPR_7"
    assert given.pop("pattern") == spec.get("pattern", "main")
    return {name: value for name, value in given.items() if value}


@rows(
    "spec, observed, expected",
    {
        "a plain one asks for nothing": ({}, absent(), {}),
        "what is omitted is unmanaged": (SIGNED, held(SIGNED | pushers(ANN)), None),
        "and is sent again, lest GitHub reset it": (
            SIGNED,
            held(pushers(ANN)),
            {"requiresCommitSignatures": True, "restrictsPushes": True, "pushActorIds": ["U_2"]},
        ),
        "a section that is present is on": (
            {REVIEWS: {}},
            held(),
            {"requiresApprovingReviews": True, "requiredApprovingReviewCount": 1},
        ),
        "zero approvals still take a pull request": (
            {REVIEWS: {"requiredApprovingReviewCount": 0}},
            held(REVIEWED),
            {"requiresApprovingReviews": True},
        ),
        "one that is switched off takes its settings with it": (
            {REVIEWS: {"enabled": False}},
            held(REVIEWED | {APPROVALS: 2, BYPASSERS: frozenset({ANN})}),
            {},
        ),
        "which are then not compared": (
            {PUSHES: {"enabled": False, "blockCreations": True, "actors": [{"username": "ann"}]}},
            held(),
            None,
        ),
        "nor is one whose unmanaged switch is off": ({"allowForkSyncing": True}, held(), None),
        "an empty list is a real restriction": (teams(), held(), {"restrictsPushes": True}),
        "a list is a whole set": (
            teams("crew", "Crew"),
            held(pushers(ANN)),
            {"restrictsPushes": True, "pushActorIds": ["T_20"]},
        ),
        "an actor goes by its ID": (teams("crew"), held(pushers(Actor("team", 20, "new"))), None),
        "one without access is left out": (teams("crew", "readers"), held(pushers(CREW)), None),
        "and keeps nobody in": (teams("readers"), held(pushers(ANN)), {"restrictsPushes": True}),
        "a name that finds nobody removes nobody": (teams("typo"), held(pushers(ANN)), None),
        "those who may dismiss imply the restriction": (
            {REVIEWS: {"dismissalActors": []}},
            held(REVIEWED | {APPROVALS: 0}),
            {"requiresApprovingReviews": True, "restrictsReviewDismissals": True},
        ),
        "which can be lifted": (
            {REVIEWS: {"restrictDismissals": False}},
            held(REVIEWED | {APPROVALS: 0, RESTRICT_DISMISSALS: True, DISMISSERS: frozenset({CI})}),
            {"requiresApprovingReviews": True},
        ),
        "those who may force-push imply that others may not": (
            {"forcePushActors": [{"appSlug": "ci"}]},
            held({"allowForcePushes": True}),
            {"bypassForcePushActorIds": ["A_5"]},
        ),
        "a check's App is compared only if it is declared": (
            {STATUS_CHECKS: {"checks": [{"context": "a"}, {"context": "b"}, {"context": "c"}]}},
            held(checks(a=CI, b=ANY_APP, c=HIDDEN)),
            None,
        ),
        "and each check keeps its own through a write": (
            {
                STATUS_CHECKS: {
                    "checks": [
                        *({"context": it} for it in "abc"),
                        {"context": "d", "appSlug": "ci"},
                    ]
                }
            },
            held(checks(a=OTHER_CI, b=ANY_APP, d=OTHER_CI, e=CI)),
            {
                "requiresStatusChecks": True,
                "requiredStatusChecks": [
                    {"context": "a", "appId": "A_6"},
                    {"context": "b", "appId": "any"},
                    {"context": "c"},
                    {"context": "d", "appId": "A_5"},
                ],
            },
        ),
        "a hidden actor is no fault while nothing differs": ({}, held(pushers(HIDDEN)), None),
        "no write may drop it unasked": (SIGNED, held(pushers(HIDDEN)), Reason.PERMISSION_MISSING),
        "a declared list does": (teams(), held(pushers(HIDDEN)), {"restrictsPushes": True}),
        "a pattern is edited in place": ({"pattern": "trunk"}, held(), {}),
        "but not to another rule's": (
            {"pattern": "trunk"},
            held({}, rule(pattern="trunk", number=1)),
            Reason.NAME_TAKEN,
        ),
    },
)
def test_diff(spec, observed, expected):
    assert sent(spec, observed) == expected


@rows(
    "spec, older, displaced",
    {
        "a stricter pattern": ({}, [rule(SIGNED, "m*", 1)], "m*"),
        "only the oldest counts": ({}, [rule({}, "*", 1), rule(SIGNED, "m*", 2)], None),
        "one that is no stricter": (SIGNED | {REVIEWS: {}}, [rule(SIGNED, "m*", 1)], None),
        "fewer approvals": ({REVIEWS: {}}, [rule(REVIEWED | {APPROVALS: 2}, "*", 1)], "*"),
        "a star stops at a slash": ({"pattern": "v/1"}, [rule(SIGNED, "*", 1)], None),
        "a pattern displaces nothing": ({"pattern": "ma*"}, [rule(SIGNED, "*", 1)], None),
    },
)
def test_a_new_exact_name_says_which_stricter_rule_it_displaces(spec, older, displaced):
    [change] = TABLE.compare(absent(*older), spec=spec).changes

    assert {each.field: each.new for each in change.differences}.get("displaces") == displaced


@rows(
    "pattern, other, warning",
    {
        "a whole ref": ("refs/heads/main", rule({}, "x", 1), "has no refs/heads/"),
        "a ruleset's keyword": ("~DEFAULT_BRANCH", rule({}, "x", 1), "no name holds '~'"),
        "a regular expression": ("^v.*$", rule({}, "x", 1), "no name holds '^'"),
        "a list": ("main, dev", rule({}, "x", 1), "no name holds ' '"),
        "a negated class": ("[^v]*", rule({}, "x", 1), ""),
        "under an older pattern": ("v*", rule({}, "*", 1), "the older rule * applies"),
        "under a newer one": ("v*", rule({}, "*", 9), ""),
        "an exact name always applies": ("v1", rule({}, "*", 1), ""),
    },
)
def test_a_rule_that_protects_nothing_gets_a_warning(pattern, other, warning):
    said = TABLE.compare(held({}, other), spec={"pattern": pattern}).observation.warning

    assert (warning in said, bool(said)) == (True, bool(warning))


def test_a_setting_under_a_switch_that_the_spec_turns_off_is_said_to_have_no_effect():
    spec = TABLE.spec(
        {
            "allowForcePushes": True,
            "forcePushActors": [{"username": "ann"}],
            REVIEWS: {"enabled": False, "bypassActors": [{"teamSlug": "crew"}]},
        }
    )

    assert [*spec.without_effect(InEffect("acme", False))] == [
        "spec.forcePushActors: has no effect while allowForcePushes is true",
        f"spec.{BYPASSERS}: has no effect while {REVIEWS}.enabled is false",
    ]
    assert spec.named == []


@pytest.mark.parametrize("locked", [False, True])
def test_so_is_one_under_a_switch_that_is_omitted_and_off_in_github(locked):
    found = TABLE.compare(held({"lockBranch": locked}), spec={"allowForkSyncing": True})

    idle = "spec.allowForkSyncing: has no effect while lockBranch is off in GitHub"
    assert (found.observation.warning, len(found.changes)) == (("", 1) if locked else (idle, 0))


@pytest.mark.parametrize("pattern", [" ", "main "])
def test_white_space_round_a_pattern_is_a_mistake(pattern):
    assert TABLE.spec({"pattern": pattern}).problem().startswith("spec.pattern: ")
