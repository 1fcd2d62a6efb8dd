"""Finds what exists in GitHub and no object declares. The operator, `plan` and `audit` share it.

Nothing here writes. `entries.py` says what becomes of a finding under `Remove`.
"""
