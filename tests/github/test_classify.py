import pytest

from controller.github import classify, errors
from controller.github.classify import Limit
from tests.github.responses import quota, response

PRIMARY = {"message": "API rate limit exceeded for user ID 1."}
SECONDARY = {"message": "You have exceeded a secondary rate limit. Please wait a few minutes."}
NO_PERMISSION = {"message": "Resource not accessible by integration"}
SPENT, PLENTY = quota(0, reset_in=99), quota(4000, reset_in=99)
LIMITS = {
    "primary": (response(403, PRIMARY, **SPENT), Limit("primary", 100)),
    "primary, with no body": (response(403, **SPENT), Limit("primary", 100)),
    "primary, already reset": (response(429, **quota(0, -5)), Limit("primary", 1)),
    "retry-after wins": (response(403, SECONDARY, retry_after=7, **SPENT), Limit("secondary", 7)),
    "secondary, quota spent": (response(403, SECONDARY, **SPENT), Limit("secondary", 100)),
    "secondary, no time": (response(403, SECONDARY, **PLENTY), Limit("secondary", None)),
    "known by its link": (
        response(403, {"documentation_url": "https://docs.github.com/#secondary-rate-limits"}),
        Limit("secondary", None),
    ),
    "a bare 429": (response(429, b"<html>"), Limit("secondary", None)),
    "an unreadable wait": (response(429, retry_after="soon"), Limit("secondary", None)),
    "no headers": (response(403, PRIMARY), Limit("unknown", None)),
    "a permission": (response(403, NO_PERMISSION, **PLENTY), None),
    "a permission, on the last request": (response(403, NO_PERMISSION, **SPENT), None),
    "a description that quotes a limit": (response(200, PRIMARY, **PLENTY), None),
}
FAILURES = {
    "401": (response(401, {"message": "Bad credentials"}), errors.Unauthorized),
    "500": (response(500), errors.Unavailable),
    "408": (response(408), errors.Unavailable),
    "an unknown 5xx": (response(599), errors.Unavailable),
    "307": (response(307), errors.Moved),
    "404": (response(404, {"message": "Not Found"}), errors.NotFound),
    "archived": (
        response(403, {"message": "Repository was archived so is read-only."}),
        errors.Archived,
    ),
    "409": (response(409), errors.Busy),
    "busy, as a 422": (
        response(422, {"errors": ["A previous repository operation is still in progress"]}),
        errors.Busy,
    ),
    "422": (response(422, {"message": "Validation Failed"}), errors.Refused),
    "JSON of another shape": (response(422, [1, 2]), errors.Refused),
}


def said(answer):
    return str(classify.failure(answer, "PUT", "/thing"))


@pytest.mark.parametrize(("answer", "limit"), LIMITS.values(), ids=LIMITS)
def test_a_rate_limit_is_told_from_any_other_refusal(answer, limit):
    assert classify.rate_limit(answer) == limit


def test_graphql_reports_a_limit_in_a_200():
    def limit(kind):
        answer = response(200, {"errors": [{"type": kind, "message": "No"}]}, **SPENT)
        return classify.rate_limit(answer, graphql=True)

    assert limit("RATE_LIMITED") == limit("RATE_LIMIT") == Limit("primary", 100)
    assert limit("NOT_FOUND") is None


@pytest.mark.parametrize(("answer", "kind"), FAILURES.values(), ids=FAILURES)
def test_each_failure_has_its_type(answer, kind):
    assert type(classify.failure(answer, "PUT", "/thing")) is kind


def test_a_message_holds_githubs_words_and_never_the_refused_value():
    details = [{"message": "name already exists"}, {"field": "x", "code": "invalid", "value": "v1"}]

    text = said(response(422, {"message": "Validation Failed", "errors": details}))

    assert text.endswith("422 to PUT /thing: Validation Failed; name already exists; x invalid")


def test_a_403_says_what_would_help():
    needs = response(403, NO_PERMISSION, x_accepted_github_permissions="members=write")

    assert "members=write" in said(needs)
    assert "single sign-on" in said(response(403, x_github_sso="required"))


def test_the_same_failure_reads_the_same_each_time():
    def refusal(number):
        return said(response(403, {"message": f"No. Request ID: A:{number}"}))

    assert refusal(1) == refusal(2)


def test_a_message_is_one_short_printable_line():
    text = said(response(422, {"message": "a\x1b[2J\r\nb\u202e" + "c" * 10**6}))

    assert text.isprintable()
    assert len(text) < 500
    assert said(response(502, b"<p>" * 10**6)).endswith("Bad Gateway")


@pytest.mark.parametrize("status", [200, 201, 404])
@pytest.mark.parametrize("body", [b"<html>Sign in</html>", b'{"id": 1, "na', b"\xff"])
def test_a_body_that_is_not_json_proves_neither_success_nor_absence(status, body):
    classify.check_is_githubs(response(status))
    classify.check_is_githubs(response(status, {"id": 1}))
    with pytest.raises(errors.Unavailable, match="not valid JSON"):
        classify.check_is_githubs(response(status, body))


WORDS = [
    "abuse-detection",
    "secondary-rate-limit",
    "API rate limit exceeded",
    SECONDARY["message"],
    "You have created too many repositories, too quickly",
    "was archived",
    "Repository was archived so is read-only.",
    "A previous repository operation is still in progress",
    "This repository is locked and cannot be modified",
]


@pytest.mark.parametrize("words", WORDS)
@pytest.mark.parametrize("left", [SPENT, PLENTY], ids=["spent", "plenty"])
def test_a_name_that_github_repeats_is_no_signal(words, left):
    unresolved = f"Could not resolve to a Repository with the name 'a/{words}'."
    details = [{"type": "NOT_FOUND", "message": text} for text in (unresolved, words)]
    assert classify.rate_limit(response(200, {"errors": details}, **left), graphql=True) is None
    for status, body in (
        (403, {"message": f"The `{words}` organization has an IP allow list enabled."}),
        (403, {"message": "Forbidden", "errors": [f"Name '{words}' is not allowed"]}),
        (422, {"message": f"{words} is not a template repository"}),
        (422, {"message": "Validation Failed", "errors": [{"message": f"Invalid rule: {words}"}]}),
        (422, {"message": "Validation Failed", "errors": [{"field": words, "code": "invalid"}]}),
    ):
        answer = response(status, body, **left)
        assert classify.rate_limit(answer) is None
        assert type(classify.failure(answer, "PUT", "/thing")) is errors.Refused


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (SECONDARY, "secondary"),
        ({"message": "You have triggered an abuse detection mechanism."}, "secondary"),
        ({"type": "UNPROCESSABLE", "message": WORDS[4] + ". Please try again later."}, "secondary"),
        ({"message": "API rate limit already exceeded for user ID 1."}, "unknown"),
    ],
)
def test_githubs_own_words_for_a_limit_count_in_graphql_too(error, kind):
    assert classify.rate_limit(response(200, {"errors": [error]}), graphql=True).kind == kind


@pytest.mark.parametrize("words", [*WORDS[-2:], f"Failed to update visibility. {WORDS[-2]}."])
def test_githubs_own_words_for_busy_count_as_the_message_or_as_a_detail(words):
    for body in (
        {"message": words},
        {"message": "Validation Failed", "errors": [{"message": words}]},
    ):
        assert type(classify.failure(response(422, body), "PUT", "/thing")) is errors.Busy
