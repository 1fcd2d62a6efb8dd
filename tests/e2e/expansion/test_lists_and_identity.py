"""An entry's object goes by its login or slug, and yet only a pin makes it mean somebody else."""

import pytest

from sandbox.github.effects import Respond
from tests.e2e.expansion.generated import counted, generated, only
from tests.e2e.expansion.test_lists import MEMBERSHIP, roles, team_of
from tests.e2e.safety.test_pins import user_id
from tests.e2e.safety.test_removal_limits import HOLD_ALL, approve, held, limit
from tests.support.leavers import absence, traces
from tests.support.waiting import becomes, eventually
from tests.support.world import message

MEMBER, ACCESS = "GitHubOrganizationMember", "GitHubRepositoryTeamAccess"
COLLABORATOR = "GitHubRepositoryCollaborator"


def listing(world, login, **spec):
    """An organisation, a team and a repository, each with the user in a list."""
    new = world.new
    return [
        new.organization_settings(members=[login], **spec),
        new.team(members=[login], **spec),
        new.repository(collaborators={login: "push"}, **spec),
    ]


def established(world, parents):
    world.establish(*parents)
    for each in parents:
        counted(world, each, 1)
    return parents


def replace_spec(world, manifest):
    world.kube.request(
        "PUT", world.kube.path(manifest), world.kube.get(manifest) | {"spec": manifest["spec"]}
    )


def named(world, kind, field="username"):
    return [each["spec"][field] for each in generated(world, kind)]


def waits_for_new_name(world, entry):
    """Until it says so, unless a list that was read anyway has already told who that is."""
    eventually(
        lambda: "new name" in message(world.kube.find(entry) or {}) or not world.kube.find(entry)
    )


@pytest.mark.parametrize("pinned", [True, False], ids=["pinned", "unpinned"])
def test_correcting_a_login_takes_nothing_away_even_if_its_lookup_is_slow(world, pinned):
    limit(world, delay="0s")
    github, old = world.github, world.github.member("ann")
    number, new = user_id(github, old), f"{old}-new"

    def parents(login):
        return listing(world, login, **({"userIDs": {login: number}} if pinned else {}))

    established(world, parents(old))
    entries = [only(world, kind) for kind in (MEMBER, MEMBERSHIP, COLLABORATOR)]
    github.simulator.rename_user(old, new, stranger=True)
    traffic = world.github_traffic()

    with github.inject(Respond(502), method="GET", path=f"/{new}(/|$)", times=None):
        for each in parents(new):
            replace_spec(world, each)
        for entry in () if pinned else entries:
            waits_for_new_name(world, entry)

    for kind, parent in zip((MEMBER, MEMBERSHIP, COLLABORATOR), parents(new), strict=True):
        becomes(lambda kind=kind: named(world, kind), [new])
        counted(world, parent, 1)
    assert traffic.writes() == []


def test_renaming_a_team_with_its_slug_in_the_lists_takes_nothing_away(world):
    limit(world, delay="0s")
    team, repository = world.new.team(), world.new.repository(teams={"platform": "push"})
    world.establish(team, repository)
    counted(world, repository, 1)
    entry, traffic = only(world, ACCESS), world.github_traffic()

    with world.github.inject(Respond(502), method="PATCH", path="/team", times=None):
        world.edit(team, name="core")
        world.edit(repository, teams={"platform": None, "core": "push"})
        unknown = eventually(
            lambda: [it for it in generated(world, ACCESS) if "no team" in message(it)]
        )
        world.reconcile(unknown[0])
        assert "new name" in message(world.reconcile(entry))

    becomes(lambda: named(world, ACCESS, "teamSlug"), ["core"])
    counted(world, repository, 1)
    assert {each.split()[0] for each in traffic.writes()} == {"PATCH"}


def test_another_pin_is_a_removal_and_a_stranger_with_the_login_gets_nothing(world):
    limit(world, **HOLD_ALL)
    github, bob = world.github, world.github.member("bob")
    team, ann = team_of(world, "ann")
    github.simulator.rename_user(ann, f"{ann}-new", stranger=True)
    world.settled_quietly(only(world, MEMBERSHIP))

    world.edit(team, userIDs={ann: user_id(github, bob)})

    held(world, 1)
    world.suspend(team)
    world.not_ready(only(world, MEMBERSHIP), "ReconciliationSuspended", "RemovalHeld")
    world.resume(team)
    held(world, 1)
    becomes(lambda: set(roles(world)), {f"{ann}-new", bob})
    assert f"{ann} in platform" in approve(world, answer="y\n").stdout
    becomes(lambda: set(roles(world)), {bob})
    counted(world, team, 1)
    assert traces(github, ann) == set()


def test_an_invitation_is_sent_once_outlasts_a_change_of_form_and_goes_with_its_entry(world):
    limit(world, delay="0s")
    github, guest = world.github, world.github.outsider()
    repository = world.new.repository(collaborators={guest: "push"})
    by_hand = world.new.collaborator(repository, guest, deletionPolicy="Revoke")
    world.establish(repository)
    entry = only(world, COLLABORATOR)
    world.not_ready(entry, "InvitationPending")
    traffic = world.github_traffic()

    world.apply(by_hand)
    world.ready(entry, "Overridden")
    world.not_ready(by_hand, "InvitationPending")
    world.delete(by_hand)
    world.not_ready(entry, "InvitationPending")
    counted(world, repository, 1, ready=0)
    assert traffic.writes() == []

    world.edit(repository, collaborators={guest: None})
    world.gone(entry)
    assert traces(github, guest) == set()


@pytest.mark.parametrize("how", ["absent", "dropped"])
def test_someone_who_leaves_the_organisation_stays_out_while_other_lists_name_them(world, how):
    limit(world, delay="0s")
    github, ann = world.github, world.github.member("ann")
    organization, team, repository = established(world, listing(world, ann))

    if how == "absent":
        world.establish(absence(world.new, ann))
        world.not_ready(only(world, MEMBER), "UserAbsent")
    else:
        world.edit(organization, members=[])
        becomes(lambda: generated(world, MEMBER), [])
    entries = only(world, MEMBERSHIP), only(world, COLLABORATOR)
    for each in entries:
        world.not_ready(each, "UserAbsent")
    traffic = world.github_traffic()

    # Nothing that happens to the rest of a list, or to its objects, is a request to invite them.
    world.kube.delete(entries[0])
    uid = entries[0]["metadata"]["uid"]
    becomes(lambda: only(world, MEMBERSHIP)["metadata"]["uid"] == uid, False)
    world.edit(team, members=[ann, bob := github.member("bob")])
    world.suspend(repository)
    world.resume(repository)
    counted(world, team, 2, ready=1)

    for each in entries:
        world.not_ready(each, "UserAbsent")
    assert [each for each in traffic.writes() if not each.endswith(bob)] == []
    assert traces(github, ann) == set()
