"""A grant made by hand goes only once the declared one is there, or a private fork would go too."""

import pytest

from sandbox.github.effects import Hold, Respond
from tests.e2e.faults.proxy import KubeProxy
from tests.e2e.safety.test_removal_limits import limit
from tests.e2e.undeclared.watched import Watched, stages
from tests.kinds.shared import roles
from tests.support.waiting import becomes, eventually

GRANTS = "githubrepositoryteamaccesses"
ROLE = "all_repo_read"


class Forked:
    """A private repository, which ann can read through a declared team alone, and her fork."""

    def __init__(self, world):
        self.world, self.github = world, world.github
        self.github.configure(default_repository_permission="none")
        self.api = Watched.armed(world)
        self.github.rest("PATCH", f"/repos/{self.github.login}/api", {"private": True})
        self.ann, self.team = self.github.member("ann"), world.new.team()
        self.membership = world.new.membership(self.team, self.ann)

    def fork(self):
        self.github.simulator.fork(self.github.org, "api", self.ann)

    def grant_by_hand(self):
        self.github.rest("PUT", f"{self.api.path}/{self.ann}", {"permission": "admin"})

    def lost_to(self):
        [fork] = self.github.simulator.forks(self.github.org)
        return fork.lost_to


@pytest.fixture
def forked(world):
    return Forked(world)


def test_the_role_of_her_team_is_put_back_before_her_direct_grant_goes(world, forked):
    role = roles.assignment(world.new, ROLE, teamSlug="platform")
    world.establish(forked.team, forked.membership, role)
    forked.fork()
    forked.grant_by_hand()
    world.github.rest("DELETE", roles.assignment_path(world.github, ROLE, "teams/platform"))

    forked.api.look()

    becomes(forked.api.logins, set())
    assert forked.lost_to() is None


def test_the_grant_to_her_team_is_put_back_before_her_role_goes(world, forked):
    settings = world.new.organization_settings(undeclared={"roleAssignments": "Remove"})
    grant = world.new.team_access(forked.api.manifest, "platform")
    world.establish(settings, forked.team, forked.membership, grant)
    forked.fork()
    roles.assign(world.github, ROLE, f"users/{forked.ann}")
    login = world.github.login
    world.github.rest("DELETE", f"/orgs/{login}/teams/platform/repos/{login}/api")

    world.request_pass(settings)

    becomes(lambda: world.github.state()["organization_roles"], {})
    assert forked.lost_to() is None


def test_it_waits_for_grants_that_had_to_wait_for_their_team(world, forked):
    grant = world.new.team_access(forked.api.manifest, "platform")
    forked.grant_by_hand()
    forked.fork()
    with world.github.inject(Respond(502), method="POST", path="/teams$", times=None):
        world.apply(forked.team, forked.membership, grant)
        world.not_ready(forked.membership), world.not_ready(grant)
        forked.api.look()
        stages(world, forked.api.manifest, "Pending")
        slow = world.github.inject(Hold(), method="PUT", path=forked.ann)

    slow.wait()
    forked.api.look(), forked.api.look()
    slow.release()

    becomes(forked.api.logins, set())
    assert forked.lost_to() is None


def test_it_waits_while_github_refuses_to_put_the_declared_grant_back(world, forked):
    grant = world.new.team_access(forked.api.manifest, "platform")
    world.establish(forked.team, forked.membership, grant)
    forked.fork()
    forked.grant_by_hand()
    login = world.github.login
    world.github.rest("DELETE", f"/orgs/{login}/teams/platform/repos/{login}/api")

    with world.github.inject(Respond(403), method="PUT", times=None):
        forked.api.look()
        world.not_ready(grant)
        forked.api.look(), forked.api.look()
    world.request_pass(grant)

    becomes(forked.api.logins, set())
    assert forked.lost_to() is None


def test_an_object_without_its_parent_does_not_let_an_older_grant_go_unapproved(world):
    limit(world, delay="0s")
    api, web = Watched(world), Watched(world, "web", mode="Ignore")
    ann = api.grant("ann")
    early = web.declare(ann)
    world.apply(early)
    world.not_ready(early)
    world.establish(api.manifest)

    world.establish(web.manifest)
    api.look()

    assert api.logins() == {ann}
    stages(world, api.manifest, "Held")


def test_it_waits_for_a_grant_that_a_stalled_watch_has_not_brought(solo):
    with KubeProxy.running(solo.cluster) as proxy:
        solo.start_operator(kubeconfig=proxy.kubeconfig())
        forked = Forked(solo)
        solo.establish(forked.team, forked.membership)
        forked.grant_by_hand()
        forked.fork()
        proxy.silence_watches(GRANTS)
        solo.apply(solo.new.team_access(forked.api.manifest, "platform"))
        listed = len(proxy.lists(GRANTS))

        solo.request_pass(forked.api.manifest)
        eventually(lambda: len(proxy.lists(GRANTS)) > listed or not forked.api.logins())
        proxy.expire_watches(GRANTS, in_stream=True)

        becomes(forked.api.logins, set())
        assert forked.lost_to() is None
