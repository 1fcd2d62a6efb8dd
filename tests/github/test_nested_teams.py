"""Answers that are shared between passes follow the operator's own changes to nesting."""

from contextlib import aclosing

import pytest
from prometheus_client import CollectorRegistry

from controller.github.auth import Token
from controller.github.cache.view import ANY_AGE, Consistency
from controller.github.endpoint import Endpoint
from controller.github.pacing import Rates
from controller.github.pool import ClientPool
from controller.github.priority import RequestPriority
from controller.github.state import Who
from controller.kinds.shared.people.remote import set_team_member
from controller.kinds.team import remote

SOMEONE = Who("nested-someone", 0)


class Teams:
    """Reads as a reconcile does before it writes, and takes any answer that still holds."""

    def __init__(self, connection, organization):
        self._organization = organization
        self._writer = connection.writer(RequestPriority(urgent=True))
        self.github = connection.reader(RequestPriority(urgent=True), Consistency.FRESH, ANY_AGE)

    async def send(self, request):
        return await self._writer.send(request, lambda: None)

    async def create(self, name, **settings):
        body = {"name": name, "privacy": "closed", **settings}
        await self.send(remote.create_team(self._organization, body))

    async def named(self, name):
        return await self.github.teams.by_name(name)

    async def children(self, team):
        return [child.name for child in await self.github.teams.children(team)]

    async def children_alone(self, team):
        """Has them read on their own, as they are while the list of all teams is outdated."""
        await self.create(f"beside-{team.name}")
        return await self.children(team)


@pytest.fixture
async def teams(github_simulator):
    org = github_simulator.create_org()
    github_simulator.seed({"teams": [{"name": "other", "members": [SOMEONE.login]}]}, org)
    token = Token(github_simulator.create_token(org).value.encode())
    async with aclosing(ClientPool(Rates(0, 0), CollectorRegistry())) as pool:
        endpoint = Endpoint.parse(github_simulator.url)
        made = Teams(pool.connect("nested", endpoint, org.login, token), org.login)
        await made.create("parent")
        yield made
    assert github_simulator.violations(org) == []


async def test_a_member_of_a_new_child_team_is_not_taken_for_a_direct_one(teams):
    parent, user = await teams.named("parent"), await teams.github.people.user(SOMEONE)
    assert await teams.children_alone(parent) == []

    await teams.create("child", parent_team_id=parent.id)
    child = await teams.named("child")
    await teams.send(set_team_member(child, user, "member", invites=False))
    await teams.create("unrelated")

    assert (await teams.github.teams.member(parent, SOMEONE)).direct is False


async def test_a_team_that_is_moved_leaves_one_parent_and_joins_the_other(teams):
    old, new = await teams.named("parent"), await teams.named("other")
    await teams.create("child", parent_team_id=old.id)
    child = await teams.named("child")
    assert [await teams.children_alone(old), await teams.children_alone(new)] == [["child"], []]

    await teams.send(remote.edit_team(child, {"parent_team_id": new.id}))

    assert [await teams.children(old), await teams.children(new)] == [[], ["child"]]


async def test_a_team_that_is_deleted_leaves_its_parent(teams):
    parent = await teams.named("parent")
    await teams.create("child", parent_team_id=parent.id)
    child = await teams.named("child")
    assert await teams.children_alone(parent) == ["child"]

    await teams.send(remote.remove_team(child))

    assert await teams.children(parent) == []
