"""Public data sets, read in place from `../shared/data` beside the checkout."""

import os
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
DATA = CHECKOUT.parent / "shared" / "data"
REQUIRED_VARIABLE = "REQUIRE_SHARED_DATA"  # set by .ci/run, where a skip would hide a gap


def shared_data(relative: str) -> Path:
    """The path of a data file or folder. Skips the test if it is absent, or fails it in CI."""
    path = DATA / relative
    if path.exists():
        return path
    message = f"needs ../shared/data/{relative}, which is absent"
    if os.environ.get(REQUIRED_VARIABLE):
        pytest.fail(message, pytrace=False)
    pytest.skip(message)
