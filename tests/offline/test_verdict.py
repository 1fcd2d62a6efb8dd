"""Whether `plan` calls a problem an error depends on its type and attributes, never its words."""

import pytest

from controller.api.reasons import Reason
from controller.github.state import Scope
from controller.kinds.environment.kind import KIND
from controller.lifecycle.comparison import Comparison
from controller.lifecycle.kind import Observation, Resolved
from controller.lifecycle.problems import Polling, Stalled
from controller.offline.planning.entries import Entry
from controller.offline.planning.verdict import judged
from tests.lifecycle.objects import environment, ref_of

UNAVAILABLE = Reason.DEPENDENCY_UNAVAILABLE
# The type, its reason, its attributes, whether there is a base, and whether it is an error.
PROBLEMS = {
    "certain": (Polling, UNAVAILABLE, {}, False, True),
    "one that the operator may not meet": (Polling, UNAVAILABLE, {"unknown": "why"}, True, False),
    "a weaker credential": (Stalled, Reason.PERMISSION_MISSING, {}, True, False),
    "history, without a base": (Stalled, Reason.NAME_TAKEN, {"needs_history": True}, False, False),
    "history, with a base": (Stalled, Reason.NAME_TAKEN, {"needs_history": True}, True, True),
}


@pytest.mark.parametrize("words", ["GitHub has no team a", "it is a former name", "reworded"])
@pytest.mark.parametrize("name", PROBLEMS)
def test_rewording_a_message_does_not_change_the_verdict(name, words):
    problem_type, reason, attributes, has_base, is_error = PROBLEMS[name]
    obj = environment()
    resolved = Resolved(obj.metadata, obj.spec, obj.status, Scope("acme"))
    seen = Comparison(resolved, Observation(problem=problem_type(reason, words, **attributes)))

    entry = judged(Entry(ref_of(obj)), KIND.model, seen, has_base=has_base)

    assert (bool(entry.error), bool(entry.unknowns)) == (is_error, not is_error)
