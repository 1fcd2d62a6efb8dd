"""Finds Kustomize and runs it, with no credentials and within limits."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from controller.cli.manifests.files import MAX_BYTES
from controller.cli.manifests.mistakes import Unusable

_POLL_SECONDS = 0.05
# What a wrapper, such as a version manager's, needs to find the program itself.
_INHERITED = ("PATH", "HOME", "SYSTEMROOT")
# In case a remote reference has been missed: nothing can listen on port 0, and Git may use no
# transport. kubectl gets no cluster, and no preferences that could turn flags on.
_CLOSED = {
    **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), "http://127.0.0.1:0"),
    "GIT_ALLOW_PROTOCOL": "none",
    "KUBECONFIG": os.devnull,
    "KUBERC": "off",
}


class Limits(NamedTuple):
    # For all the builds of one input together.
    seconds: float = 300
    output: int = MAX_BYTES
    # A patch of a few lines can double an object again and again. Only Linux enforces it.
    memory: int = 2 * 2**30


class Outcome(NamedTuple):
    succeeded: bool
    output: bytes
    errors: bytes


def find() -> list[str] | None:
    """The command that builds a folder. Without flags it runs neither Helm nor any plugin."""
    for name, subcommand in (("kustomize", "build"), ("kubectl", "kustomize")):
        if found := shutil.which(name):
            return [str(Path(found).absolute()), subcommand]
    return None


class Runner:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._seconds_left = limits.seconds
        self._output_left = limits.output

    def run(self, command: Sequence[str], folder: Path) -> Outcome:
        """Raises `Unusable` at a limit, and `OSError` if the program cannot be started."""
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=inherited | _CLOSED,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                start_new_session=True,
            )
            try:
                self._supervise(process, (output, errors))
            finally:
                _end(process)
            self._output_left -= _size(output)
            return Outcome(process.returncode == 0, _content(output), _content(errors))

    def _supervise(self, process: subprocess.Popen[bytes], streams: Sequence[IO[bytes]]) -> None:
        limits, deadline = self._limits, time.monotonic() + self._seconds_left
        if sys.platform == "linux":
            import resource

            with suppress(OSError):  # It has ended already, or has a lower limit.
                resource.prlimit(process.pid, resource.RLIMIT_DATA, (limits.memory, limits.memory))
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
            self._seconds_left = deadline - time.monotonic()
            if sum(map(_size, streams)) > self._output_left:
                raise Unusable(f"Kustomize's output is over the limit of {limits.output:,} bytes")
            if self._seconds_left < 0:
                raise Unusable(f"Kustomize took over the limit of {limits.seconds:g} seconds")


def _end(process: subprocess.Popen[bytes]) -> None:
    """Ends it if it still runs, and with it the program that a wrapper has started."""
    if process.poll() is None:
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _size(stream: IO[bytes]) -> int:
    return os.fstat(stream.fileno()).st_size


def _content(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    return stream.read()
