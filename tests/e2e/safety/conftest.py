import pytest

from tests.e2e.safety.estate import Estate


@pytest.fixture
def estate(world):
    """Every kind under its destructive policy, not applied yet. The parents are under Orphan."""
    return Estate(world).destructive()
