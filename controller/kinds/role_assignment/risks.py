"""Every role holds in the whole organisation, so none is given without a word."""

from collections.abc import Iterable

from controller.lifecycle.change import Risk
from controller.lifecycle.risks import Edit, Risks, exposes, grants_admin, maybe

_BELOW_ADMIN = ("all_repo_read", "all_repo_triage", "all_repo_write", "all_repo_maintain")


def _role(edit: Edit) -> Iterable[Risk]:
    if edit.new in _BELOW_ADMIN:
        return (exposes("it reaches every repository"),)
    if edit.new == "all_repo_admin":
        return (grants_admin("it makes them an admin of every repository"),)
    return (maybe(grants_admin("it holds in the whole organisation")),)


RISKS = Risks({"role": _role})
