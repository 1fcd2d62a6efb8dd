"""A resource that may be refused. `tests/health/test_optional_kinds.py` has a real API server."""

import asyncio
import json

import pytest

from controller.kube.errors import Forbidden, NotFound, Unreachable
from controller.kube.objects import decode_partial
from controller.runtime.optional import RETRY_INTERVAL, OptionalInformer, Refusal
from tests.kube.helpers import running
from tests.runtime.fake_api import THINGS, key
from tests.support.clock import now, settle, virtual_time

HOUR = 3600
MISSING, DENIED = NotFound(404, "NotFound"), Forbidden(403, "Forbidden")


@pytest.fixture
def informer(api):
    return OptionalInformer(api.client, THINGS, decode_partial)


def refusing(error, verbs=("list", "watch"), served=("things",)):
    """An interceptor. `served` is the answer of discovery, or its error."""

    async def intercept(call):
        if call.verb in verbs:
            raise error
        if call.plural == "selfsubjectreviews":
            return json.dumps({"status": {"userInfo": {"username": "operator"}}})
        if call.request.path == THINGS.group_path:
            if isinstance(served, Exception):
                raise served
            return json.dumps({"resources": [{"name": name} for name in served]})
        return None

    return intercept


@pytest.mark.parametrize(
    ("error", "served", "installed"),
    [
        pytest.param(MISSING, (), False, id="no CRD"),
        pytest.param(DENIED, ("others",), False, id="no CRD and no role"),
        pytest.param(DENIED, ("things",), True, id="no role"),
        pytest.param(DENIED, DENIED, True, id="no role, and no discovery"),
        pytest.param(DENIED, MISSING, True, id="no role, and the group is not listed"),
    ],
)
@virtual_time
async def test_a_refusal_is_quiet_cheap_and_ends_by_itself(
    api, informer, logs, error, served, installed
):
    thing, api.intercept = api.put("a"), refusing(error, served=served)
    async with running(informer.run()):
        await asyncio.sleep(HOUR)
        assert informer.refusal == Refusal(installed, forbidden=error is DENIED)
        assert (informer.synced.is_set(), informer.stale_for(), len(informer)) == (True, 0, 0)
        assert len(logs) == 1
        assert len(api.calls) < 2.2 * HOUR / RETRY_INTERVAL

        api.intercept = None
        await asyncio.sleep(1.1 * RETRY_INTERVAL)
        assert (informer.refusal, informer.get(key("a"))) == (None, thing)


@virtual_time
async def test_an_outage_is_no_refusal(api, informer):
    api.intercept = refusing(Unreachable())
    async with running(informer.run()):
        await asyncio.sleep(HOUR)
        assert (informer.refusal, informer.synced.is_set()) == (None, False)
        assert informer.stale_for() == pytest.approx(HOUR)


@virtual_time
async def test_with_only_the_watch_forbidden_objects_leave_once_and_stay_out(api, informer):
    heard = []
    informer.subscribe(lambda _, new: heard.append(new))
    thing, api.intercept = api.put("a"), refusing(DENIED, ["watch"])
    async with running(informer.run()):
        await asyncio.sleep(HOUR)
        informer.remember(api.put("a"))
        await asyncio.wait_for(informer.catch_up(), 1)
    assert heard == [thing, None]


@virtual_time
async def test_catching_up_does_not_trust_an_earlier_refusal(api, informer):
    api.intercept = refusing(MISSING)
    async with running(informer.run()):
        await settle()
        thing, api.intercept, asked = api.put("a"), None, now()
        await informer.catch_up()
        assert informer.get(key("a")) == thing
        assert now() - asked < 1


@virtual_time
async def test_catching_up_finds_that_an_open_watch_has_outlived_its_role(api, informer):
    api.put("a")
    async with running(informer.run()):
        await asyncio.sleep(10)
        api.intercept = refusing(DENIED)
        await asyncio.wait_for(informer.catch_up(), 1)
        assert (informer.refusal.username, len(informer)) == ("operator", 0)
