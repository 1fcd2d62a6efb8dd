"""Each kind described once, so that one test can run over all of them. See `tests.kinds.case`."""

from importlib import import_module

import pytest

from sandbox.manager import CHECKOUT
from tests.support.large import LARGE

ALL_CASES = tuple(
    case
    for path in sorted(CHECKOUT.glob("tests/kinds/*/case.py"))
    for case in import_module(f"tests.kinds.{path.parent.name}.case").CASES
)
# Most shared tests begin with a thing that is absent, or end by removing it. Those that hold for a
# permanent one too ask for `ALL_CASES`, and its own folder has the rest.
CASES = tuple(case for case in ALL_CASES if not case.permanent)

# The rest is for tests on a control plane, where a case is costly. `LARGE_TESTS` brings back all.

# Further scopes of a kind. Secrets and variables share their scopes' code, and keep one each.
FURTHER_SCOPES = {
    "organization-secret",
    "repository-secret",
    "organization-variable",
    "environment-variable",
    "repository-dependabot-secret",
    "organization-webhook",
    "team-role",
}
ONE_OF_EACH_KIND = tuple(case for case in CASES if LARGE or case.id not in FURTHER_SCOPES)
# In the organisation, in a repository, in an environment and in a team.
ONE_FOR_EACH_SCOPE = ("repository", "ruleset", "environment-secret", "team-membership")


def only(wanted, among=CASES):
    """A mark that narrows `case` or `solo_case` to the case types that `wanted` picks."""
    chosen = [case for case in among if wanted(case)]
    return pytest.mark.parametrize("case_type", chosen, ids=[case.id for case in chosen])


def for_each_scope(*also):
    """A mark for what the engine decides alone, whatever the kind. `also` names further cases."""
    return only(lambda case: LARGE or case.id in (*ONE_FOR_EACH_SCOPE, *also))


def for_each_kind(wanted=lambda case: True):
    """A mark for what a kind has a part in, whatever its scope."""
    return only(wanted, ONE_OF_EACH_KIND)
