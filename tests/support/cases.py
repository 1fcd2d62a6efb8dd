"""Each kind described once, so that one test can run over all of them. See `tests.kinds.case`."""

from importlib import import_module

import pytest

from sandbox.manager import CHECKOUT

CASES = tuple(
    case
    for path in sorted(CHECKOUT.glob("tests/kinds/*/case.py"))
    for case in import_module(f"tests.kinds.{path.parent.name}.case").CASES
)


def only(wanted):
    """A mark that narrows `case` or `solo_case` to the case types that `wanted` picks."""
    chosen = [case for case in CASES if wanted(case)]
    return pytest.mark.parametrize("case_type", chosen, ids=[case.id for case in chosen])
