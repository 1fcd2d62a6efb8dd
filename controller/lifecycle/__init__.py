"""The engine: all that is the same for every kind. It knows no kind by name.

A kind's author reads the modules here, starting with `kind.py`. The packages are `decide` (pure
decisions), `reconcile` (carries them out), `watch` and `webhooks` (say when to).
"""
