"""A GraphQL mutation is a write: guarded, paced, classified, and closed to whatever only reads."""

from contextlib import aclosing
from itertools import pairwise

import pytest
from prometheus_client import CollectorRegistry

from controller.clock import now
from controller.github import errors
from controller.github.auth import Token
from controller.github.cache.view import Consistency
from controller.github.endpoint import Endpoint
from controller.github.mutations import mutation, outcome
from controller.github.pacing import Rates
from controller.github.pool import ClientPool
from controller.github.priority import RequestPriority
from controller.lifecycle.problems import Superseded
from sandbox.github.effects import Drop, RateLimit
from tests.github.responses import response
from tests.github.traffic import CREATE, CREATING_MUTATION, EDITING_MUTATION, UPDATE, Traffic, edit
from tests.kinds.tables import rows
from tests.offline.organisation import create_repository
from tests.support.clock import virtual_time

MADE = {"data": {"result": {"made": {"id": 7}}}}


def failed(kind, message="No", path=("result",), data=None):
    error = {"type": kind, "message": message, "path": path}
    return {"data": {"result": data}, "errors": [{k: v for k, v in error.items() if v}]}


@rows(
    ("body", "error"),
    {
        "a missing permission": (failed("FORBIDDEN"), errors.Refused),
        "a missing scope": (failed("INSUFFICIENT_SCOPES", path=None), errors.Refused),
        "bad input, with a payload": (failed("UNPROCESSABLE", data={"made": None}), errors.Refused),
        "bad input, without a type": (failed(None), errors.Refused),
        "an unknown ID": (failed("NOT_FOUND"), errors.NotFound),
        "an archived repository": (
            failed("FORBIDDEN", "Repository was archived so is read-only."),
            errors.Archived,
        ),
        "a name that quotes that": (
            failed("UNPROCESSABLE", "Name taken: Repository was archived so is read-only."),
            errors.Refused,
        ),
        "a locked repository": (
            failed("FORBIDDEN", "This repository is locked and cannot be modified."),
            errors.Busy,
        ),
        "a field that this host lacks": (
            {"errors": [{"message": "No", "extensions": {"code": "undefinedField"}}]},
            errors.Refused,
        ),
        "a time-out": ({"errors": [{"message": "Something went wrong"}]}, errors.Unavailable),
        "a breakdown": (failed("SERVICE_UNAVAILABLE"), errors.Unavailable),
        "a payload that is withheld": (
            failed("FORBIDDEN", path=("result", "made"), data={"made": None}),
            errors.Unavailable,
        ),
        "no result, and no error": ({"data": {"result": None}}, errors.Unavailable),
        "a result without the ID": ({"data": {"result": {"made": None}}}, errors.Unavailable),
        "nothing": ({}, errors.Unavailable),
    },
)
def test_an_answer_of_200_can_be_any_failure(body, error):
    with pytest.raises(errors.GitHubError) as raised:
        outcome(CREATING_MUTATION, response(200, body))

    assert type(raised.value) is error
    assert "createThing" in str(raised.value)


def test_what_is_created_reads_as_rest_would_give_it():
    assert outcome(CREATING_MUTATION, response(200, MADE)).body == b'{"id":7}'


@virtual_time
async def test_mutations_and_rest_writes_share_one_pace():
    traffic = Traffic(lambda: 0.05)

    await traffic.start(edit("a", it, reads=0) for it in [UPDATE, EDITING_MUTATION] * 40)

    starts = [each.start for each in traffic.github.writes]
    assert len(starts) == 80
    assert min(later - earlier for earlier, later in pairwise(starts)) > 0.99


@virtual_time
async def test_mutations_that_create_count_against_the_hourly_limit_on_creating():
    traffic = Traffic(lambda: 0.01)

    await traffic.start(edit("a", it, reads=0) for it in [CREATE, CREATING_MUTATION] * 255)

    assert 400 < sum(each.start < 3600 for each in traffic.github.writes) < 500


class Connected:
    """A client of the simulator, and a mutation that would work."""

    def __init__(self, github, pool):
        endpoint, token = Endpoint.parse(github.api_url), Token(github.token.encode())
        self.client = pool.connect("default", endpoint, github.login, token)
        self.reader = self.client.reader(RequestPriority(), Consistency.FRESH, now())
        self.github, self.traffic = github, github.traffic()
        repository = github.rest("GET", create_repository(github, "api"))
        given = {"repositoryId": repository["node_id"], "pattern": "main"}
        self.request = mutation(
            "createBranchProtectionRule", given, (), creates="branchProtectionRule"
        )

    async def send(self, guard=lambda: None):
        return await self.client.writer(RequestPriority()).send(self.request, guard)

    @property
    def rules(self):
        return self.github.state()["repositories"]["api"]["branch_protections"]


def pool(**options):
    return aclosing(ClientPool(Rates(reads=0, writes=0), CollectorRegistry(), **options))


@pytest.fixture
async def connected(github):
    async with pool() as made:
        yield Connected(github, made)


async def test_it_is_logged_as_a_write_and_a_second_create_is_refused(connected):
    made = await connected.send()

    assert made.parse(dict) == {"id": connected.rules["main"]["id"]}
    assert connected.traffic.writes() == ["POST /graphql createBranchProtectionRule"]
    with pytest.raises(errors.Refused, match="Name already protected: main"):
        await connected.send()


async def test_the_guard_can_stop_it(connected):
    def guard():
        raise Superseded("the spec has changed")

    with pytest.raises(Superseded):
        await connected.send(guard)

    assert connected.traffic.requests() == []


async def test_one_that_gets_no_answer_is_not_sent_again(connected):
    connected.github.inject(Drop(applied=True), write=True)

    with pytest.raises(errors.Unavailable):
        await connected.send()

    assert (len(connected.traffic.writes()), [*connected.rules]) == (1, ["main"])


@pytest.mark.parametrize(("limit", "rest_goes_on"), [("primary", True), ("content", False)])
async def test_a_rate_limit_pauses_it(connected, limit, rest_goes_on):
    connected.github.inject(RateLimit(limit, 60), write=True)

    for _ in range(2):
        with pytest.raises(errors.RateLimited):
            await connected.send()

    assert len(connected.traffic.writes()) == 1
    assert (connected.client.gate.paused_for() <= 0) is rest_goes_on


@pytest.mark.parametrize("before", ["", "# query\n", "query Read { viewer { login } } "])
async def test_the_read_path_cannot_send_one(connected, before):
    body, reader = connected.request.body, connected.reader

    with pytest.raises(PermissionError):
        await reader.cache.graphql.ask(reader.priority, before + body["query"], body["variables"])

    assert connected.traffic.requests() == []


async def test_the_client_of_plan_import_and_doctor_cannot_send_one(github):
    async with pool(read_only=True) as made:
        connected = Connected(github, made)

        with pytest.raises(PermissionError):
            await connected.send()

    assert connected.traffic.requests() == []
