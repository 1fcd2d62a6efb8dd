"""Processes forked from a server that has imported the product and run none of it.

Importing is most of the CPU that a command or an operator uses in a test. A fork differs from a
process started from scratch in three ways: all forks have one hash seed, what a library reads from
the environment on import is already read, and the interpreter does not finalise on exit.
"""

import multiprocessing
import os
import subprocess
import sys

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["tests.support.preloaded"])


class Fork:
    """Runs `main()` in a process of its own. It has as much of `Popen` as a `Process` needs.

    `streams` are the paths of its standard input, output and error. `detached` gives it a session,
    and so a process group, of its own.
    """

    def __init__(self, main, arguments, *, streams, env, cwd, detached=False):
        self._arguments = [str(each) for each in arguments]
        waiting, started = _forks.Pipe(duplex=False)
        given = (main, self._arguments, streams, dict(env), cwd, detached, started)
        self._child = _forks.Process(target=_run, args=given, daemon=True)
        with waiting:
            with started:
                self._child.start()
            waiting.poll(None)  # until then it has no process group to be signalled by
        self.pid = self._child.pid

    @property
    def returncode(self):
        return self._child.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._child.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self._arguments, timeout)
        return self.returncode

    def send_signal(self, signum):
        if self.returncode is None:
            os.kill(self.pid, signum)


def _run(main, arguments, streams, env, cwd, detached, started):
    if detached:
        os.setsid()
    started.close()
    appending = os.O_WRONLY | os.O_APPEND | os.O_CREAT
    for number, mode in enumerate((os.O_RDONLY, appending, appending)):
        os.dup2(os.open(streams[number], mode, 0o600), number)
    sys.stdin = os.fdopen(0)  # multiprocessing has swapped it for an empty one
    sys.argv[1:] = arguments
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    main()
