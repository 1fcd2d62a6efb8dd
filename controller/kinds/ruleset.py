"""GitHubRepositoryRuleset: rules for a repository's branches, tags or pushes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from controller.api.reasons import Reason
from controller.api.ruleset import MODEL, Rule, Ruleset
from controller.github import state
from controller.github.reader import Reader
from controller.github.writes import repositories
from controller.kinds.shared import rules
from controller.kinds.shared.actors import Actors, find_actors
from controller.lifecycle.change import Change, Difference, FromResponse, Verb, differences
from controller.lifecycle.kind import ABSENT, Kind, Observation, Site, names_to_try
from controller.lifecycle.problems import Stalled, Waiting

# GitHub ignores the ID of these, and has read it back as both 1 and null.
_WITHOUT_ID = ("OrganizationAdmin", "DeployKey")
# GitHub keeps this parameter on forks alone.
_FORK_ONLY = "update_allows_fetch_and_merge"


@dataclass(frozen=True, slots=True)
class Observed:
    ruleset: state.Ruleset | None
    actors: Actors


async def observe(obj: Ruleset, site: Site, github: Reader) -> Observed:
    ruleset = await _find(obj, site, github)
    named = () if site.deleting else obj.spec.bypass_actors or ()
    return Observed(ruleset, await find_actors(github, site, named, obj.status.bypass_actor_ids))


async def _find(obj: Ruleset, site: Site, github: Reader) -> state.Ruleset | None:
    repository, recorded = site.in_repository, obj.status.ruleset_id
    if recorded and (observed := await github.repositories.ruleset(repository, recorded)):
        return observed
    for name in names_to_try(obj, site):
        listed = await github.repositories.rulesets(repository)
        matches = [each for each in listed if state.same_name(each.name, name)]
        if len(matches) > 1:
            message = f"{len(matches)} rulesets are called {name}; rename or delete all but one"
            raise Stalled(Reason.RECONCILIATION_FAILED, message)
        if matches:
            return await github.repositories.ruleset(repository, matches[0].id)
    return None


def describe(obj: Ruleset, site: Site, observed: Observed) -> Observation:
    ruleset = observed.ruleset
    if ruleset is None:
        return ABSENT
    hidden = Stalled(
        Reason.PERMISSION_MISSING,
        "GitHub does not show bypassActors to this credential, so they cannot be checked; "
        "it needs the Administration permission, to read and write",
    )
    unchecked = obj.spec.bypass_actors is not None and ruleset.bypass_actors is None
    fields = {
        "ruleset_id": ruleset.id,
        "ruleset_name": ruleset.name,
        "url": ruleset.html_url,
        "target": ruleset.target,
        "enforcement": ruleset.enforcement,
        "bypass_actor_ids": observed.actors.ids,
    }
    return Observation(fields, observed.actors.note, hidden if unchecked else None)


def diff(obj: Ruleset, site: Site, observed: Observed) -> Iterator[Change]:
    repository, ruleset = site.in_repository, observed.ruleset
    actors = _wanted_actors(obj, observed)
    drifts = _differences(obj, actors, ruleset, fork=repository.fork)
    body = _body(obj, actors, ruleset)
    subject = f"ruleset {obj.spec.name} of {repository.name}"
    if ruleset is None:
        request = repositories.create_ruleset(repository, body)
        records = {"ruleset_id": FromResponse.ID, "bypass_actor_ids": observed.actors.ids}
        yield Change(Verb.CREATE, subject, request, drifts, records)
    elif drifts:
        request = repositories.replace_ruleset(repository, ruleset, body)
        yield Change(Verb.UPDATE, subject, request, drifts)


def delete(obj: Ruleset, site: Site, observed: Observed) -> Iterator[Change]:
    if ruleset := observed.ruleset:
        request = repositories.remove_ruleset(site.in_repository, ruleset)
        yield Change(Verb.DELETE, f"ruleset {ruleset.name} of {site.in_repository.name}", request)


def _differences(
    obj: Ruleset, actors: list[state.BypassActor] | None, held: state.Ruleset | None, *, fork: bool
) -> tuple[Difference, ...]:
    spec = obj.spec
    visible = held is None or held.bypass_actors is not None
    wanted = {
        "name": None if held and state.same_name(held.name, spec.name) else spec.name.strip(),
        "target": spec.target,
        "enforcement": spec.enforcement,
        "conditions.refName": _wanted_refs(obj),
        "bypassActors": _comparable(actors) if actors is not None and visible else None,
        "rules": sorted({rule.type for rule in spec.rules}),
    }
    if held is None:
        return differences(wanted, {})
    actual = {
        "name": held.name,
        "target": held.target,
        "enforcement": held.enforcement,
        "conditions.refName": _refs(**_ref_name(held)),
        "bypassActors": _comparable(held.bypass_actors or ()),
        "rules": sorted({rule.type for rule in held.rules}),
    }
    return (*differences(wanted, actual), *_parameter_differences(spec.rules, held, fork=fork))


def _parameter_differences(
    wanted: tuple[Rule, ...], held: state.Ruleset, *, fork: bool
) -> Iterator[Difference]:
    actual = {rule.type: rule.parameters or {} for rule in held.rules}
    for kind, parameters in {rule.type: rule.parameters or {} for rule in wanted}.items():
        for name, value in parameters.items():
            old = actual.get(kind, {}).get(name)
            if not rules.satisfies(old, value) and (fork or name != _FORK_ONLY):
                yield Difference(f"rules.{kind}.{name}", old, value)


def _body(
    obj: Ruleset, actors: list[state.BypassActor] | None, held: state.Ruleset | None
) -> dict[str, Any]:
    """The whole ruleset. GitHub resets whatever a rule leaves out, so that is carried over."""
    spec = obj.spec
    actual = {rule.type: rule.parameters for rule in held.rules} if held else {}
    unique = {rule.type: rule for rule in spec.rules}.values()
    body: dict[str, Any] = {
        "name": spec.name.strip(),
        "target": spec.target,
        "enforcement": spec.enforcement,
        "rules": [_rule(rule, actual.get(rule.type)) for rule in unique],
    }
    if actors is not None:
        body["bypass_actors"] = msgspec.to_builtins(actors)
    conditions = dict(held.conditions or {}) if held else {}
    if spec.target == "push":
        if conditions.pop("ref_name", None) is not None:
            body["conditions"] = conditions
    elif (refs := _wanted_refs(obj)) is not None:
        conditions["ref_name"] = refs
    return {**body, "conditions": conditions} if conditions else body


def _rule(rule: Rule, actual: dict[str, Any] | None) -> dict[str, Any]:
    parameters = {
        **rules.REQUIRED_PARAMETERS.get(rule.type, {}),
        **rules.overlay(actual, rule.parameters or {}),
    }
    return {"type": rule.type, "parameters": parameters} if parameters else {"type": rule.type}


def _wanted_refs(obj: Ruleset) -> dict[str, list[str]] | None:
    if obj.spec.conditions is None:
        return None
    refs = obj.spec.conditions.ref_name
    return _refs(refs.include, refs.exclude) if refs else _refs()


def _ref_name(ruleset: state.Ruleset) -> dict[str, Any]:
    ref_name = (ruleset.conditions or {}).get("ref_name") or {}
    return {name: ref_name.get(name) or () for name in ("include", "exclude")}


def _refs(include: tuple[str, ...] = (), exclude: tuple[str, ...] = ()) -> dict[str, list[str]]:
    return {"include": sorted(set(include)), "exclude": sorted(set(exclude))}


def _wanted_actors(obj: Ruleset, observed: Observed) -> list[state.BypassActor] | None:
    if obj.spec.bypass_actors is None:
        return None
    if missing := observed.actors.missing:
        raise Waiting(Reason.BYPASS_ACTOR_UNAVAILABLE, f"GitHub has no {', no '.join(missing)}")
    resolved = (
        state.BypassActor(
            actor.actor_type,
            actor.actor_id or observed.actors.id_of(actor),
            actor.bypass_mode,
        )
        for actor in obj.spec.bypass_actors
    )
    return list(dict.fromkeys(resolved))


def _comparable(actors: Iterable[state.BypassActor]) -> list[str]:
    def label(actor: state.BypassActor) -> str:
        number = "" if actor.actor_type in _WITHOUT_ID else f" {actor.actor_id}"
        return f"{actor.actor_type}{number} {actor.bypass_mode}"

    return sorted(set(map(label, actors)))


KIND = Kind(model=MODEL, observe=observe, describe=describe, diff=diff, delete=delete)
