from controller.kinds.environment.kind import KIND, Observed
from controller.kinds.environment.remote import Protection, RefPattern, Reviewer
from controller.kinds.shared.actors import Actors
from tests.kinds.tables import ANN, CREW, IN_API, PRODUCTION, Table, outcome, rows

TABLE = Table(KIND, IN_API, repositoryRef={"name": "api"}, name="production")
PATH = "/repos/acme/api/environments/production"
PUT, POLICIES = f"PUT {PATH}", f"{PATH}/deployment-branch-policies"
BY_ANN = (Reviewer("User", ANN.id, "ann"),)
ANN_SENT, CREW_SENT = {"type": "User", "id": ANN.id}, {"type": "Team", "id": CREW.id}
BY_PATTERN = {"protected_branches": False, "custom_branch_policies": True}


def held(patterns=(), **protection):
    return Observed(PRODUCTION, Protection(**protection), patterns)


@rows(
    "spec, observed, expected",
    {
        "a plain one asks for no protection": ({}, Observed(None), [(PUT, {})]),
        "its name stays one segment": (
            {"name": "eu/west 1"},
            Observed(None),
            [("PUT /repos/acme/api/environments/eu%2Fwest%201", {})],
        ),
        "what is omitted is unmanaged": (
            {"waitTimer": 5},
            held(wait_timer=5, refs="protected"),
            [],
        ),
        "and is sent again, lest GitHub reset it": (
            {"waitTimer": 5},
            held(reviewers=BY_ANN, can_admins_bypass=False),
            [(PUT, {"wait_timer": 5, "reviewers": [ANN_SENT], "can_admins_bypass": False})],
        ),
        "zero clears a timer": ({"waitTimer": 0}, held(wait_timer=5), [(PUT, {"wait_timer": 0})]),
        "self-review needs reviewers": ({"preventSelfReview": True}, held(), []),
        "an empty policy lets any ref deploy": (
            {"deploymentBranchPolicy": {}},
            held(refs="protected"),
            [(PUT, {"deployment_branch_policy": None})],
        ),
        "patterns follow the switch to them": (
            {"deploymentBranchPolicy": {"tags": ["v*"]}},
            held(),
            [
                (PUT, {"deployment_branch_policy": BY_PATTERN}),
                (f"POST {POLICIES}", {"name": "v*", "type": "tag"}),
            ],
        ),
        "branches are a whole set, and leave tags alone": (
            {"deploymentBranchPolicy": {"branches": ["main", "v*"]}},
            held(
                [RefPattern(1, "main"), RefPattern(2, "old"), RefPattern(3, "v*", "tag")],
                refs="patterns",
            ),
            [
                (f"DELETE {POLICIES}/2", None),
                (f"POST {POLICIES}", {"name": "v*", "type": "branch"}),
            ],
        ),
    },
)
def test_diff(spec, observed, expected):
    assert TABLE.diff(observed, spec=spec) == expected


@rows(
    "found, without_access, sent, reason",
    {
        "replaced": (CREW, (), CREW_SENT, None),
        "kept while one is missing": (None, (), ANN_SENT, "DependencyUnavailable"),
        "or has no access": (CREW, ("team crew",), ANN_SENT, "DependencyUnavailable"),
    },
)
def test_reviewers_are_applied_all_or_none(found, without_access, sent, reason):
    actors = Actors({"team crew": found}, None, "")
    observed = Observed(PRODUCTION, Protection(reviewers=BY_ANN), (), actors, without_access)

    seen = TABLE.compare(observed, spec={"reviewers": [{"teamSlug": "crew"}], "waitTimer": 5})

    assert outcome(seen) == [(PUT, {"wait_timer": 5, "reviewers": [sent]})]
    assert (seen.problem and seen.problem.reason) == reason
