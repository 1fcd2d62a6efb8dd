"""Which changes to the organisation are dangerous. Each reaches every member or repository."""

from collections.abc import Iterator

from controller.kinds.organization import settings
from controller.kinds.organization.actions import REFS_FIELD
from controller.kinds.shared.actions_policy.risks import JUDGES, STARTS, STOPS
from controller.lifecycle.change import Risk
from controller.lifecycle.risks import (
    Edit,
    Risks,
    exposes,
    grants_admin,
    harmless,
    maybe,
    removes,
    set_to,
    weakens,
)

_WIDEST_LAST = ("none", "selected", "all")


def _base_permission(edit: Edit) -> Iterator[Risk]:
    if edit.new == "admin":
        yield grants_admin("every member administers every repository")
    elif settings.lowers(edit.old, edit.new):
        yield removes("every member loses access that no team or grant gives them")
    else:
        yield exposes("every member gets more access to every repository")


def _deploy_keys(edit: Edit) -> Iterator[Risk]:
    if edit.new:
        yield exposes("deploy keys can be added, and existing ones work again")
    else:
        yield removes("every deploy key stops working")


def _enabled_repositories(edit: Edit) -> Iterator[Risk]:
    wider = edit.old in _WIDEST_LAST and _WIDEST_LAST.index(edit.new) > _WIDEST_LAST.index(edit.old)
    yield STARTS if wider else STOPS


def _selected_repositories(edit: Edit) -> Iterator[Risk]:
    if edit.old is not None:  # Otherwise the change of mode says it.
        yield from (risk for risk, some in ((STARTS, edit.come), (STOPS, edit.gone)) if some)


_PUBLISHES = set_to(True, exposes("any member can publish under the organisation's name"))

RISKS = Risks(
    {
        "defaultRepositoryPermission": _base_permission,
        "deployKeysEnabledForRepositories": _deploy_keys,
        "membersCanCreateRepositories": _PUBLISHES,
        "membersCanCreatePublicRepositories": _PUBLISHES,
        "membersCanCreatePages": _PUBLISHES,
        "membersCanCreatePublicPages": _PUBLISHES,
        "membersCanCreateInternalRepositories": set_to(
            True, exposes("any member can share code with the whole enterprise")
        ),
        "membersCanForkPrivateRepositories": set_to(
            True, exposes("private code can be copied into forks")
        ),
        "webCommitSignoffRequired": set_to(False, weakens("web commits need no sign-off")),
        "billingEmail": lambda _: (maybe(exposes("bills go to another address")),),
        **harmless("membersCanCreatePrivateRepositories", "membersCanCreatePrivatePages"),
        **harmless("hasOrganizationProjects", "hasRepositoryProjects"),
        **harmless(*(settings.FIELDS[name] for name in settings.PROFILE)),
        **JUDGES,
        "actions.enabledRepositories": _enabled_repositories,
        REFS_FIELD: _selected_repositories,
    }
)
