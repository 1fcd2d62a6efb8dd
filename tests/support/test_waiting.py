"""The helpers that wait cannot be satisfied by nothing."""

import pytest

from tests.support.waiting import becomes, eventually, eventually_passes


@pytest.mark.parametrize("nothing", [False, None, [], {}, "", 0], ids=repr)
def test_nothing_is_not_success(nothing):
    with pytest.raises(AssertionError, match="still"):
        eventually(lambda: nothing, timeout=0)


def test_the_first_true_value_is_returned():
    assert eventually(iter([None, [], ["found"]]).__next__) == ["found"]


def test_a_failed_assertion_is_tried_again_and_shown_in_the_end():
    becomes(iter([1, None]).__next__, None)

    with pytest.raises(AssertionError, match="1 == 2"):
        becomes(lambda: 1, 2, timeout=0)


def test_a_condition_is_not_taken_for_assertions():
    with pytest.raises(TypeError, match="False would be ignored"):
        eventually_passes(lambda: False)
