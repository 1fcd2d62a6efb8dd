"""Runs the operator, and notes each time that one callback keeps its event loop for long.

    python timed_loop.py NOTES --kubeconfig=...

Each line of NOTES begins with CPU seconds, which depend little on the load of the machine.
"""

import asyncio
import sys
import time
from pathlib import Path

from controller.cli.flags import parse_settings
from controller.cli.run import serve

WORTH_NOTING = 0.02


def main(path: str, *flags: str) -> int:
    run = asyncio.Handle._run
    with Path(path).open("a", buffering=1) as notes:

        def timed(handle: asyncio.Handle) -> None:
            started = time.thread_time()
            run(handle)
            if (took := time.thread_time() - started) > WORTH_NOTING:
                print(took, repr(handle)[:300], file=notes)

        asyncio.Handle._run = timed  # type: ignore[method-assign, assignment]
        return serve(parse_settings([*flags]))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
