"""`spec.autolinks`, against the simulator."""

import pytest

OLD, NEW = "https://old.example/<num>", "https://new.example/<num>"


def link(prefix="Ticket-", template=NEW, **fields):
    return {"keyPrefix": prefix, "urlTemplate": template, **fields}


def methods(writes):
    return [each.split()[0] for each in writes]


@pytest.mark.parametrize("case", ["kept", "raised"])
def test_one_is_added_whatever_becomes_of_its_letter_case_and_others_are_left(api, github, case):
    github.configure(autolink_prefixes=case)
    api.exists()
    api.by_hand("POST", "/autolinks", key_prefix="OTHER-", url_template=OLD)

    assert api.apply(autolinks=[link()]) == ["POST /autolinks"]
    assert [name.upper() for name in api.held("autolinks")] == ["OTHER-", "TICKET-"]


def test_an_edit_replaces_it_and_keeps_what_is_unmanaged(api):
    api.exists()
    for prefix in ("A-", "B-"):
        api.by_hand(
            "POST", "/autolinks", key_prefix=prefix, url_template=OLD, is_alphanumeric=False
        )

    writes = api.apply(autolinks=[link("A-"), link("B-", OLD, isAlphanumeric=True)], archived=True)

    assert methods(writes) == ["DELETE", "DELETE", "POST", "POST", "PATCH"]
    assert api.held("autolinks") == {
        "A-": {"url_template": NEW, "is_alphanumeric": False},
        "B-": {"url_template": OLD, "is_alphanumeric": True},
    }


def test_one_that_overlaps_an_undeclared_one_is_named_and_the_next_is_added(api):
    api.exists()
    api.by_hand("POST", "/autolinks", key_prefix="TICK", url_template=OLD)

    error = api.fails(autolinks=[link(), link("JIRA-")])

    assert str(error).startswith("autolinks[Ticket-]: GitHub answered 422")
    assert list(api.held("autolinks")) == ["TICK", "JIRA-"]


def test_one_can_be_replaced_at_the_limit(api, github):
    github.configure(most_autolinks=1)
    api.apply(autolinks=[link(template=OLD)])

    assert methods(api.apply(autolinks=[link()])) == ["DELETE", "POST"]
