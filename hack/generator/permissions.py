"""The docs' tables of what each kind needs: permissions, plan features, and for its webhooks."""

from collections.abc import Iterator

from controller.kinds import KINDS
from controller.lifecycle.permissions import Level, Need
from controller.lifecycle.undeclared.permissions import collections_of

# The header comes first.
Rows = Iterator[tuple[str, ...]]


def permissions() -> Rows:
    yield (
        "Kind",
        "With",
        "Permission",
        "To manage",
        "To read",
        "Classic scope",
        "Optional: without it",
    )
    for kind in KINDS:
        for need in kind.permissions.needs:
            yield kind.model.kind, need.when.text, *_cells(need), need.without


def collections() -> Rows:
    yield "Kind", "Collection", "Permission", "For `Remove`", "For `Report`", "Classic scope"
    kinds = {kind.model.kind: kind for kind in KINDS}
    for name, kind in kinds.items():
        for collection, taken in collections_of(kinds, kind).items():
            yield from ((name, f"`{collection}`", *_cells(need)) for need in taken.needs)


def features() -> Rows:
    yield "Kind", "With", "Feature", "Lowest plan"
    for kind in KINDS:
        for each in kind.permissions.features:
            plan = f"{each.plan}{', unless the repository is public' if each.unless_public else ''}"
            yield kind.model.kind, each.when.text, each.title, plan


def events() -> Rows:
    yield "Kind", "Events", "An App needs to read"
    for kind in KINDS:
        for permission in dict.fromkeys(event.permission for event in kind.events):
            names = (f"`{it.name}`" for it in kind.events if it.permission is permission)
            yield kind.model.kind, ", ".join(dict.fromkeys(names)), str(permission)


def _cells(need: Need) -> tuple[str, ...]:
    levels = [level for level in (need.manage, need.observe) if level]
    return (
        f"{need.permission}{' (not for an App)' if need.only_tokens else ''}",
        _level(need.manage),
        _level(need.observe),
        ", or to read ".join(dict.fromkeys(f"`{need.scope(it)}`" for it in levels)),
    )


def _level(level: Level) -> str:
    return str(level) if level else ""
