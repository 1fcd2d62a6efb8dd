"""Also covers what the organisation's rulesets share with these."""

import msgspec
from msgspec.structs import replace

from controller.kinds.ruleset.kind import KIND
from controller.kinds.shared.actors import Actors
from controller.kinds.shared.apps import App
from controller.kinds.shared.rulesets.compare import Observed
from controller.kinds.shared.rulesets.remote import Ruleset
from tests.kinds.tables import API, CREW, IN_API, Table, rows

DELETION = [{"type": "deletion"}]
BODY = {"name": "main", "target": "branch", "enforcement": "active", "rules": DELETION}
TABLE = Table(KIND, IN_API, repositoryRef={"name": "api"}, **BODY)
CREATE, REPLACE = "POST /repos/acme/api/rulesets", "PUT /repos/acme/api/rulesets/7"
REFS = {"ref_name": {"include": ["a", "b"], "exclude": []}}
ADMINS = {"actor_type": "OrganizationAdmin", "actor_id": 1, "bypass_mode": "always"}
NEUTRAL = {
    "dismiss_stale_reviews_on_push": False,
    "require_code_owner_review": False,
    "require_last_push_approval": False,
    "required_approving_review_count": 0,
    "required_review_thread_resolution": False,
}


def held(**fields):
    return Observed(msgspec.convert({"id": 7, "bypass_actors": [], **BODY, **fields}, Ruleset))


def rule(kind, parameters):
    return [{"type": kind, "parameters": parameters}]


def test_a_new_rule_gets_the_parameters_that_github_insists_on():
    count = {"required_approving_review_count": 2}

    sent = TABLE.diff(Observed(None), spec={"rules": rule("pull_request", count) * 2})

    assert sent == [(CREATE, BODY | {"rules": rule("pull_request", NEUTRAL | count)})]


@rows(
    "spec, fields, changed",
    {
        "a name's letter case is no drift": ({"name": " MAIN"}, {}, None),
        "nor is the order of refs": (
            {"conditions": {"refName": {"include": ["b", "a", "a"]}}},
            {"conditions": REFS},
            None,
        ),
        "omitted conditions are carried over, and omitted actors are not sent": (
            {"enforcement": "disabled"},
            {"conditions": REFS, "bypass_actors": [ADMINS]},
            {"enforcement": "disabled", "conditions": REFS},
        ),
        "empty conditions cover no ref": (
            {"conditions": {}},
            {"conditions": REFS},
            {"conditions": {"ref_name": {"include": [], "exclude": []}}},
        ),
        "a push ruleset loses its refs": (
            {"target": "push"},
            {"conditions": REFS},
            {"target": "push", "conditions": {}},
        ),
        "any other rule is removed": ({}, {"rules": [*DELETION, {"type": "update"}]}, {}),
        "no actors means nobody": (
            {"bypassActors": []},
            {"bypass_actors": [ADMINS]},
            {"bypass_actors": []},
        ),
        "the ID of the admins is no drift": (
            {"bypassActors": [{"actorType": "OrganizationAdmin"}]},
            {"bypass_actors": [ADMINS]},
            None,
        ),
        "actors that GitHub hides are no drift": (
            {"bypassActors": [{"actorType": "OrganizationAdmin"}]},
            {"bypass_actors": None},
            None,
        ),
    },
)
def test_an_edit_sends_the_whole_ruleset(spec, fields, changed):
    sent = TABLE.diff(held(**fields), spec=spec)

    assert sent == ([] if changed is None else [(REPLACE, BODY | changed)])


@rows(
    "declared, actual, sent",
    {
        "an undeclared one is no drift": ({"a": 1}, {"a": 1, "b": 2}, None),
        "and survives an edit": ({"a": 3}, {"a": 1, "b": 2}, {"a": 3, "b": 2}),
        "at any depth": ({"a": {"x": 3}}, {"a": {"x": 1, "y": 2}}, {"a": {"x": 3, "y": 2}}),
        "a list's order is no drift": ({"a": [1, 2]}, {"a": [2, 1]}, None),
        "a further item is": ({"a": [1]}, {"a": [1, 2]}, {"a": [1]}),
        "absent is the same as empty or off": ({"a": [], "b": False, "c": {"d": 0}}, {}, None),
        "off is not the same as on": ({"a": False}, {"a": True}, {"a": False}),
        "null takes one away": ({"a": None}, {"a": 1, "b": 2}, {"b": 2}),
        "an item that stays keeps what is not declared of it": (
            {"a": [{"context": "new"}, {"context": "ci"}]},
            {
                "a": [
                    {"context": "ci", "integration_id": 5},
                    {"context": "old", "integration_id": 6},
                ]
            },
            {"a": [{"context": "new"}, {"context": "ci", "integration_id": 5}]},
        ),
    },
)
def test_only_declared_parameters_are_managed(declared, actual, sent):
    found = TABLE.diff(held(rules=rule("any", actual)), spec={"rules": rule("any", declared)})

    assert found == ([] if sent is None else [(REPLACE, BODY | {"rules": rule("any", sent)})])


def test_what_github_holds_wins_over_a_neutral_value():
    actual = NEUTRAL | {"require_code_owner_review": True}
    count = {"required_approving_review_count": 2}

    [(_, body)] = TABLE.diff(
        held(rules=rule("pull_request", actual)), spec={"rules": rule("pull_request", count)}
    )

    assert body["rules"] == rule("pull_request", actual | count)


@rows("fork, writes", {"a fork": (True, 1), "any other repository": (False, 0)})
def test_fetch_and_merge_is_compared_on_forks_alone(fork, writes):
    spec = {"rules": rule("update", {"update_allows_fetch_and_merge": True})}
    scope = IN_API._replace(repository=replace(API, fork=fork))

    assert len(TABLE.diff(held(rules=[{"type": "update"}]), spec=spec, scope=scope)) == writes


def test_named_actors_are_sent_once_and_by_id():
    actors = [
        {"actorType": "Team", "teamSlug": "Crew"},
        {"actorType": "Team", "actorID": CREW.id},
        {"actorType": "Integration", "appSlug": "bot", "bypassMode": "exempt"},
    ]
    found = Actors({"team crew": CREW, "app bot": App(5)}, None, "")

    [(_, body)] = TABLE.diff(Observed(None, found), spec={"bypassActors": actors})

    assert body["bypass_actors"] == [
        {"actor_type": "Team", "actor_id": CREW.id, "bypass_mode": "always"},
        {"actor_type": "Integration", "actor_id": 5, "bypass_mode": "exempt"},
    ]


def test_a_missing_actor_holds_back_every_change_and_the_adoption():
    observed = Observed(held().ruleset, Actors({"team gone": None}, None, ""))
    spec = {"enforcement": "disabled", "bypassActors": [{"actorType": "Team", "teamSlug": "gone"}]}

    assert TABLE.diff(observed, spec=spec) == "BypassActorUnavailable"
    assert not TABLE.compare(observed, spec=spec).observation.exists


def test_an_archived_repository_gets_no_write():
    scope = IN_API._replace(repository=replace(API, archived=True))

    assert TABLE.diff(held(), scope=scope) == []
    assert TABLE.diff(held(enforcement="disabled"), scope=scope) == "RepositoryArchived"
