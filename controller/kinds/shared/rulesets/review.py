"""Decides what is wrong with a ruleset's spec, and what is only unlikely to be meant.

A mistake stops the ruleset before any write. The rest is said in `plan` and in the Ready message.
"""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from controller.github.reader import Reader
from controller.github.state import Scope
from controller.kinds.shared.access import roles
from controller.kinds.shared.rulesets import patterns, remote, rules
from controller.kinds.shared.rulesets.described import REPOSITORY_ONLY, RULES
from controller.kinds.shared.rulesets.findings import Finding, Held, Severity, findings
from controller.kinds.shared.rulesets.model import BypassActor, Declared
from controller.kinds.shared.rulesets.remote import Ruleset
from controller.lifecycle.kind import Observation
from controller.lifecycle.problems import invalid

MAX_LISTED = 5
_PUSH_RULES = (
    "file_extension_restriction",
    "file_path_restriction",
    "max_file_path_length",
    "max_file_size",
)


def refuse_mistakes(spec: Declared, ruleset: Ruleset | None) -> None:
    found = _findings(spec, _held(ruleset))
    if mistakes := _of(found, Severity.RESPELT, Severity.MISTAKE):
        raise invalid(_listed(mistakes))


def with_remarks(
    seen: Observation, spec: Declared, ruleset: Ruleset | None, scope: Scope
) -> Observation:
    held = _held(ruleset)
    found, mistaken = _findings(spec, held), (Severity.RESPELT, Severity.MISTAKE)
    warnings = [*_coverage(spec, ruleset, scope), *_of(found, Severity.WARNING)]
    warnings += _misplaced_rules(spec, held, scope)
    # A list that is misspelt is not an empty one as well.
    warnings += () if _of(found, *mistaken) else _empty_rules(spec, held)
    note = _listed([seen.note, *_of(found, Severity.NOTE)])
    return warned(replace(seen, note=note), warnings)


async def unknown_roles(spec: Declared, ruleset: Ruleset | None, github: Reader) -> tuple[str, ...]:
    """Warns of a bypass actor's role. It is not refused: GitHub has no list of its own IDs."""

    def ids(actors: Iterable[BypassActor | remote.BypassActor] | None) -> set[int]:
        return {it.actor_id or 0 for it in actors or () if it.actor_type == "RepositoryRole"}

    added = ids(spec.bypass_actors) - ids(ruleset.bypass_actors if ruleset else None)
    return tuple(
        f"spec.bypassActors: {github.organization} has no custom role with the ID {number}; "
        "maintain is 2, write 4 and admin 5"
        for number in await roles.unknown_ids(github, added)
    )


def warned(seen: Observation, warnings: Iterable[str]) -> Observation:
    return replace(seen, warning="; ".join(filter(None, (seen.warning, _listed(warnings)))))


def _held(ruleset: Ruleset | None) -> Held:
    return {rule.type: rule.parameters or {} for rule in ruleset.rules} if ruleset else {}


def _findings(spec: Declared, held: Held) -> list[Finding]:
    return findings(((rule.type, rule.parameters) for rule in spec.rules), held)


def _of(found: Iterable[Finding], *severities: Severity) -> list[str]:
    return [str(each) for each in found if each.severity in severities]


def _listed(texts: Iterable[str]) -> str:
    given = [text for text in texts if text]
    more = ["and more"] if len(given) > MAX_LISTED else []
    return "; ".join([*given[:MAX_LISTED], *more]).replace("?; ", "? ")


def _coverage(spec: Declared, ruleset: Ruleset | None, scope: Scope) -> Iterator[str]:
    if spec.target == "push":
        return
    if refs := spec.conditions and spec.conditions.ref_name:
        default = scope.repository.default_branch if scope.repository else None
        yield from patterns.of_refs(spec.target, refs.include, refs.exclude, default)
        return
    # Omitted conditions are unmanaged, and GitHub may have some.
    kept = (ruleset.conditions or {}).get("ref_name") if ruleset and not spec.conditions else None
    if not (kept and kept.get("include")):
        yield (
            f"spec.conditions.refName: without it the rules cover no {spec.target}; "
            f"{patterns.ALL} is every one"
        )


def _misplaced_rules(spec: Declared, held: Held, scope: Scope) -> Iterator[str]:
    """Rules that GitHub refuses in this sort of ruleset today, and may come to allow."""
    for index, rule in enumerate(spec.rules):
        if rule.type in held or rule.type not in RULES:
            continue
        field = f"spec.rules[{index}].type"
        if (rule.type in _PUSH_RULES) != (spec.target == "push"):
            yield f"{field}: GitHub has no {rule.type} for a {spec.target} ruleset"
        elif rule.type in REPOSITORY_ONLY and scope.repository is None:
            yield f"{field}: GitHub has {rule.type} for a repository's ruleset alone"


def _empty_rules(spec: Declared, held: Held) -> Iterator[str]:
    """Rules that consist of a list, such as the required checks, with nothing in it."""
    for index, rule in enumerate(spec.rules):
        if (shape := RULES.get(rule.type)) is None:
            continue
        parameters = rules.overlay(held.get(rule.type), rule.parameters or {})
        for name, each in shape.properties.items():
            if each.required and each.items and not parameters.get(name):
                yield f"spec.rules[{index}].parameters.{name}: is empty, so the rule does nothing"
