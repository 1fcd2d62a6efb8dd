"""Carries the decisions out in a running operator: writes to GitHub, and then to status.

A worker calls `reconciler.py`, which hands a provider to `providers.py` and any other object to
`managed.py`. That goes on to `observe_mode.py`, or to `converge.py` and `sending.py`.
"""
