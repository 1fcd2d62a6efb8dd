"""The demo does what it says and leaves nothing behind."""

import os
import re
import shlex
import sys
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from sandbox.manager import CHECKOUT
from sandbox.process import Process, accepts_connections
from tests.support.waiting import PATIENCE


def test_the_demo_tours_stays_up_and_stops_everything(needs_control_plane, tmp_path):
    env = os.environ | {"PYTHONPATH": str(CHECKOUT / "hack")}
    with Process(
        [sys.executable, "-m", "sandbox.demo"], log=tmp_path / "demo.log", env=env
    ) as demo:
        demo.wait_until(lambda: "Ctrl-C" in demo.log.read_text())
        shown = demo.log.read_text()
        kubeconfig = Path(*shlex.split(re.search(r"export KUBECONFIG=(.*)", shown)[1]))
        server = yaml.safe_load(kubeconfig.read_text())["clusters"][0]["cluster"]["server"]
        ports = [urlsplit(url).port for url in (server, re.search(r"curl .* (\S+)", shown)[1])]
        assert all(map(accepts_connections, ports))

        assert demo.stop(PATIENCE) == 0

    for expected in ("11 of 11 objects are Ready", "Set back after", "after 0 requests"):
        assert expected in shown
    assert "POST /graphql was answered with 200" in shown
    assert re.findall(r"^Plan: (.*) \(", shown, re.MULTILINE) == [
        "10 to create",
        "no known changes",
    ]
    assert not any(map(accepts_connections, ports))
    assert not kubeconfig.parent.exists()
