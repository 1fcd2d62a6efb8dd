"""From objects as they are stored to objects as they are in effect. It does no I/O.

Lists and policies yield generated objects, and policies change the specs of repositories. The rest
of the engine sees only the result, in `view.py`. The operator, `plan` and `audit` share it.
"""
