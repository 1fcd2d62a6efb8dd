"""Observe mode: the same look at GitHub, with the differences put in status and never sent."""

from collections.abc import Iterable, Iterator
from itertools import islice

from controller.api.base import Drift, ScopeRef
from controller.clock import now
from controller.github.cache.view import Consistency
from controller.github.classify import readable
from controller.github.errors import Refused
from controller.github.pacing import RequestPriority
from controller.github.pool import OrgClient
from controller.lifecycle.change import Change, Verb, shown
from controller.lifecycle.comparison import Comparison, ParentGone, compare
from controller.lifecycle.decide.location import Location, ParentChain, without_identity
from controller.lifecycle.kind import AnyKind, Site
from controller.lifecycle.problems import Drifted, Invited, Problem, Waiting
from controller.lifecycle.reconcile.sending import ManagedReconciliation
from controller.lifecycle.site import seen_missing

MAX_DRIFT = 20
UNCOMPARED = "a secret's value cannot be read, so it is not compared"


async def observe(
    kind: AnyKind, run: ManagedReconciliation, location: Location, site: Site, connection: OrgClient
) -> str:
    """Returns a note for the Ready message, or raises why the object is not Ready."""
    found = await _compare(kind, run, location.scope_ref, site, connection)
    if not found.observation.exists and not found.obstacle:
        # Without this, children would go on as if the thing were there.
        run.status = without_identity(run.status, location.provider)
    run.status = run.status.in_scope(found.site.scope_ref)
    drift, problem = _verdict(found, run.spec.external_name)
    run.set_status(**found.observation.fields)
    run.set_status(drift=drift, applied_spec=run.spec.fingerprint())
    if problem:
        raise problem
    notes = (found.observation.note, UNCOMPARED if found.changes else "")
    return "; ".join(filter(None, notes))


def check_parents_exist(run: ManagedReconciliation, found: ParentChain) -> None:
    """What would live in a thing that is missing is missing too. That is drift, and no wait."""
    for ref, parent in found.parents:
        if seen_missing(parent.status):
            subject = readable(run.spec.external_name)
            run.status = without_identity(run.status, found.provider)
            drift = (Drift(action=Verb.CREATE.value, subject=subject),)
            run.set_status(drift=drift, applied_spec=run.spec.fingerprint())
            raise Drifted(f"managing this would create {subject}, once {ref} exists in GitHub")


async def _compare(
    kind: AnyKind,
    run: ManagedReconciliation,
    scope_ref: ScopeRef,
    site: Site,
    connection: OrgClient,
) -> Comparison:
    """Shared answers may confirm what status says already. News is read exactly."""
    state, obj = run.state, run.obj
    request_priority = RequestPriority(
        urgent=state.refresh_after is not None, from_webhook=state.webhook_at is not None
    )
    if (not_before := run.cached_not_before(connection.gate.stretch)) is not None:
        try:
            found = await compare(
                kind,
                obj,
                scope_ref,
                site,
                connection.reader(request_priority, Consistency.CACHED, not_before),
            )
        except (Problem, Refused, ParentGone):
            pass
        else:
            drift, problem = _verdict(found, obj.spec.external_name)
            expected = problem is None or problem.reason == obj.status.reason
            if expected and drift == obj.status.drift:
                return found
    recent = max(state.news_at or run.started, now() - run.context.schedule.shelf_life)
    return await compare(
        kind, obj, scope_ref, site, connection.reader(request_priority, Consistency.FRESH, recent)
    )


def _verdict(found: Comparison, name: str) -> tuple[tuple[Drift, ...], Problem | None]:
    if changes := [change for change in found.changes if change.certain]:
        return _drift(changes), Drifted(f"managing this would {'; '.join(map(str, changes))}")
    problem = found.problem
    if isinstance(problem, Waiting) and not isinstance(problem, Invited):
        # The spec names something that GitHub lacks, and under Observe nothing will supply it.
        verb = Verb.UPDATE if found.observation.exists else Verb.CREATE
        drift = Drift(action=verb.value, subject=readable(name))
        return (drift,), Drifted(f"GitHub differs from the spec: {problem.message}")
    return (), problem


def _drift(changes: Iterable[Change]) -> tuple[Drift, ...]:
    return tuple(islice((each for change in changes for each in _entries(change)), MAX_DRIFT))


def _entries(change: Change) -> Iterator[Drift]:
    action, subject = change.verb.value, readable(change.subject)
    if change.verb is not Verb.UPDATE or not change.differences:
        yield Drift(action=action, subject=subject)
        return
    for each in change.differences:
        if not each.unknown:
            actual = "" if each.hidden or each.old is None else shown(each.old)
            wanted = "" if each.hidden else shown(each.new)
            field = readable(each.field)
            yield Drift(action=action, subject=subject, field=field, actual=actual, wanted=wanted)
