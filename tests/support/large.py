"""Marks a test that takes minutes, and so runs only on request."""

import os

import pytest

large = [
    pytest.mark.skipif(not os.environ.get("LARGE_TESTS"), reason="set LARGE_TESTS=1 to run it"),
    pytest.mark.timeout(3600),
]
