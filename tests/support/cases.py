"""Each kind described once, so that one test can run over all of them. See `tests.kinds.case`."""

from importlib import import_module

import pytest

from sandbox.manager import CHECKOUT

ALL_CASES = tuple(
    case
    for path in sorted(CHECKOUT.glob("tests/kinds/*/case.py"))
    for case in import_module(f"tests.kinds.{path.parent.name}.case").CASES
)
# Most shared tests begin with a thing that is absent, or end by removing it. Those that hold for a
# permanent one too ask for `ALL_CASES`, and its own folder has the rest.
CASES = tuple(case for case in ALL_CASES if not case.permanent)


def only(wanted, among=CASES):
    """A mark that narrows `case` or `solo_case` to the case types that `wanted` picks."""
    chosen = [case for case in among if wanted(case)]
    return pytest.mark.parametrize("case_type", chosen, ids=[case.id for case in chosen])
