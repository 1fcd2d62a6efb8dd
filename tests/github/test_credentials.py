"""Whose a credential is, what it sees and when it expires, whatever a 304 leaves out."""

from contextlib import aclosing
from datetime import UTC, datetime

import pytest
from prometheus_client import CollectorRegistry

from controller.clock import now
from controller.github.auth import App, Token
from controller.github.cache.view import Consistency
from controller.github.endpoint import Endpoint
from controller.github.errors import AccessLost, Refused, Unauthorized
from controller.github.pacing import Rates
from controller.github.pool import ClientPool
from controller.github.priority import RequestPriority
from sandbox.github.effects import Respond
from tests.github.responses import GITHUB_NOW

DAY = 24 * 3600
ABSENT = 999_999_999


@pytest.fixture
async def connect(github):
    async with aclosing(ClientPool(Rates(0, 0), CollectorRegistry())) as pool:

        def connect(made):
            credential = (
                App(str(made.id), made.installation_id, made.private_key.encode())
                if hasattr(made, "private_key")
                else Token(getattr(made, "value", made).encode())
            )
            return pool.connect("one", Endpoint.parse(github.api_url), github.login, credential)

        yield connect


@pytest.fixture
def other(github):
    """Another organisation, with a private repository."""
    org = github.simulator.create_org()
    body = {"name": "own", "private": True}
    github.simulator.rest(org.token, "POST", f"/orgs/{org.login}/repos", body)
    return org


def reader(client):
    return client.reader(RequestPriority(urgent=True), Consistency.FRESH, now())


async def test_an_app_of_another_organisation_reads_nothing(github, other, connect):
    client = connect(github.simulator.create_app(other))

    with pytest.raises(Unauthorized, match=f"not installed on the organisation {github.login}"):
        await client.verify()
    with pytest.raises(Unauthorized):
        await reader(client).repositories.by_id(ABSENT)
    with pytest.raises(Unauthorized):
        await reader(client).teams.by_id(ABSENT)


async def test_an_app_with_the_id_of_its_other_installation_is_told_the_right_one(github, connect):
    app = github.simulator.create_app(github.org)
    github.inject(Respond(200, {"id": 7}), path="/installation$")

    with pytest.raises(Unauthorized, match=f"on {github.login} is 7, not {app.installation_id}"):
        await connect(app).verify()


async def test_an_installation_that_cannot_be_asked_about_is_known_by_its_repositories(
    github, other, connect
):
    for org in (github.org, other):
        github.simulator.inject(org, Respond(403), path="/installation$", times=None)

    assert await reader(connect(github.simulator.create_app(github.org))).repositories.sees_all()
    client = connect(github.simulator.create_app(other))
    with pytest.raises(AccessLost):
        await reader(client).repositories.by_id(ABSENT)


@pytest.mark.parametrize("member", [False, True], ids=["a stranger's", "an owner's"])
async def test_a_fine_grained_token_of_another_owner_is_rejected(github, other, connect, member):
    user = github.credential.user if member else None
    client = connect(github.simulator.create_token(other, kind="fine-grained", user=user))

    with pytest.raises(Unauthorized, match=f"is for {other.login}, not {github.login}"):
        await client.verify()
    with pytest.raises(Refused):
        await reader(client).repositories.by_id(ABSENT)


async def test_a_strangers_fine_grained_token_is_rejected_though_it_sees_nothing(github, connect):
    token = github.simulator.create_token(github.simulator.create_org(), kind="fine-grained")

    with pytest.raises(Unauthorized, match=f"is not a member of {github.login}"):
        await connect(token).verify()


@pytest.mark.parametrize("permissions", [{}, {"members": "read"}, {"administration": "write"}])
@pytest.mark.parametrize("private", [False, True])
async def test_its_own_fine_grained_token_passes_and_is_then_checked_at_no_cost(
    github, connect, permissions, private
):
    github.rest("POST", f"/orgs/{github.login}/repos", {"name": "api", "private": private})
    token = github.simulator.create_token(github.org, kind="fine-grained", permissions=permissions)
    await connect(token).verify()
    traffic = github.traffic()

    await connect(token).verify()

    assert [each.status for each in traffic.log()] == [304]


async def test_a_token_sees_every_repository_for_as_long_as_it_has_the_scope(github, connect):
    # Without `admin:org`, counting the repositories cannot make up for the scopes.
    token = github.simulator.create_token(github.org, scopes=["repo", "read:org"])
    client = connect(token)

    for _ in range(3):
        assert (await reader(client).people.credential_role()).owner
        assert await reader(client).repositories.by_id(ABSENT) is None
    github.simulator.update_credential(token, scopes=["read:org"])
    with pytest.raises(AccessLost):
        await reader(client).repositories.by_id(ABSENT)


async def test_an_expiry_outlasts_a_304_and_does_not_pass_to_the_next_token(github, connect):
    for days in (20, None, 3):
        token = github.simulator.create_token(github.org, expires_in=days and days * DAY)
        traffic = github.traffic()
        for _ in range(3):
            expiry = await connect(token).verify()
            assert (expiry and round(expiry.left / DAY)) == days
        assert [each.status for each in traffic.log()] == [200, 304, 304]


@pytest.mark.parametrize(
    ("header", "hour"),
    [
        ("2099-01-01 12:00:00 UTC", 12),
        ("2099-01-01 12:00:00 -0700", 19),
        ("9999-12-31 23:59:59 -0700", None),
        (f"{datetime.fromtimestamp(GITHUB_NOW, UTC):%F %T} UTC", None),
        ("never", None),
    ],
)
async def test_an_expiry_that_makes_no_sense_is_left_out(github, connect, header, hour):
    headers = {"github-authentication-token-expiration": header}
    github.inject(Respond(200, {"id": 1, "login": github.login}, headers), path="/orgs/[^/]+")

    expiry = await connect(github.token).verify()

    assert (expiry and expiry.at) == (hour and datetime(2099, 1, 1, hour, tzinfo=UTC))
