"""`--quick`: only the tests that need no control plane.

A test needs one if it uses `needs_control_plane`, itself or through another fixture. For any other
test a control plane refuses to start, with or without `--quick`, so none can hide in the quick set.
"""

import pytest

from sandbox.cluster import FORBIDDEN_VARIABLE

ADVICE = "the test, or its fixture that starts one, must use the fixture `needs_control_plane`"


@pytest.fixture(scope="session")
def needs_control_plane():
    """Lets a test start etcd and kube-apiserver, and leaves it out of `--quick`."""


def is_quick(item):
    return "needs_control_plane" not in item.fixturenames


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only tests that need no control plane")


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        config.hook.pytest_deselected(items=[item for item in items if not is_quick(item)])
        items[:] = filter(is_quick, items)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Wraps the set-up of fixtures too, whatever their scope."""
    with pytest.MonkeyPatch.context() as patch:
        if is_quick(item):
            patch.setenv(FORBIDDEN_VARIABLE, ADVICE)
        return (yield)
