"""Indexes, reading our own writes, and catching up."""

import asyncio
import random

import pytest

from controller.kube.errors import Unreachable
from controller.kube.objects import decode_partial
from controller.runtime.informer import Informer
from tests.kube.helpers import running
from tests.runtime.fake_api import THINGS, failing, key, line, typed
from tests.support.clock import now, settle, virtual_time

A = key("a")


@pytest.fixture
def informer(api):
    return Informer(api.client, THINGS, decode_partial, page_size=2)


@pytest.fixture
def heard(informer):
    versions = []
    informer.subscribe(lambda _, new: versions.append(new))
    return versions


@pytest.fixture
def lagging(api, informer):
    """Runs the informer with a watch that delivers nothing until it is told to."""
    api.deliver(0)
    return lambda: running(informer.run())


def agrees(informer, api):
    return set(informer.values()) == set(map(typed, api.all("things")))


@virtual_time
async def test_an_index_follows_every_change_and_leaves_nothing_behind(api, informer):
    def names(value):
        return sorted(obj.metadata.name for obj in informer.by_index("finalizer", value))

    api.put("a", metadata={"finalizers": ["x", "y", "y"]})
    async with running(informer.run()):
        await settle()
        informer.add_index("finalizer", lambda obj: obj.metadata.finalizers)
        for name in "bc":
            api.put(name, metadata={"finalizers": ["y"]})
        await settle()
        assert (names("x"), names("y"), names("z")) == (["a"], ["a", "b", "c"], [])
        api.put("a", metadata={"finalizers": ["z"]})
        api.delete("b")
        await settle()
        assert (names("x"), names("y"), names("z")) == ([], ["c"], ["a"])
        api.delete("a")
        api.delete("c")
        await settle()
    assert informer._indexes["finalizer"]._keys == {}


@virtual_time
async def test_our_write_is_seen_at_once_and_outlasts_older_events(api, informer, heard, lagging):
    api.revision = 7  # so that the versions compared are 9 and 10
    first = api.put("a")
    async with lagging():
        await settle()
        theirs, ours = api.put("a"), api.put("a")
        informer.remember(ours)
        informer.remember(theirs)
        assert informer.get(A) == ours
        latest = api.put("a")
        api.deliver()
        await settle()
    assert heard == [first, ours, latest]


@virtual_time
async def test_a_late_response_does_not_resurrect_a_deleted_object(api, informer):
    async with running(informer.run()):
        await settle()
        response = api.put("a")
        api.delete("a")
        await settle()
        informer.remember(response)
        informer.forget(response)
    assert (informer.get(A), informer.tombstones) == (None, {})


@virtual_time
async def test_a_forgotten_object_stays_gone_but_its_successor_comes(api, informer, heard, lagging):
    first = api.put("a")
    async with lagging():
        await settle()
        edited = api.put("a")
        api.delete("a")
        informer.forget(first)
        informer.remember(edited)
        assert informer.get(A) is None
        successor = api.put("a")
        api.deliver()
        await settle()
        informer.forget(first)
    assert (heard, informer.tombstones) == ([first, None, successor], {})


@virtual_time
async def test_a_remembered_successor_survives_the_old_deletion(api, informer, heard, lagging):
    first = api.put("a")
    async with lagging():
        await settle()
        api.delete("a")
        successor = api.put("a")
        informer.remember(successor)
        api.deliver()
        await settle()
    assert heard == [first, None, successor]


@virtual_time
async def test_a_list_does_not_undo_what_we_learnt_while_it_ran(api, informer, lagging):
    async def write_between_pages(call):
        if "continue" in call.request.query:
            informer.remember(api.put("a"))
            informer.remember(api.put("new"))
            api.delete("b")
            informer.forget(informer.get(key("b")))

    for name in "abc":
        api.put(name)
    api.scripts.append([5, line("ERROR", {"code": 410})])
    async with lagging():
        await settle()
        api.intercept = write_between_pages
        await asyncio.sleep(10)
    assert len(api.made("list")) == 4
    assert agrees(informer, api)


@virtual_time
async def test_an_object_forgotten_on_a_false_404_comes_back(api, informer):
    obj = api.put("a")
    async with running(informer.run()):
        await settle()
        informer.forget(obj)
        await asyncio.sleep(75)
    assert informer.get(A) == obj


@virtual_time
async def test_catching_up_on_a_quiet_resource_takes_no_event(api, informer):
    api.put("a")
    async with running(informer.run()):
        await informer.synced.wait()
        api.put("unrelated", "others")
        await informer.catch_up()
    assert now() == 0


@pytest.mark.parametrize(
    "writes", ["+a", "+b", "-a", "-a +a", "+b +a -b", "+b +c +a -b -c"], ids=repr
)
@virtual_time
async def test_catching_up_waits_for_the_very_last_write(api, informer, lagging, writes):
    api.put("a")
    async with lagging():
        await settle()
        for write in writes.split():
            (api.put if write[0] == "+" else api.delete)(write[1])
        caught_up = asyncio.create_task(informer.catch_up())
        for _ in writes.split():
            await settle()
            assert not caught_up.done()
            api.deliver(1)
        await caught_up
    assert now() < 1
    assert agrees(informer, api)


@virtual_time
async def test_catching_up_does_not_wait_for_later_writes(api, informer, lagging):
    async with lagging():
        await settle()
        api.put("a")
        caught_up = asyncio.create_task(informer.catch_up())
        await settle()
        informer.remember(api.put("b"))
        api.put("c")
        api.deliver(1)
        await caught_up
    assert now() < 1


@virtual_time
async def test_those_who_ask_during_a_catch_up_share_the_next(api, informer, lagging):
    async with lagging():
        await settle()
        api.put("a")
        before = len(api.made("list"))
        first = asyncio.create_task(informer.catch_up())
        await settle()
        api.put("b")
        rest = asyncio.gather(*(informer.catch_up() for _ in range(50)))
        await settle()
        api.deliver(1)
        await first
        await settle()
        assert not rest.done()
        api.deliver(1)
        await rest
    assert len(api.made("list")) - before == 2


@virtual_time
async def test_a_shared_catch_up_outlives_the_caller_who_gives_up(api, informer, lagging):
    async with lagging():
        await settle()
        api.put("a")
        before = len(api.made("list"))
        impatient, patient = (asyncio.create_task(informer.catch_up()) for _ in range(2))
        await settle()
        impatient.cancel()
        await settle()
        api.deliver(1)
        await patient
    assert len(api.made("list")) - before == 1


@pytest.mark.parametrize("fault", ["dead watch", "false 404", "outage"])
@virtual_time
async def test_catching_up_gets_past_a_fault_by_listing(api, informer, lagging, fault):
    obj = api.put("a")
    async with lagging():
        await settle()
        if fault == "false 404":
            informer.forget(obj)
        else:
            api.delete("a")
        if fault == "outage":
            api.intercept = failing(Unreachable(), times=3)
        await informer.catch_up()
    assert now() < 30
    assert agrees(informer, api)


@pytest.mark.parametrize("seed", range(25))
@virtual_time
async def test_no_interleaving_takes_an_object_back_in_time(api, informer, lagging, seed):
    chance = random.Random(seed)
    newest, dead, faults, responses = {}, set(), [], []

    def check(old, new):
        if new is None:
            dead.add(old.metadata.uid)
        elif new.metadata.uid in dead or new.metadata.revision <= newest.get(new.metadata.key, 0):
            faults.append(new)
        else:
            newest[new.metadata.key] = new.metadata.revision

    async def slow(call):
        await asyncio.sleep(chance.random())

    informer.subscribe(check)
    api.intercept = slow
    async with lagging():
        await informer.synced.wait()
        for _ in range(200):
            name, roll = chance.choice("abcd"), chance.random()
            if roll < 0.35:
                responses.append((informer.remember, api.put(name)))
            elif roll < 0.5 and (obj := api.objects.get(("things", name))):
                api.delete(name)
                responses.append((informer.forget, typed(obj)))
            elif roll < 0.8 and responses:
                tell, obj = responses.pop(chance.randrange(len(responses)))
                tell(obj)
            elif roll < 0.83:
                informer._reflector.relist()
            else:
                api.deliver(chance.randrange(5))
            await asyncio.sleep(0.1)
        api.deliver()
        await informer.catch_up()
        assert agrees(informer, api)
        await asyncio.sleep(5)
    assert (faults, informer.tombstones) == ([], {})
