"""Which changes weaken a ruleset. A parameter that is not known here may."""

from collections.abc import Iterable, Iterator
from typing import Any

from controller.kinds.shared.rulesets.rules import satisfies
from controller.lifecycle.change import Risk
from controller.lifecycle.contrast import is_list, without
from controller.lifecycle.risks import (
    UNJUDGED,
    Edit,
    Judge,
    Risks,
    along,
    existing,
    harmless,
    maybe,
    weakens,
    when,
)

# From the narrowest to the widest.
_BYPASS_MODES = ("pull_request", "always", "exempt")


def outcome(actual: Any, wanted: Any) -> Any:
    """What a parameter comes to: `wanted`, with what is as good as it already left as it is."""
    if satisfies(actual, wanted):
        return actual
    if isinstance(wanted, dict) and isinstance(actual, dict):
        return actual | {name: outcome(actual.get(name), value) for name, value in wanted.items()}
    if isinstance(wanted, list) and isinstance(actual, list):
        return [next((a for a in actual if satisfies(a, w)), w) for w in wanted]
    return wanted


def coverage(what: str) -> Judge:
    """For patterns to `include` and to `exclude`. Globs are not compared with each other."""

    def judge(edit: Edit) -> Iterator[Risk]:
        old, new, risk = edit.old, edit.new, weakens(f"it covers fewer {what}")
        dropped = "~ALL" not in new["include"] and without(old["include"], new["include"])
        if dropped or without(new["exclude"], old["exclude"]):
            gains = without(new["include"], old["include"]), without(old["exclude"], new["exclude"])
            yield maybe(risk) if any(gains) and "~ALL" not in (dropped or ()) else risk

    return judge


def _bypass(edit: Edit) -> Iterator[Risk]:
    """Each actor is a label that ends in its mode."""
    held = dict(sorted(map(_actor, edit.old or ())))
    if any(width > held.get(actor, -1) for actor, width in map(_actor, edit.come)):
        yield weakens("more can bypass it")


def _actor(label: str) -> tuple[str, int]:
    actor, _, mode = label.rpartition(" ")
    return actor, _BYPASS_MODES.index(mode) if mode in _BYPASS_MODES else len(_BYPASS_MODES)


def _switch(*, strict: bool) -> Judge:
    def judge(edit: Edit) -> Iterable[Risk]:
        if not isinstance(edit.new, bool | None):
            return (UNJUDGED,)
        return () if bool(edit.new) is strict else (weakens("a requirement is lifted"),)

    return judge


def _bound(why: str, *, least: bool) -> Judge:
    def judge(edit: Edit) -> Iterable[Risk]:
        try:
            # GitHub may give a number as text.
            old, new = float(edit.old), float(edit.new)
        except (TypeError, ValueError, OverflowError):
            return (UNJUDGED,)
        return (weakens(why),) if (new < old if least else new > old) else ()

    return judge


def _required(noun: str, key: str = "") -> Judge:
    """For a list that asks more with each item. `key` tells an altered item from a dropped one."""

    def names(items: list[Any]) -> list[Any]:
        return [each.get(key) if key and isinstance(each, dict) else each for each in items]

    def judge(edit: Edit) -> Iterator[Risk]:
        if not (is_list(edit.old or []) and is_list(edit.new or [])):
            yield UNJUDGED
            return
        come = edit.come
        # An item that only gains a condition, as a check does its App, asks no less.
        lost = [each for each in edit.gone if not any(satisfies(new, each) for new in come)]
        if without(names(lost), names(edit.new or [])):
            yield weakens(f"{noun} is dropped")
        elif lost:
            yield maybe(weakens(f"{noun} is altered"))

    return judge


def _merge_methods(edit: Edit) -> Iterator[Risk]:
    if not (is_list(edit.old) and is_list(edit.new)) or edit.come:
        yield maybe(weakens("there are more ways to merge"))


_REQUIREMENTS = (
    "dismiss_stale_reviews_on_push",
    "require_code_owner_review",
    "require_last_push_approval",
    "required_review_thread_resolution",
    "strict_required_status_checks_policy",
    "review_on_push",
    "review_draft_pull_requests",
)
_EXEMPTIONS = ("do_not_enforce_on_create", "update_allows_fetch_and_merge")
_PARAMETERS: dict[str, Judge] = {
    **dict.fromkeys(_REQUIREMENTS, _switch(strict=True)),
    **dict.fromkeys(_EXEMPTIONS, _switch(strict=False)),
    "required_approving_review_count": _bound("it takes fewer reviews", least=True),
    "max_file_size": _bound("larger files pass", least=False),
    "max_file_path_length": _bound("longer paths pass", least=False),
    "required_status_checks": _required("a required check", "context"),
    "required_deployment_environments": _required("a required deployment"),
    "required_reviewers": _required("a required reviewer", "reviewer"),
    "workflows": _required("a required workflow", "path"),
    "code_scanning_tools": _required("a required tool", "tool"),
    "restricted_file_paths": _required("a restriction"),
    "restricted_file_extensions": _required("a restriction"),
    "allowed_merge_methods": _merge_methods,
    # The label of a pattern rule.
    **harmless("name"),
}


def _parameter(edit: Edit) -> Iterable[Risk]:
    _, rule, name = edit.field.split(".", 2)
    if "rules" in edit.beside and rule not in edit.beside["rules"].old:
        return ()  # However lax a new rule is, it adds to what there was.
    judge = _PARAMETERS.get(name)
    return judge(edit) if judge else (UNJUDGED,)


RISKS = Risks(
    {
        "enforcement": along(("active", "evaluate", "disabled"), weakens("it is enforced less")),
        "target": existing(lambda _: (weakens("it leaves what it covered"),)),
        "conditions.refName": existing(coverage("refs")),
        "bypassActors": existing(_bypass),
        "rules": when(lambda edit: edit.gone, weakens("a rule is dropped")),
        "rules.*.*": existing(_parameter),
        **harmless("name"),
    }
)
