"""A finding that may be an old thing is held, and one that has to wait costs no requests."""

import time

from controller.kube.objects import APPROVED_REMOVALS
from sandbox.github.effects import Respond
from tests.e2e.safety.estate import neighbour
from tests.e2e.safety.test_removal_limits import held, limit
from tests.e2e.undeclared.watched import Watched, stages
from tests.support.waiting import becomes
from tests.support.world import message


def test_an_excepted_thing_is_held_once_it_is_renamed(world):
    api = Watched.armed(world)
    bot = api.grant("ci-bot")
    world.edit(api.manifest, undeclared={"except": {"collaborators": [bot]}})
    world.ready(api.manifest)

    world.github.simulator.rename_user(bot, f"{bot}-2")
    api.look()

    held(world, 1)
    assert api.logins() == {f"{bot}-2"}


def test_so_is_one_of_githubs_default_labels(world):
    api = Watched.armed(world)
    labels = f"/repos/{world.github.login}/api/labels"
    world.edit(api.manifest, undeclared={"labels": "Remove"})
    world.ready(api.manifest)

    world.github.rest("PATCH", f"{labels}/bug", {"new_name": "defect"})
    api.look()

    held(world, 1)
    assert "defect" in {each["name"] for each in world.github.rest("GET", labels)}


def test_what_an_edit_of_the_access_rules_leaves_undeclared_is_held(world):
    limit(world, delay="0s")
    tenant = neighbour(world)
    settings = world.new.organization_settings(undeclared={"teams": "Remove"})
    world.establish(settings)
    tenant.establish(team := tenant.new.team())

    world.edit(world.provider, access=[{"namespaces": [world.namespace]}])
    tenant.not_ready(team, "AccessDenied")
    world.request_pass(settings)

    held(world, 1)
    assert list(world.github.state()["teams"]) == ["platform"]


def test_an_object_that_is_not_ready_asks_nothing_while_its_removal_waits(world):
    api = Watched.armed(world)
    ann, team = world.github.member("ann"), world.new.team()
    grant = world.new.team_access(api.manifest, "platform")
    world.establish(team, world.new.membership(team, ann), grant)
    login = world.github.login
    world.github.rest("DELETE", f"/orgs/{login}/teams/platform/repos/{login}/api")
    api.grant("ann")

    with world.github.inject(Respond(422), method="PATCH", times=None):
        with world.github.inject(Respond(403), method="PUT", times=None):
            world.edit(api.manifest, description="refused")
            world.not_ready(api.manifest), world.not_ready(grant)
            traffic = world.github_traffic()
            time.sleep(2.5)
            assert len([each for each in traffic.writes() if "PATCH" in each]) <= 2
            stages(world, api.manifest, "Pending")
        world.request_pass(grant)

        becomes(api.logins, set())


def test_the_ready_message_follows_a_look_between_checks(world):
    api = Watched(world)
    api.grant("ann")
    world.establish(api.manifest)

    with world.github.inject(Respond(403), path="/invitations", times=None):
        approval = {APPROVED_REMOVALS: held(world, 1)["digest"]}
        world.kube.patch(world.provider, {"metadata": {"annotations": approval}})
        world.wait(api.manifest, lambda it: "cannot tell" in message(it), "warning")
