"""An object that is renamed in Git keeps its IDs, in whichever order the two halves arrive."""

import pytest

from sandbox.manager import API_VERSION
from tests.e2e.safety.estate import reconcile, reports, start_deleting
from tests.e2e.safety.test_identity import rename
from tests.support.manifests import name_of
from tests.support.waiting import eventually
from tests.support.world import reason


def declared(world, login, suffix, *, destructive):
    """An owner in every place that can name them, and a team and a repository around that."""
    new = world.new
    delete, revoke = ("Delete", "Revoke") if destructive else ("Orphan", "Orphan")
    team = new.team("Shop Floor", deletionPolicy=delete, meta=f"team{suffix}")
    repository = new.repository(deletionPolicy=delete, meta=f"repository{suffix}")
    actors = [{"actorType": "User", "username": login}]
    grant = {"deletionPolicy": revoke, "meta": f"grant{suffix}"}
    inside = {"deletionPolicy": delete, "meta": f"inside{suffix}"}
    return [
        new.member(login, role="admin", **grant),
        team,
        repository,
        new.membership(team, login, role="maintainer", **grant),
        new.collaborator(repository, login, permission="admin", **grant),
        new.team_access(repository, "shop-floor", **grant),
        new.ruleset(repository, bypassActors=actors, **inside),
        new.environment(repository, reviewers=[{"username": login}], **inside),
    ]


class Move:
    """All is established. Then GitHub renames everything, and a stranger takes the login."""

    def __init__(self, world, *, destructive=False):
        self.world, github = world, world.github
        self.login = github.member()
        self.old = declared(world, self.login, "", destructive=destructive)
        self.new = declared(world, self.login, "-2", destructive=destructive)
        world.establish(*self.old)
        github.simulator.rename_user(self.login, f"{self.login}-new", stranger=True)
        self.before = github.state()
        rename(github, f"/repos/{github.login}/api", "renamed")
        rename(github, f"/orgs/{github.login}/teams/shop-floor", "renamed")

    def check(self, traffic):
        self.world.gone(*self.old)
        for obj in self.new:
            self.world.ready(obj)
        assert [write.split()[0] for write in traffic.writes()] == ["PATCH", "PATCH"]
        assert self.world.github.state() == self.before


def heirs_first(world, move):
    world.apply(*move.new)
    for obj in move.new:
        world.wait(obj, reason)
    start_deleting(world, *move.old)


def both_at_once(world, move):
    for old, new in zip(move.old, move.new, strict=True):
        world.apply(new)
        world.kube.delete(old)


def old_ones_first(world, move):
    world.delete(*move.old)
    world.apply(*move.new)


def during_the_delay(world, move):
    world.edit(world.provider, removals={"delay": "1h"})
    world.ready(world.provider)
    start_deleting(world, *move.old)
    reports(world, move.old[0], "RemovalPending")
    world.apply(*move.new)


@pytest.mark.parametrize(
    ("order", "destructive"),
    [(heirs_first, True), (both_at_once, False), (old_ones_first, False), (during_the_delay, True)],
)
def test_the_heirs_get_the_recorded_ids(world, order, destructive):
    move, traffic = Move(world, destructive=destructive), world.github_traffic()

    order(world, move)

    move.check(traffic)


def test_the_ids_outlast_restarts_and_a_stale_login_is_reported_once(solo):
    solo.start_operator()
    move = Move(solo)
    solo.operator.stop(30)
    for obj in move.new:
        obj["spec"]["suspended"] = True
    both_at_once(solo, move)
    solo.start_operator()
    solo.gone(*move.old)
    solo.operator.stop(30)
    solo.start_operator()
    traffic = solo.github_traffic()

    for obj in move.new:
        solo.resume(obj)

    move.check(traffic)
    member = move.new[0]
    reconcile(solo, member)
    solo.event(member, "StaleLogin", type="Warning")
    stale = [each for each in solo.events(member) if each["reason"] == "StaleLogin"]
    assert [each.get("count", 1) for each in stale] == [1]

    def warning():
        [report] = solo.kube.items(API_VERSION, "GitHubOperatorStatus")
        found = (it for it in report["status"]["conditions"] if "StaleLogins" in it["reason"])
        return next((each["message"] for each in found), "")

    eventually(lambda: name_of(move.new[-1]) in warning())


def test_a_loser_that_is_given_another_name_forgets_what_it_inherited(world):
    owner, loser = world.new.repository(), world.new.repository(meta="loser")
    number = world.establish(owner)["status"]["repositoryId"]
    world.apply(loser)
    assert reports(world, loser, "OwnershipConflict")["status"]["identity"]["inherited"]["id"]

    world.edit(loser, name="web")

    status = world.ready(loser)["status"]
    assert (status["repositoryId"] == number, status.get("identity")) == (False, None)
