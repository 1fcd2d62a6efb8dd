"""Repository settings, archiving, nested teams, roles, variables and unknown rule types."""

import pytest

from sandbox.kube import reference
from tests.e2e.walk import walk
from tests.offline.organisation import CUSTOM_ROLES, create_repository, create_team
from tests.support.manifests import ref
from tests.support.waiting import becomes
from tests.support.world import message, reason

SWITCHES = ("allow_forking", "web_commit_signoff_required", "allow_update_branch")


def repository(world, name="api"):
    return world.github.state()["repositories"][name]


def test_repository_switches(world):
    def spec(on):
        merges = {"allowUpdateBranch": on}
        return {"allowForking": on, "webCommitSignoffRequired": on, "mergeOptions": merges}

    walk(
        world,
        world.new.repository(),
        first=(spec(True), [True] * 3),
        second=(spec(False), [False] * 3),
        read=lambda: [repository(world)[name] for name in SWITCHES],
        put_first=lambda: world.github.rest(
            "PATCH", f"/repos/{world.github.login}/api", dict.fromkeys(SWITCHES, True)
        ),
    )


def test_default_branch(world):
    path = create_repository(world.github, "api")
    world.github.simulator.push(world.github.org, "api", "next")

    walk(
        world,
        world.new.repository(),
        first=({"defaultBranch": "next"}, "next"),
        second=({"defaultBranch": "main"}, "main"),
        read=lambda: repository(world)["default_branch"],
        put_first=lambda: world.github.rest("PATCH", path, {"default_branch": "next"}),
    )


def test_a_default_branch_that_does_not_exist_yet_is_set_once_it_does(world):
    create_repository(world.github, "api")
    api = world.new.repository(defaultBranch="next", topics=["kept"])
    world.apply(api)

    assert "next" in message(world.not_ready(api, "ReconciliationFailed"))
    assert repository(world)["topics"] == ["kept"]

    world.github.simulator.push(world.github.org, "api", "next")
    world.request_pass(api)
    world.ready(api)
    assert repository(world)["default_branch"] == "next"


def test_archived(world):
    path = f"/repos/{world.github.login}/api"

    walk(
        world,
        world.new.repository(vulnerabilityAlerts=True),
        first=({"archived": True}, True),
        second=({"archived": False}, False),
        read=lambda: repository(world)["archived"],
        put_first=lambda: world.github.rest("PATCH", path, {"archived": True}),
    )


def test_archiving_comes_after_the_children_and_unarchiving_before_all(world):
    api = world.new.repository(archived=True, topics=["old"])
    source = world.new.source("region", value="eu")
    environment = world.new.environment(api)
    variable, ruleset = world.new.variable(environment, source), world.new.ruleset(api)

    world.apply(variable, ruleset, environment, api)
    world.not_ready(api, "RepositoryInUse")
    world.apply(source)

    world.ready(api)
    assert world.all_traffic.log(write=True)[-1].body == {"archived": True}
    for child in (environment, variable, ruleset):
        world.settled_quietly(child)

    world.edit(ruleset, enforcement="disabled")
    world.not_ready(ruleset, "RepositoryArchived")
    traffic = world.github_traffic()
    world.edit(api, archived=False, topics=["new"])

    world.ready(api)
    world.ready(ruleset)
    assert traffic.log(write=True)[0].body == {"archived": False}
    assert max(each.status for each in traffic.log(write=True)) < 300
    assert repository(world)["topics"] == ["new"]


def test_parent_team(world):
    one, two = world.new.team("one"), world.new.team("two")
    number = world.establish(two, one)["status"]["teamId"]
    child, path = world.new.team("child"), f"/orgs/{world.github.login}/teams/child"

    def parent():
        return world.github.state()["teams"]["child"]["parent"]

    walk(
        world,
        child,
        first=({"parentTeamRef": ref(one)}, "one"),
        second=({"parentTeamRef": ref(two)}, "two"),
        read=parent,
        put_first=lambda: world.github.rest("PATCH", path, {"parent_team_id": number}),
    )

    world.edit(child, parentTeamRef={})
    world.ready(child)
    assert parent() is None


def test_a_cycle_of_teams_is_reported_and_clears_when_it_is_broken(world):
    new = world.new
    a, b = new.team("a", parentTeamRef={"name": "b"}), new.team("b", parentTeamRef={"name": "a"})
    below = new.team("below", parentTeamRef={"name": "a"})
    world.apply(below, a, b)

    assert "a -> b -> a" in message(world.not_ready(a, "InvalidDesiredState"))
    assert "b -> a -> b" in message(world.not_ready(b, "InvalidDesiredState"))
    world.not_ready(below, "DependencyUnavailable")
    assert world.all_traffic.writes() == []

    world.edit(b, parentTeamRef=None)
    world.ready(below)
    world.edit(b, parentTeamRef={"name": "a"})
    world.not_ready(a, "InvalidDesiredState")
    world.edit(a, parentTeamRef={"name": None})

    world.ready(b)
    parents = {slug: team["parent"] for slug, team in world.github.state()["teams"].items()}
    assert parents == {"a": None, "b": "a", "below": "a"}


@pytest.mark.parametrize("holders", ["teams", "collaborators"])
def test_custom_roles_and_both_spellings(world, holders):
    github, api = world.github, world.new.repository()
    github.configure(custom_roles=CUSTOM_ROLES)
    world.establish(api)
    if holders == "teams":
        who = create_team(github, "crew")["slug"]
        path = f"/orgs/{github.login}/teams/crew/repos/{github.login}/api"
        access = world.new.team_access(api, who)
    else:
        who = github.member()
        path = f"/repos/{github.login}/api/collaborators/{who}"
        access = world.new.collaborator(api, who)

    walk(
        world,
        access,
        first=({"permission": "release manager"}, "Release Manager"),
        second=({"permission": "write"}, "write"),
        read=lambda: repository(world)[holders][who],
        put_first=lambda: github.rest("PUT", path, {"permission": "Release Manager"}),
        optional=False,
    )

    world.edit(access, permission="read")
    world.ready(access)
    assert repository(world)[holders][who] == "read"
    world.edit(access, permission="No Such Role")
    world.not_ready(access, "ReconciliationFailed")
    assert repository(world)[holders][who] == "read"


def variable_in(world, **value):
    api = world.new.repository()
    world.establish(api)
    spec = {"name": "REGION", "target": {"repositoryRef": ref(api)}}
    return world.new.object("GitHubActionsVariable", "region", spec, **value)


def region(world):
    return repository(world)["variables"]["REGION"]["value"]


def test_inline_value(world):
    path = f"/repos/{world.github.login}/api/actions/variables/REGION"

    walk(
        world,
        variable_in(world),
        first=({"value": "eu\n"}, "eu\n"),
        second=({"value": "0123"}, "0123"),
        read=lambda: region(world),
        put_first=lambda: world.github.rest("PATCH", path, {"value": "eu\n"}),
        optional=False,
    )


def test_a_variable_follows_its_config_map(world):
    variable = variable_in(world, valueFrom={"configMapKeyRef": {"name": "settings", "key": "k"}})
    settings = {**reference("v1", "ConfigMap", "settings", world.namespace), "data": {"k": "eu"}}
    world.apply(variable)
    assert "ConfigMap" in message(world.not_ready(variable, "SourceUnavailable"))

    world.apply(settings)
    world.ready(variable)
    assert region(world) == "eu"
    world.kube.patch(settings, {"data": {"k": "us"}})
    becomes(lambda: region(world), "us")
    world.settled_quietly(variable)

    world.kube.delete(settings)
    world.not_ready(variable, "SourceUnavailable")
    assert region(world) == "us"
    world.edit(variable, valueFrom=None, value="inline")
    world.ready(variable)
    assert region(world) == "inline"


def test_a_rule_type_that_github_adds_later_passes_through(world):
    world.github.configure(ruleset_defaults={"new_rule": {"strict": False}})
    api = world.new.repository()
    ruleset = world.new.ruleset(api, rules=[{"type": "new_rule", "parameters": {"level": 1}}])
    world.establish(api, ruleset)

    world.edit(ruleset, rules=[{"type": "new_rule", "parameters": {"level": 2}}])

    assert reason(world.ready(ruleset)) == "RulesetUpdated"
    world.settled_quietly(ruleset)
    [rule] = repository(world)["rulesets"]["main"]["rules"]
    assert rule == {"type": "new_rule", "parameters": {"level": 2, "strict": False}}
    # GitHub's published description cannot know of a later type.
    assert all("rules" in str(each) for each in world.github.violations())
