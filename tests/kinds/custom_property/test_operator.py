"""What takes the running operator: objects that need a definition are woken by it."""

from tests.kinds.shared.properties import definition, values_of
from tests.support.world import message


def test_a_definition_its_values_and_a_ruleset_are_applied_and_edited_in_any_order(world):
    github, new = world.github, world.new
    tier = definition(new, "tier", "gold", "tin")
    api = new.repository("api", customProperties={"tier": "tin"})
    gold = {"include": [{"name": "tier", "propertyValues": ["gold"]}]}
    baseline = new.organization_ruleset(covering={"repositoryProperty": gold})

    world.apply(api, baseline)
    assert "no such custom property" in message(world.not_ready(api, "DependencyUnavailable"))
    world.not_ready(baseline)
    world.establish(tier)
    world.ready(api)
    world.ready(baseline)

    world.edit(api, customProperties={"tier": "bronze"})
    world.not_ready(api, "DependencyUnavailable")
    world.edit(tier, allowedValues=["gold", "bronze"])
    world.ready(api)
    world.ready(tier)

    assert values_of(github, "api") == {"tier": "bronze"}
    assert github.state()["custom_properties"]["tier"]["allowed_values"] == ["gold", "bronze"]
    for each in (tier, api):
        world.settled_quietly(each)
