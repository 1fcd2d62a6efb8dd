"""Runs the command line in a process of its own, without paying for its imports every time.

Importing is most of the half second that `plan` or `import` takes on a small organisation. So each
run is forked from a server that has imported the commands and done nothing else.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import controller.cli.audit
import controller.cli.doctor.command
import controller.cli.entitlements
import controller.cli.importing.command
import controller.cli.plan.command  # noqa: F401  (for the server)
from controller.cli.main import main
from sandbox.manager import CHECKOUT

PROGRAM = (sys.executable, "-m", "controller")
STREAMS = (("stdin", os.O_RDONLY), ("stdout", os.O_WRONLY), ("stderr", os.O_WRONLY))

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload([__name__, "pytest"])  # a child imports pytest's main script too


def run_command(arguments, env, stdin="", program=None):
    """Gives what `subprocess.run` would. A `program` is started from scratch, and not forked.

    Name one where the test is about starting, or needs a hash seed that differs from other runs'.
    """
    arguments = [str(each) for each in arguments]
    if program:
        options = {"cwd": CHECKOUT, "env": env, "input": stdin, "text": True}
        return subprocess.run([*program, *arguments], capture_output=True, check=False, **options)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name, _ in STREAMS]
        for file, text in zip(files, (stdin, "", ""), strict=True):
            file.write_text(text)
        child = _forks.Process(target=_run, args=(arguments, env, folder), daemon=True)
        child.start()
        child.join()
        printed = [file.read_text() for file in files[1:]]
    return subprocess.CompletedProcess(arguments, child.exitcode, *printed)


def _run(arguments, env, folder):
    for number, (name, mode) in enumerate(STREAMS):
        os.dup2(os.open(Path(folder, name), mode), number)
    sys.stdin = os.fdopen(0)  # multiprocessing has swapped it for an empty one
    sys.argv[1:] = arguments
    os.environ.clear()
    os.environ.update(env)
    os.chdir(CHECKOUT)
    main()
