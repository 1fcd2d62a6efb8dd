"""Waiting for a condition, never for a fixed time."""

import os
import time

# Seconds. Only a failing test waits this long, so it is sized for a heavily loaded machine.
PATIENCE = float(os.environ.get("TEST_PATIENCE", 120))
FIRST_POLL = 0.03
SLOWEST_POLL = 0.25


def eventually(check, timeout=PATIENCE):
    """Call `check` until it returns a true value, and return that. A failed assertion is "not yet".

    None and an empty list are not true: they are what a search gives that has found nothing.
    """
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    pause = FIRST_POLL
    while True:
        try:
            value = check()
            assert value, f"still {value!r} after {timeout:.0f}s"
            return value
        except AssertionError:
            if time.monotonic() > deadline:
                raise
        time.sleep(pause)
        pause = min(pause * 1.4, SLOWEST_POLL)


def eventually_passes(assertions, timeout=PATIENCE):
    """Call a function that only asserts, until none of its assertions fails."""
    __tracebackhide__ = True

    def check():
        if (value := assertions()) is not None:
            raise TypeError(f"{value!r} would be ignored; use `eventually` to wait for a value")
        return True

    eventually(check, timeout)


def becomes(read, expected, timeout=PATIENCE):
    """Wait until `read()` equals `expected`. A failure shows the last value."""
    __tracebackhide__ = True

    def check():
        assert read() == expected

    eventually_passes(check, timeout)
