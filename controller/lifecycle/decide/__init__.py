"""The engine's decisions, as functions of the cached objects. Nothing here does any I/O.

`plan` calls the same ones as the operator, but for `conditions` and `requeue`.
"""
