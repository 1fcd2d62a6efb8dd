import pytest

from tests.health.helpers import STATUS, Health


@pytest.fixture
def health(solo):
    """The status object outlives a test, so none is inherited and no tuning is left behind."""
    solo.kube.delete(STATUS)
    yield Health(solo)
    solo.kube.delete(STATUS)
