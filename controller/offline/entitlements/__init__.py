"""The `access` command: who has which role on each repository, and through what.

`survey` reads GitHub into `facts`. `rows` is a pure function of those.
"""
