"""A pin says who or what is meant, with or without a status. Only a pin changes that."""

import pytest

from tests.e2e.safety.estate import neighbour, reconcile, reports
from tests.e2e.safety.test_identity import create_repository, rename, transfer
from tests.support.manifests import ref
from tests.support.waiting import becomes
from tests.support.world import message


def user_id(github, login):
    return github.find(f"/users/{login}")["id"]


def grants(world, login, **spec):
    """A member, a team member and a collaborator, whose parents are Ready."""
    new, spec = world.new, {"deletionPolicy": "Revoke", **spec}
    team, repository = new.team(), new.repository()
    world.establish(team, repository)
    return [
        new.member(login, **spec),
        new.membership(team, login, **spec),
        new.collaborator(repository, login, **spec),
    ]


def holders(github):
    state = github.state()
    team, repository = state["teams"]["platform"], state["repositories"]["api"]
    return list(team["members"]), list(repository["collaborators"])


@pytest.mark.parametrize("pinned", ["every object", "the member alone"])
def test_a_pinned_user_is_followed_with_no_status_and_the_stranger_gets_nothing(world, pinned):
    github, login = world.github, world.github.member()
    number, objects = user_id(github, login), grants(world, login)
    for obj in objects if pinned == "every object" else objects[:1]:
        obj["spec"]["userID"] = number
    github.simulator.rename_user(login, f"{login}-new", stranger=True)
    traffic = world.github_traffic()

    world.establish(*objects)

    assert holders(github) == ([f"{login}-new"], [f"{login}-new"])
    assert [write for write in traffic.writes() if write.endswith(login)] == []
    for obj in objects:
        stale = world.settled_quietly(obj)["status"]["identity"]["staleNames"]
        assert stale == {f"user {login}": f"{login}-new"}
        world.event(obj, "StaleLogin", f"{login}-new", type="Warning")


@pytest.mark.parametrize("policy", ["Manage", "Observe"])
def test_a_pin_that_nobody_has_invites_nobody(world, policy):
    objects = grants(world, world.github.member(), userID=987654321, managementPolicy=policy)
    traffic = world.github_traffic()

    world.apply(*objects)

    for obj in objects:
        reports(world, obj, "ReconciliationFailed", saying="with the ID 987654321")
    world.delete(*objects)
    assert traffic.writes() == []


def test_a_login_is_corrected_in_place_and_only_a_pin_means_somebody_else(world):
    github = world.github
    ann, bob = github.member("ann"), github.member("bob")
    _, *objects = grants(world, ann)
    other_team = world.new.team("other")
    world.establish(other_team, *objects, world.new.collaborator(world.new.repository(), bob))
    github.simulator.rename_user(ann, ann := f"{ann}-new", stranger=True)
    traffic = world.github_traffic()

    for obj in objects:
        world.edit(obj, username=ann)
        assert "identity" not in world.ready(obj)["status"]
    world.edit(objects[0], username=bob, role="maintainer", teamRef=ref(other_team))
    world.edit(objects[1], username=bob, permission="admin")
    for obj in objects:
        way = f"set spec.userID to {user_id(github, bob)}"
        assert reports(world, obj, "ChangeRefused", saying=way)["status"]["username"] == ann
    world.edit(objects[0], userID=987654321)
    reports(world, objects[0], "ChangeRefused", saying="no user with the ID")
    assert traffic.writes() == []

    world.edit(objects[0], userID=user_id(github, bob), teamRef={"name": "platform"})
    world.ready(objects[0])
    world.delete(objects[1])
    assert holders(github) == ([bob], [bob])


def test_a_new_pin_removes_the_old_user_under_the_limits_and_can_be_taken_back(world):
    github = world.github
    ann, bob = github.member("ann"), github.member("bob")
    grant = grants(world, ann, userID=user_id(github, ann))[1]
    world.establish(grant)
    world.edit(world.provider, removals={"delay": "1h"})
    world.ready(world.provider)

    world.edit(grant, username=bob, userID=user_id(github, bob))
    reports(world, grant, "RemovalPending", saying=f"removal of {ann} in")
    assert set(holders(github)[0]) == {ann, bob}

    world.edit(grant, username=ann, userID=user_id(github, ann))
    reports(world, grant, "RemovalPending", saying=f"removal of {bob} in")
    world.edit(world.provider, removals={"delay": "0s"})
    world.reconcile(grant)
    becomes(lambda: holders(github)[0], [ann])
    assert [it for it in world.all_traffic.writes() if it.startswith("DELETE") and ann in it] == []


def test_the_pin_decides_who_is_a_rival(world):
    github, login = world.github, world.github.member()
    number, new = user_id(github, login), world.new
    github.simulator.rename_user(login, f"{login}-new")
    second = github.simulator.create_user(login)
    owner = new.member(login, userID=number, deletionPolicy="Revoke")
    rival = new.member(f"{login}-new", userID=number)
    namesake = new.member(login, userID=second, meta="namesake")
    world.establish(owner)

    world.apply(rival, namesake)

    reports(world, rival, "OwnershipConflict")
    assert reports(world, namesake, "InvitationPending")["status"]["userId"] == second
    world.delete(owner)
    world.ready(rival)
    assert [write.split()[0] for write in world.all_traffic.writes()] == ["PUT"]


def test_a_pinned_repository_is_never_created_and_no_other_is_adopted(world):
    github, names = world.github, ("renamed", "taken", "moved", "gone", "replaced")
    ids = {name: create_repository(github, name) for name in names}
    for name in ("renamed", "taken"):
        rename(github, f"/repos/{github.login}/{name}", f"{name}-2")
    transfer(world, "moved")
    for name in ("gone", "replaced"):
        github.rest("DELETE", f"/repos/{github.login}/{name}")
    for name in ("taken", "replaced"):
        create_repository(github, name)
    objects = {n: world.new.repository(n, repositoryID=ids[n]) for n in names}
    for name in ("moved", "gone", "replaced"):
        objects[name]["spec"]["deletionPolicy"] = "Delete"

    world.apply(*objects.values())

    assert world.ready(objects["renamed"])["status"]["repositoryId"] == ids["renamed"]
    assert reports(world, objects["taken"], "NameTaken")["status"]["repositoryId"] == ids["taken"]
    reports(world, objects["moved"], "RepositoryTransferred")
    for name in ("gone", "replaced"):
        reports(world, objects[name], "RepositoryMissing", saying="never created")
    world.delete(*objects.values())
    assert world.all_traffic.writes() == [f"PATCH /repositories/{ids['renamed']}"]


def test_a_new_pin_leaves_the_old_repository_whatever_the_policy(world):
    github = world.github
    objects = [world.new.repository(name, deletionPolicy="Delete") for name in ("api", "web")]
    world.establish(*objects)
    other, traffic = create_repository(github, "other"), world.github_traffic()

    world.edit(objects[0], name="other", repositoryID=other)
    world.suspend(objects[1])
    world.edit(objects[1], repositoryID=987654321)
    world.delete(objects[1])

    assert world.ready(objects[0])["status"]["repositoryId"] == other
    for obj in objects:
        world.event(obj, "Released", "left as it is")
    assert traffic.writes() == []


def test_a_tenant_reaches_no_repository_by_its_id(world):
    tenant = neighbour(world)
    rules = [
        {"namespaces": [world.namespace]},
        {"namespaces": [tenant.namespace], "repositories": ["shop-*"]},
    ]
    world.edit(world.provider, access=rules)
    world.ready(world.provider)
    managed = world.new.repository("payroll", deletionPolicy="Delete")
    ids = world.establish(managed)["status"]["repositoryId"], create_repository(world.github, "hr")
    grabs = [
        tenant.new.repository(f"shop-{policy}-{n}".lower(), repositoryID=n, managementPolicy=policy)
        for n in ids
        for policy in ("Manage", "Observe")
    ]
    traffic = world.github_traffic()

    tenant.apply(*grabs)

    for grab in grabs:
        stored = reports(tenant, grab, "AccessDenied", saying="spec.repositoryID")
        assert not {"name", "repositoryId"} & stored["status"].keys()
        assert "payroll" not in message(stored)
    reconcile(world, managed)
    world.delete(managed)
    assert traffic.writes() == [f"DELETE /repos/{world.github.login}/payroll"]


def test_a_slug_is_corrected_in_place_and_another_teams_is_refused(world):
    team, other, repository = world.new.team("Shop"), world.new.team("ops"), world.new.repository()
    access = world.new.team_access(repository, "shop", deletionPolicy="Revoke")
    world.establish(team, other, repository, access)
    traffic = world.github_traffic()

    world.edit(access, teamSlug="ops")
    reports(world, access, "ChangeRefused", saying="ops is another team")
    world.edit(access, teamSlug="commerce")
    reports(world, access, "ChangeRefused", saying="no team commerce")
    world.edit(team, name="Commerce")

    assert world.ready(access)["status"]["teamSlug"] == "commerce"
    assert [write.split()[0] for write in traffic.writes()] == ["PATCH"]
