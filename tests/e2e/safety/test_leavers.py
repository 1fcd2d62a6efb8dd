"""People who go stay out, and outsiders come in only where that is meant."""

from sandbox.github.effects import Hold, Respond
from tests.support.invariants import condition
from tests.support.manifests import Manifests, name_of, ref
from tests.support.waiting import becomes
from tests.support.world import message

REVOKE = {"deletionPolicy": "Revoke"}
BARRED = "github.k8sready.com/barred"


class Person:
    """A member, with a seat in a team and a grant on a repository that are yet to be applied."""

    def __init__(self, world):
        self.world, self.github, new = world, world.github, world.new
        self.login, self.team, self.repository = world.github.member(), new.team(), new.repository()
        self.member = new.member(self.login, **REVOKE)
        self.seat = new.membership(self.team, self.login)
        self.grant = new.collaborator(self.repository, self.login, permission="admin")
        self.access = self.seat, self.grant
        world.establish(self.team, self.repository)

    def remove_by_hand(self):
        self.github.rest("DELETE", f"/orgs/{self.github.login}/memberships/{self.login}")

    def traces(self):
        """Where GitHub has the user, or an invitation for them."""
        state = self.github.state()
        repository = state["repositories"]["api"]
        places = {
            "member": state["members"],
            "invited": state["invitations"],
            "collaborator": repository["collaborators"],
            "invited to api": repository["invitations"],
        }
        return {name for name, logins in places.items() if self.login in logins}

    def stays_out(self, *objects):
        for obj in objects:
            assert condition(self.world.not_ready(obj, "UserAbsent"), "Stalled")
        assert self.traces() == set()


def test_a_revoked_member_stays_out_until_a_person_asks(world):
    person = Person(world)
    world.establish(person.member, *person.access)

    world.delete(person.member)
    person.stays_out(*person.access)

    world.edit(person.seat, **REVOKE)
    world.suspend(person.grant)
    world.resume(person.grant)
    person.stays_out(*person.access)

    world.request_pass(person.grant)
    world.not_ready(person.grant, "InvitationPending")
    assert person.traces() == {"invited to api"}
    world.edit(person.seat, role="maintainer")
    stored = world.not_ready(person.seat, "InvitationPending")
    assert person.traces() == {"invited to api", "invited"}
    assert BARRED not in stored["metadata"].get("annotations", {})


def test_a_new_member_object_brings_everything_back(world):
    person = Person(world)
    world.establish(person.member, *person.access)
    world.delete(person.member)
    person.stays_out(*person.access)
    world.github.configure(auto_accept=True)

    world.establish(person.member)

    for obj in person.access:
        world.ready(obj)
    assert person.traces() == {"member", "collaborator"}


def test_objects_that_were_never_applied_keep_them_out_too(world):
    person, new = Person(world), world.new
    twin = new.provider(world.github, world.credential, meta=f"{world.namespace}-twin")
    late = Manifests(world.namespace, name_of(twin)).team("late")
    waiting = new.membership(late, person.login.upper(), meta="waiting")
    observer = new.membership(person.team, person.login, meta="eye", managementPolicy="Observe")
    world.establish(person.member, twin)

    with world.github.inject(Respond(502, {"message": "No"}), method="PUT", path="/collaborators/"):
        world.apply(person.grant, waiting, observer)
        world.not_ready(person.grant, "ReconciliationFailed")
        world.not_ready(waiting, "DependencyUnavailable")
        world.not_ready(observer, "DriftDetected")
        world.delete(person.member)
    world.establish(late)

    person.stays_out(person.grant, waiting, observer)


def test_a_removal_is_not_overtaken_by_a_write_on_its_way(world):
    person = Person(world)
    world.establish(person.member)

    with world.github.inject(Hold(), method="PUT", path="/team/") as held:
        world.apply(person.seat)
        held.wait()
        world.kube.delete(person.member)
        becomes(
            lambda: BARRED in world.kube.get(person.seat)["metadata"].get("annotations", {}), True
        )
        assert person.traces() == {"member"}
        held.release()
        world.gone(person.member)

    person.stays_out(person.seat)


def test_revoking_an_invited_member_ends_all_their_invitations(world):
    person = Person(world)
    person.remove_by_hand()
    for obj in (person.member, *person.access):
        world.apply(obj)
        world.not_ready(obj, "InvitationPending")

    world.delete(person.member)

    person.stays_out(*person.access)


def test_a_crash_just_after_the_removal_lets_nobody_back(solo):
    solo.start_operator()
    person = Person(solo)
    solo.establish(person.member, person.seat)
    solo.suspend(person.seat)
    solo.apply(person.grant | {"spec": person.grant["spec"] | {"suspended": True}})
    solo.not_ready(person.grant, "ReconciliationSuspended")

    with solo.github.inject(Hold(applied=True), method="DELETE") as held:
        solo.kube.delete(person.member)
        held.wait()
        solo.operator.kill()
    for obj in person.access:
        solo.resume(obj)
    operator = solo.start_operator(timers={"drift_interval": solo.github.short_drift_interval})

    solo.gone(person.member)
    person.stays_out(*person.access)
    operator.wait_ready()

    # Someone who is let back in GitHub gets what is declared, and a drift check sees them go again.
    solo.github.member()
    for obj in person.access:
        solo.ready(obj)
    person.remove_by_hand()
    person.stays_out(*person.access)


def test_a_removal_in_github_is_drift_only_while_a_member_object_declares_them(world):
    person = Person(world)
    world.github.configure(auto_accept=True)
    world.establish(person.member, *person.access)
    person.remove_by_hand()
    for obj in (person.member, *person.access):
        assert condition(world.reconcile(obj))["status"] == "True"
    assert person.traces() == {"member", "collaborator"}

    world.edit(person.member, deletionPolicy="Orphan")
    world.delete(person.member)
    person.remove_by_hand()
    for obj in person.access:
        world.reconcile(obj)
    person.stays_out(*person.access)

    world.request_pass(person.seat)
    world.ready(person.seat)


def test_only_a_collaborator_who_never_was_a_member_is_invited_again(world):
    person, github, guest = Person(world), world.github, world.github.outsider()
    path = f"/repos/{github.login}/api/collaborators"
    github.configure(auto_accept=True)
    for login in (person.login, guest):
        github.rest("PUT", f"{path}/{login}", {"permission": "admin"})
    visit = world.new.collaborator(person.repository, guest, permission="admin")
    world.establish(person.grant, visit)

    person.remove_by_hand()
    github.rest("DELETE", f"{path}/{guest}")
    for obj in (person.grant, visit):
        world.reconcile(obj)

    person.stays_out(person.grant)
    assert list(github.state()["repositories"]["api"]["collaborators"]) == [guest]


def test_a_removal_that_waits_and_is_called_off_bars_nothing(world):
    person = Person(world)
    world.edit(world.provider, removals={"delay": "1h"})
    world.ready(world.provider)
    world.establish(person.member)
    world.kube.delete(person.member)
    world.not_ready(person.member, "RemovalPending")

    world.establish(*person.access)
    world.edit(person.member, deletionPolicy="Orphan")
    world.gone(person.member)

    for obj in person.access:
        assert BARRED not in world.settled_quietly(obj)["metadata"]["annotations"]


def test_an_invitation_follows_a_move_and_goes_with_its_memberships(world):
    github, new, login = world.github, world.new, world.github.outsider()
    teams = [new.team(name) for name in ("one", "two", "three")]
    seats = [new.membership(it, login, meta=name_of(it), **REVOKE) for it in teams[:2]]
    world.establish(*teams)
    world.apply(seats[0])
    world.not_ready(seats[0], "InvitationPending")
    sent = github.state()["invitations"][login]

    world.edit(seats[0], teamRef=ref(teams[2]))
    world.not_ready(seats[0], "InvitationPending")
    assert github.state()["invitations"][login] == sent | {"teams": {"three": "member"}}
    world.apply(seats[1])
    world.not_ready(seats[1], "InvitationPending")

    world.delete(*seats)

    assert github.state()["invitations"] == {}


def test_a_rule_keeps_a_tenant_to_members(world):
    person = Person(world)
    person.remove_by_hand()
    rule = {"namespaces": [world.namespace], "inviteOutsiders": False}
    world.edit(world.provider, access=[rule])
    world.ready(world.provider)
    traffic = world.github_traffic()

    world.apply(person.member, *person.access)
    for obj in (person.member, *person.access):
        assert "inviteOutsiders" in message(world.not_ready(obj, "AccessDenied"))
    assert traffic.writes() == []

    may_invite = {"namespaces": [world.namespace], "kinds": [person.member["kind"]]}
    world.edit(world.provider, access=[rule, may_invite])
    world.not_ready(person.member, "InvitationPending")
    for obj in person.access:
        assert condition(world.reconcile(obj))["reason"] == "AccessDenied"
    assert len(traffic.writes()) == 1

    world.github.simulator.accept_invitation(world.github.org, person.login)
    world.reconcile(person.member)
    for obj in person.access:
        world.ready(obj)
