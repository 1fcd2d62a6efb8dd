"""The docs' tables of what each kind needs: permissions, plan features, and for its webhooks."""

from collections.abc import Iterator

from controller.kinds import KINDS
from controller.lifecycle.permissions import Level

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
            levels = [level for level in (need.manage, need.observe) if level]
            yield (
                kind.model.kind,
                need.when.text,
                f"{need.permission}{' (not for an App)' if need.only_tokens else ''}",
                _level(need.manage),
                _level(need.observe),
                ", or to read ".join(dict.fromkeys(f"`{need.scope(it)}`" for it in levels)),
                need.without,
            )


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


def _level(level: Level) -> str:
    return str(level) if level else ""
