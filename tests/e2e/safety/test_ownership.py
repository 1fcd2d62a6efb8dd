"""One thing in GitHub has one owner, and changing owners destroys nothing."""

import copy
import re

from tests.e2e.safety.estate import Estate, neighbour, reconcile, reports
from tests.support.manifests import name_of, ref
from tests.support.world import reason


def twin(manifest, suffix="twin"):
    """Another object for the same thing, in the other letter case where its name has none."""
    made = copy.deepcopy(manifest)
    made["metadata"]["name"] += f"-{suffix}"
    if "key" in made["spec"]:  # which is its name, apart from the comment
        made["spec"]["key"] += f" {suffix}"
        return made
    for field in made["spec"].keys() & {"name", "username", "teamSlug"}:
        made["spec"][field] = made["spec"][field].swapcase()
    return made


def deletes(traffic):
    return [write for write in traffic.writes() if write.startswith("DELETE")]


def test_a_second_claim_names_the_owner_and_neither_writes_nor_deletes(world, estate):
    estate.create()
    twins = [twin(manifest) for manifest in estate.manifests]
    for case, each in zip(estate, twins, strict=True):
        if case.setting in each["spec"]:
            each["spec"][case.setting] = case.other
    traffic = world.github_traffic()

    world.apply(*twins)

    for owner, each in zip(estate.manifests, twins, strict=True):
        reports(world, each, "OwnershipConflict", saying=f"{world.namespace}/{name_of(owner)} ")
    world.delete(*twins)
    # A hook has no name, so it takes a read to tell which one a URL means.
    for_hooks = re.compile(r"GET (/repositories/\d+|.*/hooks)")
    assert not [it for it in traffic.requests(provider_checks=False) if not for_hooks.fullmatch(it)]
    estate.ready()


def test_the_waiting_object_takes_over_and_nothing_is_destroyed(world, estate):
    estate.create()
    twins = [twin(manifest) for manifest in estate.manifests]
    world.apply(*twins)
    for each in twins:
        world.not_ready(each, "OwnershipConflict")
    traffic = world.github_traffic()

    world.delete(*estate.manifests)

    for owner, each in zip(estate.manifests, twins, strict=True):
        world.event(owner, "HandedOver", name_of(each))
        world.ready(each)
    assert deletes(traffic) == []
    world.delete(*twins)
    assert estate.held() == estate.nothing()


def test_of_two_new_claims_the_older_wins(empty_world):
    world = empty_world
    estate = Estate(world)
    twins = [twin(manifest) for manifest in estate.manifests]
    world.apply(*estate.sources, *estate.everything, *twins)
    for each in twins:
        world.not_ready(each, "DependencyUnavailable")

    world.apply(world.credential, world.provider)

    estate.ready()
    for each in twins:
        world.not_ready(each, "OwnershipConflict")


def test_manifests_move_between_namespaces_without_loss(world):
    old = Estate(world).destructive(parents=True).create()
    new = Estate(neighbour(world)).destructive(parents=True)
    world.apply(*new.sources, *new.everything)
    for obj in new.everything:
        world.not_ready(obj, "OwnershipConflict", "DependencyUnavailable")
    traffic = world.github_traffic()

    world.delete(*old.everything)

    assert new.ready().held() == new.declared()
    # Only the values differ, since each namespace has sources of its own.
    assert all("DEPLOY_KEY" in write for write in traffic.writes())
    assert deletes(traffic) == []


def test_two_providers_of_one_organisation_do_not_make_two_owners(world):
    def at_the_top(case):
        return case.parent_kind == "GitHubProviderConfig"

    estate = Estate(world, at_the_top).create()
    other = neighbour(world)
    other.new.provider_name += "-twin"
    spelt = world.github.login.upper()
    world.establish(other.new.provider(world.github, world.credential, organization=spelt))
    rivals = Estate(other, at_the_top)

    world.apply(*rivals.sources, *rivals.manifests)

    rivals.reports("OwnershipConflict", saying=world.namespace)
    assert estate.held() == estate.declared()


def test_a_renamed_thing_is_not_claimed_again_under_its_new_name(world):
    github, new = world.github, world.new
    world.establish(new.repository("api"), new.team("crew"))
    github.rest("PATCH", f"/repos/{github.login}/api", {"name": "renamed"})
    github.rest("PATCH", f"/orgs/{github.login}/teams/crew", {"name": "renamed"})
    rivals = [make("renamed", deletionPolicy="Delete") for make in (new.repository, new.team)]
    traffic = world.github_traffic()

    world.apply(*rivals)

    for rival in rivals:
        reports(world, rival, "OwnershipConflict")
    world.delete(*rivals)
    assert traffic.writes() == []


class Movers:
    """A membership, a secret and a variable, and two places for each."""

    def __init__(self, world):
        new = world.new
        self.world, self.login = world, world.github.member()
        self.source = new.source("source", value=world.secret_value())
        self.teams = {name: new.team(name) for name in ("one", "two")}
        self.targets = {"one": {"repositoryRef": {"name": "api"}}, "two": new.organization()}
        world.establish(self.source, *self.teams.values(), new.repository("api"))

    def at(self, place, policy):
        new, target = self.world.new, self.targets[place]
        common = {"meta": place, "deletionPolicy": policy}
        objects = (
            new.membership(self.teams[place], self.login, **common),
            new.secret(target, self.source, **common),
            new.variable(target, self.source, **common),
        )
        self.world.establish(*objects)
        return objects

    def point(self, objects, place):
        self.world.edit(objects[0], teamRef={"name": place})
        for value in objects[1:]:
            neither = {"repositoryRef": None, "organization": None}
            self.world.edit(value, target=neither | self.targets[place])

    def present(self, place):
        state = self.world.github.state()
        scope = state["repositories"]["api"] if place == "one" else state
        found = state["teams"][place]["members"], scope["secrets"], scope["variables"]
        return [bool(each) for each in found]


def test_pointing_elsewhere_applies_the_deletion_policy_to_the_old_target(world):
    movers = Movers(world)
    objects = movers.at("one", "Revoke")

    movers.point(objects, "two")
    for obj in objects:
        world.ready(obj)
    assert (movers.present("one"), movers.present("two")) == ([False] * 3, [True] * 3)

    for obj in objects:
        world.edit(obj, deletionPolicy="Orphan")
    movers.point(objects, "one")
    for obj in objects:
        world.ready(obj)
    assert (movers.present("one"), movers.present("two")) == ([True] * 3, [True] * 3)


def test_a_value_moves_through_every_scope_and_leaves_no_copy(world):
    new = world.new
    repository, source = new.repository(), new.source("source", value=world.secret_value())
    environment = new.environment(repository)
    values = [
        make(repository, source, deletionPolicy="Revoke") for make in (new.secret, new.variable)
    ]
    world.establish(repository, environment, source, *values)
    targets = {
        "environmentRef": ref(environment),
        "organization": new.organization()["organization"],
        "repositoryRef": ref(repository),
    }

    for scope, target in targets.items():
        for value in values:
            world.edit(value, target=dict.fromkeys(targets) | {scope: target})
            world.ready(value)
        state = world.github.state()
        held = state["repositories"]["api"]
        places = dict(zip(targets, (held["environments"]["production"], state, held), strict=True))
        for collection in ("secrets", "variables"):
            assert [name for name, place in places.items() if place[collection]] == [scope]


def test_two_objects_can_swap_targets(world):
    movers = Movers(world)
    first, second = movers.at("one", "Revoke"), movers.at("two", "Revoke")

    movers.point(first, "two")
    for obj in first:
        world.not_ready(obj, "OwnershipConflict")
    assert movers.present("one") == [False] * 3
    movers.point(second, "one")

    for obj in (*first, *second):
        world.ready(obj)
    reconcile(world, *first, *second)
    assert (movers.present("one"), movers.present("two")) == ([True] * 3, [True] * 3)


def test_an_object_that_only_observes_neither_keeps_a_thing_nor_inherits_it(world, estate):
    estate.create()
    observers = [twin(manifest, "observer") for manifest in estate.manifests]
    for each in observers:
        each["spec"]["managementPolicy"] = "Observe"
    world.apply(*observers)
    for each in observers:
        assert reason(world.wait(each, reason)) != "OwnershipConflict"

    world.delete(*estate.manifests)
    assert estate.held() == estate.nothing()

    world.apply(*estate.manifests)
    assert estate.ready().held() == estate.declared()
