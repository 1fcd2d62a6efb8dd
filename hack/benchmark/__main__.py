"""Prints the operator's figures beside its targets, and exits with 1 if any is missed."""

import argparse
import os
import platform
import signal
import sys
import time
from contextlib import ExitStack

from benchmark.rig import say
from benchmark.scenarios import DEFAULT_INTERVAL, FULL_SIZE, SCENARIOS, SMALLEST_SIZE, Run
from benchmark.table import markdown
from sandbox.tools import ToolUnavailable, fetch_sandbox

SHORTEST_INTERVAL = 60


def _options() -> argparse.Namespace:
    listed = "\n".join(f"  {name:12}{about}" for name, about in SCENARIOS.items())
    parser = argparse.ArgumentParser(
        "hack/bench",
        description=__doc__,
        epilog=f"scenarios:\n{listed}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help="by default, all")
    parser.add_argument(
        "--repositories", type=int, default=FULL_SIZE, metavar="N", help="ten objects each"
    )
    parser.add_argument(
        "--interval", type=int, default=DEFAULT_INTERVAL, metavar="SECONDS", help="of drift checks"
    )
    options = parser.parse_args()
    if unknown := sorted(set(options.scenarios) - SCENARIOS.keys()):
        parser.error(f"no scenario {unknown[0]!r}; choose from {', '.join(SCENARIOS)}")
    if options.repositories < SMALLEST_SIZE:
        parser.error(f"--repositories must be at least {SMALLEST_SIZE}")
    if options.interval < SHORTEST_INTERVAL:
        parser.error(f"--interval must be at least {SHORTEST_INTERVAL}")
    if sys.platform != "linux":
        parser.error("CPU and memory are read from /proc, so this needs Linux")
    return options


def main() -> int:
    options = _options()
    fetch_sandbox()
    started, rows = time.monotonic(), []
    with ExitStack() as exits:
        run = Run(exits, options.repositories, options.interval)
        for row in run.rows(options.scenarios or SCENARIOS):
            say(str(row))
            rows.append(row)
    print(markdown(rows))
    print(
        f"\n{options.repositories:,} repositories, checked every {options.interval} s, against a "
        f"simulated GitHub. {os.cpu_count()} cores, Python {platform.python_version()}. "
        f"The run took {(time.monotonic() - started) / 60:.0f} minutes."
    )
    return 0 if all(row.passes for row in rows) else 1


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main())
    except ToolUnavailable as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
