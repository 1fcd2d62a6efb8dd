"""What `--quick` selects, and that a control plane cannot hide in it."""

import subprocess
import sys

from sandbox.manager import CHECKOUT

SUITE = """
import pytest
from sandbox.cluster import ControlPlane

@pytest.fixture
def declared(needs_control_plane): ...

@pytest.fixture(scope="session")
def undeclared():
    with ControlPlane():
        yield

def test_plain(): ...
def test_declared(declared): ...
def test_hidden(undeclared): ...
"""


def test_fixtures_decide_and_an_undeclared_control_plane_is_refused(tmp_path):
    (tmp_path / "test_suite.py").write_text(SUITE)
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "-rA", "--quick"]
    env = {"PYTHONPATH": f"{CHECKOUT}:{CHECKOUT / 'hack'}", "PYTEST_PLUGINS": "tests.support.quick"}

    said = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True).stdout

    assert "PASSED test_suite.py::test_plain" in said
    assert "ERROR test_suite.py::test_hidden" in said
    assert "ProcessError: no control plane may start" in said
    assert "1 passed, 1 deselected, 1 error" in said
