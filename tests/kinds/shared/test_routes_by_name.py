"""A host may lack a route by ID. The one by name serves, while the name has not changed hands."""

import pytest

from controller.github.errors import NotFound
from tests.offline.organisation import create_team


@pytest.fixture
def github(github):
    github.api_url = github.simulator.enterprise_url
    github.configure(missing_routes_by_id=["/team/", "^(PATCH|POST) /repositories/"])
    return github


def test_teams_grants_members_and_repositories_are_managed_without_them(engine, github):
    new, login = engine.new, github.member()
    repository = new.repository(topics=["go"], allowForking=False)
    team = new.team(deletionPolicy="Delete")
    access = new.team_access(repository, "platform", deletionPolicy="Revoke")
    membership = new.membership(team, login, deletionPolicy="Revoke")
    environment = new.environment(repository, reviewers=[{"teamSlug": "platform"}])

    engine.establish(repository, team, access, membership, environment)
    engine.edit(team, description="New")
    engine.converge(team)

    held = github.state()["teams"]["platform"]
    assert (held["description"], held["repositories"]) == ("New", {"api": "write"})
    assert login in held["members"]
    engine.delete(access)
    engine.delete(membership)
    held = github.state()["teams"]["platform"]
    assert (held["repositories"], login in held["members"]) == ({}, False)
    engine.delete(team)
    assert github.state()["teams"] == {}


def test_a_slug_that_has_changed_hands_does_not_get_the_grant(engine, github):
    create_team(github, "platform")
    repository = engine.new.repository()
    access = engine.new.team_access(repository, "platform")
    engine.establish(repository)
    engine.apply(access)
    [grant] = engine.compare(access).changes
    github.rest("PATCH", f"/orgs/{github.login}/teams/platform", {"name": "core"})
    create_team(github, "platform")

    with pytest.raises(NotFound):
        engine.send(access, grant)

    assert github.state()["repositories"]["api"]["teams"] == {}
