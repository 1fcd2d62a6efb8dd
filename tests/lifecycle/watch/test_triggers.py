"""Which objects a change in the cluster gets reconciled, and whether with fresh reads."""

import asyncio
from functools import partial

import pytest
from prometheus_client import CollectorRegistry

from controller.api.reasons import Reason
from controller.api.references import Ref
from controller.cli.crds import MODELS
from controller.kube.objects import Annotations, ObjectMeta, PartialObject
from controller.lifecycle.reconcile.object_state import ObjectStates
from controller.lifecycle.watch.triggers import Triggers
from controller.runtime.controller import Controller, Done
from controller.runtime.metrics import RuntimeMetrics
from controller.runtime.secrets import Secrets
from tests.lifecycle.objects import (
    cache_of,
    deleting,
    edited,
    environment,
    grant,
    not_ready,
    provider,
    put,
    ref_of,
    remove,
    repository,
    team,
    variable,
    with_metadata,
    with_status,
)
from tests.support.clock import now, virtual_time

FRESH, CACHED = "fresh", "cached"


class Watched:
    """A cache with its triggers, and workers that only note what they are given."""

    def __init__(self, *objects, leading=True):
        self.cache, self.states, self._seen = cache_of(*objects), ObjectStates(), []
        self.secrets = Secrets(client=None)
        self.secrets.informer.synced.set()
        metrics = RuntimeMetrics(CollectorRegistry())
        self._controllers = {
            it.kind: Controller(it.kind, partial(self._note, it.kind), workers=1, metrics=metrics)
            for it in MODELS
        }
        self.triggers = Triggers(self.cache, self.states, self._controllers, lambda: leading)
        self.triggers.watch_sources(self.secrets)
        for model in MODELS:
            self.triggers.watch(model)

    async def _note(self, kind, key):
        if obj := self.cache.get(Ref(kind, key)):
            state = self.states.of(obj)
            reads = CACHED if state.refresh_after is None and state.webhook_at is None else FRESH
            self._seen.append((key.name, reads, now()))
        return Done()

    async def reconciles(self):
        """Each one of the next two minutes: the object's name, its reads and its time."""
        async with asyncio.TaskGroup() as group:
            for each in self._controllers.values():
                group.create_task(each.run())
            await asyncio.sleep(120)
            for each in self._controllers.values():
                await each.drain(1)
        return self._seen

    async def woken(self):
        return {name: reads for name, reads, _ in await self.reconciles()}


API, CREW = repository("api", 1), team("crew", 2)
PRODUCTION, GRANT = environment("production", 3), grant("crew", 2, meta="grant")
GUARDED = environment("production", 3, waitTimer=5)
REGION = variable(
    PRODUCTION, recorded=True, valueFrom={"secretKeyRef": {"name": "values", "key": "region"}}
)
CLUSTER = (API, CREW, PRODUCTION, GRANT, REGION)
IN_API = dict.fromkeys(("production", "grant", "region"), FRESH)
RIVAL = with_status(
    not_ready(repository(meta="rival"), Reason.OWNERSHIP_CONFLICT), owned_by="default/api"
)
UNCHANGED = dict.fromkeys(("api", "crew", "production", "grant", "region"), CACHED)

# What the cluster holds besides, the object's new version, and what is reconciled.
CHANGES = {
    "a resync": ([], API, {"api": CACHED}),
    "our own status write": ([], with_status(API, description="a"), {}),
    "an edit": ([], edited(API, description="a"), {"api": FRESH}),
    "a request": ([], with_metadata(API, annotations=Annotations("now")), {"api": FRESH}),
    "a deletion": ([], deleting(API), {"api": FRESH}),
    "our finalizer taken": ([], with_metadata(API, finalizers=()), {"api": FRESH}),
    "our finalizer added": ([with_metadata(API, finalizers=())], API, {}),
    "a new object": ([], repository("web"), {"web": FRESH}),
    "a parent's declared name": ([], edited(API, name="web"), {"api": FRESH, **IN_API}),
    "a parent's name in GitHub": ([], with_status(API, name="web"), IN_API),
    "a parent's ID": ([], with_status(API, repository_id=9), IN_API),
    "a parent archived": ([], with_status(API, archived=True), IN_API),
    "a parent's readiness": ([], not_ready(API, Reason.NAME_TAKEN), IN_API),
    "a child with no verdict has nothing to refresh": (
        [repository("web"), environment("new", repositoryRef={"name": "web"})],
        repository("web", 9),
        {"new": CACHED},
    ),
    "protection applied": ([GUARDED], with_status(GUARDED, applied_spec="a"), {"region": FRESH}),
    "no protection declared": ([], with_status(PRODUCTION, applied_spec="a"), {}),
    "a team's slug, old and new": (
        [not_ready(grant("squad"), Reason.DEPENDENCY_UNAVAILABLE)],
        with_status(CREW, slug="squad"),
        {"grant": FRESH, "squad": FRESH},
    ),
    "a team's parent": (
        [team("leaf", 4, parentTeamRef={"name": "crew"})],
        with_status(CREW, parent_team_id=9),
        {"grant": FRESH, "leaf": FRESH},
    ),
    "an owner's edit": ([RIVAL], edited(API, description="a"), {"api": FRESH, "rival": FRESH}),
    "an owner's status write": ([RIVAL], with_status(API, description="a"), {}),
    "a provider's edit": (
        [RIVAL],
        edited(provider(), suspended=True),
        {**UNCHANGED, "default": FRESH, "rival": FRESH},
    ),
    "a child's progress, while archiving waits": (
        [not_ready(API, Reason.REPOSITORY_IN_USE)],
        with_status(REGION, applied_spec="a"),
        {"api": CACHED},
    ),
}


@pytest.mark.parametrize(("others", "new", "expected"), CHANGES.values(), ids=CHANGES)
@virtual_time
async def test_a_change(others, new, expected):
    watched = Watched(*CLUSTER, *others)
    put(watched.cache, new)
    assert await watched.woken() == expected


REMOVALS = {
    "a leaf": ([], REGION, {}),
    "a parent": ([], PRODUCTION, {"region": FRESH}),
    "an owner": ([RIVAL], API, {"rival": FRESH, **IN_API}),
    "what a deletion waits for": ([deleting(PRODUCTION)], REGION, {"production": CACHED}),
    "a provider's user": ([deleting(provider())], REGION, {"default": CACHED}),
    "a team that only GitHub knew to be nested": (
        [deleting(not_ready(team("root", 4), Reason.TEAM_IN_USE))],
        CREW,
        {"root": CACHED, "grant": FRESH},
    ),
}


@pytest.mark.parametrize(("others", "gone", "expected"), REMOVALS.values(), ids=REMOVALS)
@virtual_time
async def test_a_removal(others, gone, expected):
    watched = Watched(*CLUSTER, *others)
    watched.states.of(gone)
    remove(watched.cache, gone)
    assert await watched.woken() == expected
    assert watched.states.peek(gone) is None


SECRETS = {"values": {"region": FRESH}, "credential": {**UNCHANGED, "default": FRESH}, "other": {}}


@pytest.mark.parametrize(("name", "expected"), SECRETS.items(), ids=SECRETS)
@virtual_time
async def test_a_change_to_a_secret(name, expected):
    watched, secret = Watched(*CLUSTER), PartialObject(ObjectMeta(name, "default"))
    watched.secrets.informer.watched_change(secret.metadata.key, secret)
    assert await watched.woken() == expected


@virtual_time
async def test_a_standby_only_queues_the_object_for_when_it_leads():
    watched = Watched(*CLUSTER, leading=False)
    put(watched.cache, edited(API, name="web"))
    assert await watched.woken() == {"api": CACHED}


@pytest.mark.parametrize(("failing", "at"), [(False, 11), (True, 70)])
@virtual_time
async def test_a_flood_of_webhooks_is_one_reconcile_some_time_after_the_last(failing, at):
    watched = Watched(API)
    await asyncio.sleep(10)
    watched.states.of(API).begin(API, now())
    watched.states.of(API).note_failure(retrying=failing)
    for _ in range(5):
        watched.triggers.enqueue_from_webhook(ref_of(API))
    assert await watched.reconciles() == [("api", FRESH, at)]


@virtual_time
async def test_edits_go_before_webhooks_and_those_before_drift_checks():
    check, event, edit = (repository(name, n) for n, name in enumerate(("a", "b", "c"), 1))
    watched = Watched(check, event, edit)
    put(watched.cache, check)
    watched.triggers.enqueue_from_webhook(ref_of(event))
    put(watched.cache, edited(edit, description="a"))
    assert [*await watched.woken()] == ["c", "b", "a"]
