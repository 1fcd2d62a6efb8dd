import contextlib

import pytest

from tests.e2e.faults.proxy import KubeProxy
from tests.e2e.model.fleet import Fleet


@pytest.fixture
def fleet(private_stage, github_simulator):
    with Fleet.checked(private_stage, github_simulator) as made:
        yield made


@pytest.fixture
def proxies(private_stage):
    """Makes proxies to the API server."""
    with contextlib.ExitStack() as stack:
        yield lambda: stack.enter_context(KubeProxy.running(private_stage.cluster))


@pytest.fixture
def proxy(proxies):
    return proxies()
