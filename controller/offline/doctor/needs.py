"""Sets what the kinds declare that they need against what the credential and the plan have."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from controller.api.references import POLICY
from controller.github.reader import Reader
from controller.github.state import Repository
from controller.lifecycle.kind import AnyKind
from controller.lifecycle.permissions import ALWAYS, Feature, Level, Need, Plan, When
from controller.offline.doctor.declared import Declared
from controller.offline.doctor.findings import Check, Finding, Outcome
from controller.offline.doctor.grants import Grants, Held


async def of_permissions(
    grants: Grants, declared: Iterable[Declared], census: Iterable[tuple[Need, Level]] = ()
) -> list[Finding]:
    """One finding for each thing to grant, with the kinds that need it."""
    asked = dict.fromkeys(
        (each.kind.model.kind, need, level)
        for each in declared
        for need, level in each.permissions.of(each.obj.spec, observing=each.observing)
        if grants.concerns(need)
    )
    asked |= dict.fromkeys((POLICY, need, level) for need, level in census if grants.concerns(need))
    users: dict[tuple[str, Held, str], list[tuple[str, When]]] = defaultdict(list)
    for kind, need, level in asked:
        held = await grants.held(need, level)
        without = need.without if held.has is False else ""
        users[grants.name(need, level), held, without].append((kind, need.when))
    return [_of_permission(*key, _listed(kinds)) for key, kinds in sorted(users.items(), key=_name)]


def _name(item: tuple[tuple[str, Held, str], object]) -> str:
    return item[0][0]


def _of_permission(name: str, held: Held, without: str, users: str) -> Finding:
    why = f": {held.why}" if held.why else ""
    if held.has:
        return Finding(Check.PERMISSION, Outcome.OK, f"it has {name}")
    if held.has is None:
        return Finding(
            Check.PERMISSION, Outcome.UNKNOWN, f"whether it has {name}, for {users}{why}"
        )
    summary = f"it lacks {name}, for {users}{why}" + (f"; without it, {without}" if without else "")
    outcome = Outcome.WARNING if without else Outcome.FAILURE
    return Finding(Check.PERMISSION, outcome, summary, held.private)


def _listed(users: Sequence[tuple[str, When]]) -> str:
    """The kinds, each with the condition under which it asks, unless it always does."""
    always = {kind for kind, when in users if when is ALWAYS}
    texts = (kind + ("" if kind in always else f" with {when.text}") for kind, when in users)
    return ", ".join(dict.fromkeys(texts))


async def of_features(
    github: Reader, plan: Plan | None, declared: Iterable[Declared]
) -> list[Finding]:
    """One finding for each feature that the manifests use, and that not every plan has."""
    users: dict[Feature, list[Declared]] = defaultdict(list)
    for each in declared:
        for feature in each.permissions.features:
            in_the_open = each.outermost.spec.repository_visibility == "public"
            if feature.when.holds(each.obj.spec) and not (feature.unless_public and in_the_open):
                users[feature].append(each)
    findings, public = [], None
    for feature, objects in users.items():
        lacking = plan is not None and plan < feature.plan
        if lacking and feature.unless_public and any(map(_visibility_unmanaged, objects)):
            public = await _public_names(github) if public is None else public
            objects = [each for each in objects if not _is_among(each, public)]
        if objects:
            findings.append(_of_feature(feature, plan, objects))
    return findings


def _of_feature(feature: Feature, plan: Plan | None, objects: Sequence[Declared]) -> Finding:
    what = feature.title + (" in private repositories" if feature.unless_public else "")
    if plan is None:
        summary = f"{what} take {feature.plan}, and GitHub does not show this credential the plan"
        return Finding(Check.FEATURE, Outcome.UNKNOWN, summary)
    if plan >= feature.plan:
        return Finding(Check.FEATURE, Outcome.OK, f"{plan} has {what[0].lower()}{what[1:]}")
    kinds = _listed([(each.kind.model.kind, feature.when) for each in objects])
    summary = f"{what} take {feature.plan}, for {kinds}; the organisation has {plan}"
    more = f" and {len(objects) - 1:,} more" if len(objects) > 1 else ""
    return Finding(Check.FEATURE, Outcome.FAILURE, summary, f"{objects[0].ref}{more}")


def _visibility_unmanaged(each: Declared) -> bool:
    return each.outermost.spec.repository_visibility is None


def _is_among(each: Declared, public: frozenset[str]) -> bool:
    return _visibility_unmanaged(each) and each.outermost.spec.repository_name.casefold() in public


async def _public_names(github: Reader) -> frozenset[str]:
    listed = await github.get_all(github.org_path("repos") + "?type=public", Repository)
    return frozenset(each.name.casefold() for each in listed)


async def of_kinds(grants: Grants, plan: Plan | None, kinds: Iterable[AnyKind]) -> list[Finding]:
    """For when there are no manifests: what could be done with each kind."""
    findings = [await _of_kind(grants, plan, kind) for kind in kinds]
    if all(each.outcome is Outcome.FAILURE for each in findings):
        return findings
    # Nobody has asked for these kinds, so being unable to use some of them fails nothing.
    return [
        Finding(each.check, Outcome.WARNING, each.summary)
        if each.outcome is Outcome.FAILURE
        else each
        for each in findings
    ]


class _Gaps:
    """What stands in the way of one kind: altogether, or for the specs that meet a condition."""

    def __init__(self) -> None:
        self.always: dict[str, None] = {}
        self.sometimes: dict[str, None] = {}
        self.unknown: dict[str, None] = {}

    def note(self, has: bool | None, what: str, when: When, *, essential: bool) -> None:
        if has is None and essential:
            self.unknown[what] = None
        elif has is False and essential:
            self.always[what] = None
        elif has is False:
            where = f"with {when.text}" if when.text else "in a private repository"
            self.sometimes[f"not {where}, which takes {what}"] = None


async def _gaps(grants: Grants, plan: Plan | None, kind: AnyKind, *, observing: bool) -> _Gaps:
    required = (it for it in kind.permissions.needs if grants.concerns(it) and not it.without)
    levels = {need: level for need in required if (level := need.level(observing=observing))}
    held = {need: (await grants.held(need, level)).has for need, level in levels.items()}
    essential, gaps = _essential(levels, held), _Gaps()
    for need, level in levels.items():
        gaps.note(held[need], grants.name(need, level), need.when, essential=need in essential)
    for feature in kind.permissions.features:
        has = None if plan is None else plan >= feature.plan
        always = feature.when is ALWAYS and not feature.unless_public
        gaps.note(has, str(feature.plan), feature.when, essential=always)
    return gaps


def _essential(levels: dict[Need, Level], held: dict[Need, bool | None]) -> list[Need]:
    """The needs without which no object of the kind works.

    If each need has a condition, such as a target, the kind works as long as one target does.
    """
    if always := [need for need in levels if need.when is ALWAYS]:
        return always
    targets = dict.fromkeys(
        it.when for it, level in levels.items() if level == max(levels.values())
    )
    ways = [[need for need in levels if need.when is when] for when in targets]
    open_ways = [way for way in ways if all(held[need] is not False for need in way)]
    return max(open_ways, key=lambda way: all(map(held.get, way)), default=list(levels))


async def _of_kind(grants: Grants, plan: Plan | None, kind: AnyKind) -> Finding:
    name, gaps = kind.model.kind, await _gaps(grants, plan, kind, observing=False)
    limits = "".join(f"; {each}" for each in gaps.sometimes)
    if gaps.always:
        reading = await _gaps(grants, plan, kind, observing=True)
        outcome = Outcome.FAILURE if reading.always else Outcome.WARNING
        can = "cannot be used: it" if reading.always else "can only be observed: managing it"
        return Finding(Check.KIND, outcome, f"{name} {can} takes {', '.join(gaps.always)}")
    if gaps.unknown:
        summary = f"{name} can be managed if it has {', '.join(gaps.unknown)}{limits}"
        return Finding(Check.KIND, Outcome.UNKNOWN, summary)
    return Finding(Check.KIND, Outcome.OK, f"{name} can be managed{limits}")
