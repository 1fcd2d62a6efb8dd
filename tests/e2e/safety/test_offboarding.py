"""An offboarding in the running operator: its limits, its holds, and the objects that it stops."""

import pytest

from controller.kinds.member.census import SLICE
from sandbox.kube import ApiError
from tests.e2e.safety.test_removal_limits import HOLD_ALL, approve, held, limit
from tests.support.leavers import absence, grant, invite, traces
from tests.support.waiting import becomes
from tests.support.world import message, reason


def counted(world):
    ledger = world.kube.get(world.provider)["status"]["offboardingLedger"]
    return sum(each["count"] for each in ledger["recent"])


def test_a_leaver_goes_as_one_removal_past_another_hold_and_can_come_back(world):
    github, new = world.github, world.new
    limit(world, limit=1, repositoryLimit=0, delay="0s")
    names = [f"r{number}" for number in range(SLICE + 5)]
    github.simulator.seed({"repositories": names}, github.org)
    github.configure(grants_of_former_members="kept")
    invite(github, github.outsider("member"), names[-1])
    login = github.member()
    member, team, repository = (
        new.member(login),
        new.team(),
        new.repository(deletionPolicy="Delete"),
    )
    doomed = new.repository("doomed", deletionPolicy="Delete")
    others = new.membership(team, login), new.collaborator(repository, login)
    world.establish(team, repository, doomed, member, *others)
    world.kube.delete(doomed)
    held(world, 1)
    with pytest.raises(ApiError, match="role is required, unless absent is true"):
        world.edit(member, role=None)

    world.edit(member, absent=True, role=None)

    world.ready(member)
    assert traces(github, login) == set()
    assert counted(world) == 1
    for each in others:
        world.not_ready(each, "UserAbsent")
    assert "Degraded" not in {each["status"]["phase"] for each in world.history(member)}

    github.configure(auto_accept=True)
    world.edit(member, absent=None, role="member")
    for each in (member, *others):
        world.ready(each)
    assert traces(github, login) == {"member", "in platform", "api"}


def test_a_burst_is_held_whole_through_a_restart_and_one_digest_decides_both_holds(solo):
    github, new = solo.github, solo.new
    solo.start_operator()
    limit(solo, limit=2, repositoryLimit=0, delay="0s")
    solo.establish(doomed := new.repository(deletionPolicy="Delete"))
    solo.kube.delete(doomed)
    alone = held(solo, 1)["digest"]
    logins = [github.member(stem) for stem in "abc"]
    leavers = [absence(new, each) for each in logins]
    solo.operator.stop()
    solo.apply(*leavers)
    traffic = solo.github_traffic()

    solo.start_operator()
    for each in leavers:
        solo.not_ready(each, "RemovalHeld")
    digest = held(solo, 4)["digest"]
    solo.operator.stop()
    solo.start_operator()
    assert reason(solo.reconcile(leavers[0])) == "RemovalHeld"
    assert digest.startswith(f"{alone}+")
    assert traffic.writes() == []

    done = approve(solo, answer="y\n")

    assert f"Offboard  all access of {logins[0]}" in done.stdout, done.stdout + done.stderr
    assert digest in done.stdout
    for each, login in zip(leavers, logins, strict=True):
        solo.ready(each)
        assert traces(github, login) == set()
    solo.gone(doomed)


def test_without_limits_it_has_the_default_delay_and_stops_its_rival_at_once(world):
    login = world.github.member()
    world.establish(rival := world.new.member(login, meta="rival"))

    world.apply(leaver := absence(world.new, login, deletionPolicy="Revoke"))

    world.not_ready(leaver, "RemovalPending")
    world.not_ready(rival, "UserAbsent")
    world.suspend(leaver)
    world.ready(rival)
    world.resume(leaver)
    world.not_ready(rival, "UserAbsent")
    world.delete(leaver)
    world.ready(rival)
    assert traces(world.github, login) == {"member"}


def test_a_cancelled_offboarding_needs_a_fresh_approval(world):
    limit(world, **HOLD_ALL)
    world.github.simulator.seed({"repositories": ["api"]}, world.github.org)
    grant(world.github, login := world.github.outsider(), "api")
    world.apply(leaver := absence(world.new, login))
    world.not_ready(leaver, "RemovalHeld")

    assert approve(world, "--cancel", "--digest", held(world, 1)["digest"]).returncode == 0

    world.not_ready(leaver, "ChangeRefused")
    limit(world, limit=5)
    assert reason(world.reconcile(leaver)) == "RemovalHeld"
    assert traces(world.github, login) == {"api"}


def test_a_member_whom_an_enterprise_team_holds_loses_the_rest(world):
    github = world.github
    limit(world, delay="0s")
    github.simulator.seed({"repositories": ["api", "web"]}, github.org)
    invite(github, github.outsider("member"), "web")
    invite(github, login := github.member(), "api")
    github.simulator.seed({"enterprise_teams": [{"name": "all", "members": [login]}]}, github.org)
    world.apply(leaver := absence(world.new, login))
    assert "enterprise team" in message(world.not_ready(leaver, "ChangeNotApplied"))

    world.request_pass(leaver)

    becomes(lambda: traces(github, login), {"member", "in ent:all"})
