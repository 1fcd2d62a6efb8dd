"""What is left of GitHub's words about a request that held private values."""

import json

import pytest

from controller.github import classify, errors
from controller.github.messages import Response

PRIVATE = ("bob:pw@", "/T0/Marker9f3a?k=a%20b", "two wörds\n", "$!*")


def failure(*details, status=422):
    body = {"message": "Validation Failed", "errors": [{"message": it} for it in details]}
    return classify.failure(Response(status, {}, json.dumps(body).encode()), "POST", "/h", PRIVATE)


@pytest.mark.parametrize("status", [404, 409, 422, 500])
@pytest.mark.parametrize(
    "echo",
    [
        "https://bob:pw@ci.invalid/T0/Marker9f3a?k=a%20b",
        '"pw"',
        "MARKER9F3A",
        "xMarker9...",
        "%2FT0%2FMarker9f3a",
        "wörds",
        "w\\u00f6rds\\n",
        "'$!*'",
    ],
)
def test_a_value_is_hidden_however_it_is_quoted(echo, status):
    said = str(failure(f"url {echo} is not valid", status=status))

    assert said.endswith("POST /h: Validation Failed; url (hidden) is not valid")


def test_a_value_is_hidden_before_the_message_is_cut_short():
    said = str(failure("x" * 372 + " Marker9f3a and more"))

    assert said.endswith("...")
    assert "Mar" not in said


def test_the_sort_of_error_goes_by_the_words_as_github_gave_them():
    body = json.dumps({"message": "Repository was archived so is read-only."}).encode()

    error = classify.failure(Response(403, {}, body), "POST", "/h", ("/archived",))

    assert isinstance(error, errors.Archived)
    assert "archived" not in str(error)
