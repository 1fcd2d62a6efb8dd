"""Settings that save CPU, which bounds the suite, in pytest and in all that it starts."""

import contextlib
import gc
import os
from pathlib import Path

import pytest

# At Go's defaults, a dozen API servers spend much of the CPU on garbage, on idle threads, and on
# faulting in again the pages that they have just given back.
GO_SETTINGS = {"GOGC": "300", "GOMAXPROCS": "1", "GODEBUG": "madvdontneed=0,asyncpreemptoff=1"}
TIMER_SLACK = (
    2_000_000  # nanoseconds that a sleep may overrun. Go's monitor thread sleeps for 20 µs
)


def pytest_configure():
    os.environ.update(GO_SETTINGS | os.environ)
    # Each request wakes several processes. These two, which only Linux has, let the one that runs
    # finish first.
    with contextlib.suppress(AttributeError, OSError):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        Path("/proc/self/timerslack_ns").write_text(str(TIMER_SLACK))


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Modules and tests live to the end, so the garbage collector need never look at them."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()
