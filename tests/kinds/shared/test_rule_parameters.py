"""Parameters that GitHub reads out in another type than it takes, or that it insists on."""

import pytest

from controller.kinds.shared.rulesets.described import RULES
from controller.kinds.shared.rulesets.rules import REQUIRED_PARAMETERS, satisfies
from tests.offline.organisation import imported, manifests_in

TEAM = {"id": 7, "type": "Team"}
REVIEWERS = [{"file_patterns": ["*"], "minimum_approvals": 1, "reviewer": TEAM}]
CHECKS = [{"context": "123", "integration_id": 15368}]
RULES_WITH_NUMBERS = [
    {
        "type": "pull_request",
        "parameters": {"required_approving_review_count": 2, "required_reviewers": REVIEWERS},
    },
    {"type": "required_status_checks", "parameters": {"required_status_checks": CHECKS}},
    {"type": "code_coverage", "parameters": {"minimum_coverage": 80.5}},
]
AS_TEXT = ["id", "integration_id", "required_approving_review_count", "minimum_coverage"]


def test_numbers_that_come_back_as_text_are_settled_and_stay_numbers(engine, github, tmp_path):
    github.configure(numbers_as_text=AS_TEXT)
    repository = engine.new.repository()
    ruleset = engine.new.ruleset(repository, rules=RULES_WITH_NUMBERS)

    assert len(engine.establish(repository, ruleset)) == 1

    # What is no longer declared is carried over, and GitHub takes only numbers.
    bare = [{"type": rule["type"]} for rule in RULES_WITH_NUMBERS]
    engine.edit(ruleset, rules=bare, enforcement="disabled")
    assert len(engine.converge(ruleset)) == 1
    imported(github, tmp_path)
    [written] = (it for it in manifests_in(tmp_path) if it["kind"] == ruleset["kind"])
    coverage, pulls, checks = (rule["parameters"] for rule in written["spec"]["rules"])
    assert coverage == {"minimum_coverage": 80.5}
    assert pulls["required_reviewers"][0]["reviewer"] == TEAM
    assert checks["required_status_checks"] == CHECKS


@pytest.mark.parametrize(
    ("actual", "wanted", "same"),
    [
        ("0", 0, True),
        ("80.0", 80, True),
        (7, "7", True),
        (["1", "2"], [2, 1], True),
        ("3", 2, False),
        ("9007199254740993", 9007199254740992, False),
        ("1", True, False),
        ("1.0", "1", False),
        ("", 0, False),
    ],
)
def test_text_equals_only_the_number_that_it_spells(actual, wanted, same):
    assert satisfies(actual, wanted) is same


def test_only_what_a_person_must_choose_has_no_neutral_value():
    lacking = {
        name
        for kind, shape in RULES.items()
        for name, each in shape.properties.items()
        if each.required and name not in REQUIRED_PARAMETERS.get(kind, {})
    }

    assert lacking == {"operator", "pattern", "severity", "max_file_size", "max_file_path_length"}


def test_github_takes_every_neutral_value(engine):
    flags = {
        "required_status_checks": {"strict_required_status_checks_policy": True},
        "workflows": {"do_not_enforce_on_create": True},
    }
    others = ("code_scanning", "required_deployments", "merge_queue", "pull_request", "update")
    for_refs = [{"type": kind, "parameters": given} for kind, given in flags.items()]
    for_refs += [{"type": kind} for kind in others]
    for_pushes = [{"type": "file_path_restriction"}, {"type": "file_extension_restriction"}]
    repository = engine.new.repository()
    refs = engine.new.ruleset(repository, rules=for_refs)
    pushes = engine.new.ruleset(repository, "pushes", target="push", rules=for_pushes)
    del pushes["spec"]["conditions"]
    engine.establish(repository)

    for ruleset in (refs, pushes):
        assert len(engine.establish(ruleset)) == 1
        assert "is empty, so the rule does nothing" in engine.compare(ruleset).observation.warning
