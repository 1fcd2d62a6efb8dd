"""What takes the running operator: being woken by a repository, and keeping an App's ID."""

from tests.support.world import message


def test_it_follows_its_repositories_as_they_arrive(world):
    github, new = world.github, world.new
    api, web = new.repository("api"), new.repository("web")
    app = github.simulator.register_app(github.org)
    actors = [{"actorType": "Integration", "appSlug": app.slug}]
    baseline = new.organization_ruleset(covering=[api, web], bypassActors=actors)

    def covered():
        conditions = github.state()["rulesets"]["baseline"]["conditions"]
        return conditions["repository_id"]["repository_ids"]

    world.apply(baseline)
    assert "api does not exist" in message(world.not_ready(baseline, "DependencyUnavailable"))
    assert github.state()["rulesets"] == {}

    ids = [world.establish(api)["status"]["repositoryId"]]
    partial = world.wait(baseline, lambda stored: "rulesetID" in stored["status"])
    assert covered() == ids
    assert partial["status"]["bypassActorIDs"] == {f"app {app.slug}": app.id}

    ids.append(world.establish(web)["status"]["repositoryId"])
    world.ready(baseline)
    assert covered() == ids
    world.settled_quietly(baseline)
