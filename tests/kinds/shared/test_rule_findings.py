"""What is made of a rule's type and parameters, given what GitHub holds."""

import json
import time

import pytest

from controller.kinds.shared.rulesets.described import RULES
from controller.kinds.shared.rulesets.findings import Severity, findings
from controller.kinds.shared.spelling import near_miss
from tests.support.data import shared_data
from tests.support.rulesets import EXPORTS, export

RESPELT, MISTAKE, WARNING, NOTE = Severity
PR, CHECKS, COUNT = "pull_request", "required_status_checks", "required_approving_review_count"
REVIEWERS = {"file_patterns": ["*"], "minimum_approvals": 1}
TOOL = {"tool": "CodeQL", "alerts_threshold": "errors", "security_alerts_threshold": "all"}


def reviewed_by(**reviewer):
    return {"required_reviewers": [REVIEWERS | {"reviewer": reviewer}]}


def only(kind, parameters, held=None):
    [found] = findings([(kind, parameters)], {} if held is None else {kind: held})
    return found.severity, found.field.removeprefix("spec.rules[0]."), found.message


@pytest.mark.parametrize(
    ("kind", "severity", "meant"),
    [
        ("pullRequest", RESPELT, PR),
        ("PULL_REQUEST", RESPELT, PR),
        ("non-fast-forward", RESPELT, "non_fast_forward"),
        ("non_fastforward", RESPELT, "non_fast_forward"),
        ("pull_requests", MISTAKE, PR),
        ("pul_request", MISTAKE, PR),
        ("no_fast_forward", MISTAKE, "non_fast_forward"),
        ("nonfastfoward", MISTAKE, "non_fast_forward"),
        ("delete", MISTAKE, "deletion"),
        ("deleteion", MISTAKE, "deletion"),
        ("require_signature", MISTAKE, "required_signatures"),
        ("linear_history", MISTAKE, "required_linear_history"),
        ("status_checks", MISTAKE, CHECKS),
        ("commiter_email_pattern", MISTAKE, "committer_email_pattern"),
    ],
)
def test_a_near_miss_of_a_type_is_refused_with_what_was_meant(kind, severity, meant):
    found, field, message = only(kind, None)

    assert (found, field) == (severity, "type")
    assert message.endswith(f"did you mean {meant}?")


@pytest.mark.parametrize(
    ("kind", "parameters", "severity", "meant"),
    [
        (PR, {"requiredApprovingReviewCount": 2}, RESPELT, COUNT),
        (PR, {"Required_Approving_Review_Count": 2}, RESPELT, COUNT),
        (PR, {"required-approving-review-count": 2}, RESPELT, COUNT),
        (PR, {"required_aproving_review_count": 2}, MISTAKE, COUNT),
        (PR, {"requiredApprovingReviewsCount": 2}, MISTAKE, COUNT),
        (PR, {"required_approvals": 2}, MISTAKE, COUNT),
        (PR, {"require_code_owner_reviews": True}, MISTAKE, "require_code_owner_review"),
        (PR, {"dismiss_stale_reviews": True}, MISTAKE, "dismiss_stale_reviews_on_push"),
        (PR, reviewed_by(ID=1, type="Team"), RESPELT, "id"),
        (CHECKS, {CHECKS: [{"context": "ci", "integrationId": 1}]}, RESPELT, "integration_id"),
        (CHECKS, {CHECKS: [{"contxt": "ci"}]}, MISTAKE, "context"),
        ("max_file_size", {"maxFileSize": 1}, RESPELT, "max_file_size"),
    ],
)
def test_so_is_a_near_miss_of_a_parameter_at_any_depth(kind, parameters, severity, meant):
    found, field, message = only(kind, parameters)

    assert (found, field.startswith("parameters")) == (severity, True)
    assert message.endswith(f"did you mean {meant}?")


@pytest.mark.parametrize(
    ("kind", "parameters", "field", "words"),
    [
        (PR, {COUNT: "2"}, COUNT, 'a whole number, not "2"; take off the quotes'),
        (PR, {COUNT: True}, COUNT, "a whole number"),
        (PR, {COUNT: 1.5}, COUNT, "a whole number"),
        (PR, {COUNT: 11}, COUNT, "at most 10"),
        (PR, {COUNT: -1}, COUNT, "at least 0"),
        (PR, {"require_code_owner_review": "true"}, "require_code_owner_review", "true or false"),
        (PR, {"allowed_merge_methods": "squash"}, "allowed_merge_methods", "a list"),
        (PR, {"allowed_merge_methods": ["sqash"]}, "allowed_merge_methods[0]", "mean squash?"),
        (PR, {"allowed_merge_methods": [None]}, "allowed_merge_methods[0]", "text, not null"),
        (PR, reviewed_by(id=1, type="team"), "required_reviewers[0].reviewer.type", "mean Team?"),
        (PR, reviewed_by(id=1), "required_reviewers[0].reviewer.type", "is required"),
        (CHECKS, {CHECKS: ["ci"]}, f"{CHECKS}[0]", "its fields are context, integration_id"),
        (CHECKS, {CHECKS: [{"context": 3}]}, f"{CHECKS}[0].context", "put it in quotes"),
        ("merge_queue", {"merge_method": "squash"}, "merge_method", "mean SQUASH?"),
        ("max_file_size", None, "max_file_size", "is required"),
        ("max_file_size", {"max_file_size": 101}, "max_file_size", "at most 100"),
        ("tag_name_pattern", {"operator": "regex"}, "pattern", "is required"),
        ("tag_name_pattern", {"operator": "regexp", "pattern": "v"}, "operator", "mean regex?"),
        ("code_coverage", {"minimum_coverage": 100.5}, "minimum_coverage", "at most 100"),
    ],
)
def test_a_value_that_github_would_refuse_is_named(kind, parameters, field, words):
    severity, found, message = only(kind, parameters)

    assert (severity, found) == (MISTAKE, f"parameters.{field}")
    assert words in message


@pytest.mark.parametrize(
    ("kind", "parameters", "severity"),
    [
        ("secret_scanning", {"anyThing": "at all"}, NOTE),
        ("required_workflow_status_checks", None, NOTE),
        ("merge_queue_locked_ref", None, NOTE),
        ("workflow_updates", None, NOTE),
        ("max_ref_updates", None, NOTE),
        ("min_file_size", None, NOTE),
        ("code_scanning_v2", None, NOTE),
        (PR, {"automatic_copilot_code_review_enabled": True}, NOTE),
        (PR, {"require_first_push_review": True}, NOTE),
        ("merge_queue", {"min_entries_to_build": 1}, NOTE),
        ("code_scanning", {"code_scanning_tools": [TOOL | {"category": "a"}]}, NOTE),
        ("merge_queue", {"merge_method": "FAST_FORWARD"}, WARNING),
        (PR, reviewed_by(id=1, type="BusinessTeam"), WARNING),
        ("deletion", {COUNT: 1}, WARNING),
        (COUNT, None, WARNING),
    ],
)
def test_what_may_be_newer_than_the_description_passes_with_a_remark(kind, parameters, severity):
    assert only(kind, parameters)[0] is severity


@pytest.mark.parametrize(
    ("kind", "parameters", "held"),
    [
        pytest.param(PR, None, None, id="every required one has a neutral value"),
        pytest.param(CHECKS, {"strict_required_status_checks_policy": True}, None, id="and a list"),
        pytest.param("update", None, None, id="update needs none"),
        pytest.param(PR, {COUNT: 2.0, "required_reviewers": None}, None, id="2.0 and null"),
        pytest.param(
            PR, {"require_extra_approval_for_unattributed_changes": True}, None, id="undescribed"
        ),
        pytest.param(
            "tag_name_pattern",
            {"negate": True},
            {"operator": "regex", "pattern": "v"},
            id="GitHub has the required ones",
        ),
        pytest.param(
            "code_scanning",
            {"code_scanning_tools": [{"tool": "CodeQL"}]},
            {"code_scanning_tools": [TOOL]},
            id="also inside a list",
        ),
        pytest.param(
            "max_file_size", {"max_file_size": 500}, {"max_file_size": 500}, id="a raised limit"
        ),
        pytest.param(
            PR,
            reviewed_by(id="7", type="Teams"),
            reviewed_by(id="7", type="Teams"),
            id="a number read back as text, and a new value",
        ),
    ],
)
def test_what_works_stays_accepted(kind, parameters, held):
    assert findings([(kind, parameters)], {} if held is None else {kind: held}) == []


def test_what_github_holds_excuses_only_itself():
    held = {"operator": "regex", "pattern": "v", "patterns": ["v"], "Negate": True}

    assert only("tag_name_pattern", {"patterns": ["w"]}, held)[0] is WARNING
    assert only("tag_name_pattern", {"Negate": True}, held)[0] is RESPELT
    assert only("tag_name_pattern", {"pattern": None}, held)[0] is MISTAKE
    assert only("max_file_size", {"max_file_size": 501}, {"max_file_size": 500})[0] is MISTAKE


def names(shape):
    inner = shape.items or shape
    if inner.properties:
        yield list(inner.properties)
    for each in inner.properties.values():
        yield from names(each)


def test_a_dropped_or_swapped_letter_is_caught_in_every_described_name():
    groups = [list(RULES), *(group for shape in RULES.values() for group in names(shape))]
    missed = [
        slip
        for known in {tuple(group) for group in groups}
        for name in known
        for at in range(len(name) - 1)
        for slip in (
            name[:at] + name[at + 1 :],
            name[:at] + name[at + 1] + name[at] + name[at + 2 :],
        )
        if len(slip) > 2 and slip not in known and near_miss(slip, known) != name
    ]

    assert missed == []


@pytest.mark.parametrize("name", EXPORTS)
def test_whole_exported_rulesets_pass_without_a_word(name):
    assert findings(((it["type"], it.get("parameters")) for it in export(name)["rules"]), {}) == []


def test_so_does_the_recipe_with_a_placeholder_once_that_is_filled_in():
    text = shared_data("rulesets/not-valid-json.json").read_text()
    start = text.index("integration ID")
    rules = json.loads(text[:start] + "1" + text[text.index("\n", start) :])["rules"]

    assert findings(((it["type"], it.get("parameters")) for it in rules), {}) == []


def test_a_flood_of_names_is_cut_short_and_shown_as_text():
    flood = {f"\x1b[2J{'x_' * 500}{number}": 1 for number in range(20_000)}
    started = time.process_time()

    found = findings([(PR, flood)], {})

    assert time.process_time() - started < 2
    assert all(str(each).isprintable() and len(str(each)) < 300 for each in found)
    assert len(found) == 100
