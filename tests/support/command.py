"""Runs the command line in a process of its own, without paying for its imports every time."""

import subprocess
import sys
import tempfile
from pathlib import Path

from controller.cli.main import main
from sandbox.manager import CHECKOUT
from tests.support.forks import Fork

PROGRAM = (sys.executable, "-m", "controller")


def run_command(arguments, env, stdin="", program=None):
    """Gives what `subprocess.run` would. A `program` is started from scratch, and not forked.

    Name one where the test is about starting, or needs a hash seed that differs from other runs'.
    """
    arguments = [str(each) for each in arguments]
    if program:
        options = {"cwd": CHECKOUT, "env": env, "input": stdin, "text": True}
        return subprocess.run([*program, *arguments], capture_output=True, check=False, **options)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        for file, text in zip(files, (stdin, "", ""), strict=True):
            file.write_text(text)
        status = Fork(main, arguments, streams=files, env=env, cwd=CHECKOUT).wait()
        printed = [file.read_text() for file in files[1:]]
    return subprocess.CompletedProcess(arguments, status, *printed)
