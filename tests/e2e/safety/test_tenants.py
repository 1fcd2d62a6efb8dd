"""What `spec.access` keeps out, and what a name or a value cannot be made to do."""

from urllib.parse import quote

import pytest

from sandbox.github.effects import Respond
from tests.e2e.safety.estate import Estate, in_repository, is_value, neighbour, reports
from tests.support.manifests import name_of

LIMIT = 48 * 1024


def admit(world, *rules):
    world.edit(world.provider, access=list(rules))
    world.ready(world.provider)


@pytest.mark.parametrize("rules", [[], [{"namespaces": ["other-*"]}]], ids=["none", "others"])
def test_an_object_that_no_rule_admits_causes_no_request(world, estate, rules):
    admit(world, *rules)

    world.apply(*estate.sources, *estate.everything)

    estate.reports("AccessDenied", saying=world.namespace)
    assert world.all_traffic.requests(provider_checks=False) == []
    admit(world, *rules, {"namespaces": ["test-*"]})
    assert estate.ready().held() == estate.declared()


def test_an_object_that_loses_access_is_released_as_under_orphan_with_a_warning(world, estate):
    estate.create()
    admit(world, {"namespaces": ["other-*"]})
    estate.reports("AccessDenied")
    world.suspend(world.provider)
    traffic = world.github_traffic()

    world.delete(*estate.manifests)

    for obj in estate.manifests:
        world.event(obj, "AccessDenied", "left as it is", type="Warning")
    assert traffic.requests(provider_checks=False) == []
    assert estate.held() == estate.declared()


def check_admitted(estate, wanted):
    for case in estate:
        if wanted(case):
            estate.world.ready(case.manifest)
        else:
            estate.world.not_ready(case.manifest, "AccessDenied")
        assert case.read() == (case.declared if wanted(case) else None)


def test_a_rule_with_kinds_admits_those_alone(world, estate):
    estate.prepare()
    kinds = ["GitHubRepository", "GitHubEnvironment", "GitHubActionsVariable"]
    admit(world, {"namespaces": ["*"], "kinds": kinds})

    world.apply(*estate.manifests)

    check_admitted(estate, lambda case: case.kind in kinds)


@pytest.mark.parametrize("glob", ["PAR*", "api"])
def test_a_rule_with_repositories_admits_them_and_what_is_in_them_alone(world, estate, glob):
    estate.prepare()
    admit(world, {"namespaces": ["*"], "repositories": [glob]})

    world.apply(*estate.manifests)

    check_admitted(estate, in_repository if glob == "PAR*" else lambda c: c.id == "repository")


@pytest.mark.parametrize(("old", "new"), [("mine-1", "theirs"), ("theirs", "mine-1")])
def test_a_rename_crosses_a_rule_in_neither_direction(world, old, new):
    repository = world.new.repository(old)
    world.establish(repository)
    admit(world, {"namespaces": ["*"], "repositories": ["mine-*"]})

    world.edit(repository, name=new)

    world.not_ready(repository, "AccessDenied")
    assert list(world.github.state()["repositories"]) == [old]


def test_a_denied_object_neither_keeps_a_thing_nor_inherits_it(world, estate):
    estate.create()
    tenant = neighbour(world)
    admit(world, {"namespaces": [tenant.namespace]})
    estate.reports("AccessDenied")

    admitted = Estate(tenant).destructive().create()

    assert admitted.held() == admitted.declared()
    world.delete(*admitted.manifests)
    assert admitted.held() == admitted.nothing()


def test_a_credential_is_refused_as_a_source(world):
    estate = Estate(world, is_value).prepare()
    traffic = world.github_traffic()

    for case in estate:
        case.apply(valueFrom={"secretKeyRef": {"name": name_of(world.credential), "key": "token"}})

    estate.reports("InvalidDesiredState", saying="credential")
    assert traffic.requests(provider_checks=False) == []


def test_a_value_over_the_limit_is_refused_without_a_request_and_one_at_it_is_taken(world):
    estate = Estate(world, is_value).prepare()
    traffic = world.github_traffic()

    for case in estate:
        case.edit("x" * (LIMIT + 1))
        case.apply()

    estate.reports("InvalidDesiredState", saying="48 KB")
    assert traffic.requests(provider_checks=False) == []
    for case in estate:
        case.edit("x" * LIMIT)
    assert set(estate.ready().held().values()) == {"x" * LIMIT}


def test_a_reserved_name_is_refused_in_any_letter_case(world):
    estate = Estate(world, is_value).prepare()
    traffic = world.github_traffic()

    for case in estate:
        case.apply(name="github_token")

    estate.reports("InvalidDesiredState", saying="GITHUB_")
    assert traffic.requests(provider_checks=False) == []


@pytest.mark.parametrize("name", ["../../../repos/x/y?a=1#b", '%2e%2e/"}{ \x1b[2J\r\nX: y', ".."])
def test_a_hostile_name_stays_one_segment_or_is_refused(world, name):
    github, new = world.github, world.new
    repository, team = new.repository(), new.team()
    world.establish(repository, team)
    objects = [
        new.repository(name, meta="named"),
        new.repository("copy", template={"owner": name, "repository": name}),
        new.team(name, meta="named"),
        new.member(name, meta="named"),
        new.membership(team, name, meta="named"),
        new.collaborator(repository, name, meta="named"),
        new.team_access(repository, name, meta="named"),
        new.environment(repository, name, meta="named"),
        new.ruleset(repository, name, meta="named"),
        new.ruleset(repository, bypassActors=[{"actorType": "User", "username": name}]),
    ]
    traffic = world.github_traffic()

    world.apply(*objects)

    for obj in objects:
        world.wait(obj, lambda stored: True)
    segments = {segment for each in traffic.log() for segment in each.path.split("/")}
    carrying = {each for each in segments if "." in each or "%" in each}
    assert carrying == (set() if name == ".." else {quote(name, safe="")})
    assert not [each for each in traffic.log() if "a=1" in each.query]
    assert list(github.state()["repositories"]) == ["api"]
    reports(world, objects[0], "InvalidDesiredState", saying="spec.name")
    github.violations()  # GitHub's description has its own opinion of such names


def test_a_clone_token_reaches_no_log_status_or_event(world):
    repository = world.new.repository(description="Private")
    world.establish(repository)
    found = world.github.find(f"/repos/{world.github.login}/api")
    # It rotates, so the one that the operator sees is pinned.
    assert "temp_clone_token" in found
    marked = Respond(200, found | {"temp_clone_token": world.secret_value()})

    with world.github.inject(marked, method="GET", path=r"^/repositories/\d+$", times=None) as seen:
        world.settled_quietly(repository)
        assert seen.hits()
