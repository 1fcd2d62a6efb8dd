"""Each entry of a list is a generated object, which the ordinary lifecycle serves."""

from tests.e2e.expansion.generated import counted, generated, only
from tests.e2e.safety.test_removal_limits import approve, held, limit
from tests.support.waiting import becomes

MEMBERSHIP = "GitHubTeamMembership"


def roles(world, slug="platform"):
    path = f"/orgs/{world.github.login}/teams/{slug}/members?role="
    listed = ((it, world.github.rest("GET", path + it)) for it in ("maintainer", "member"))
    return {each["login"]: role for role, found in listed for each in found}


def team_of(world, *stems, **spec):
    logins = [world.github.member(each) for each in stems]
    team = world.new.team(members=logins, **spec)
    world.establish(team)
    counted(world, team, len(logins))
    return team, *logins


def test_an_entry_is_granted_edited_and_revoked_and_an_omitted_list_leaves_github_alone(world):
    limit(world, delay="0s")
    team, ann, bob, cy = team_of(world, "ann", "bob", "cy")
    assert roles(world) == dict.fromkeys((ann, bob, cy), "member")

    world.edit(team, maintainers=[ann.upper()], members=[bob])
    becomes(lambda: roles(world), {ann: "maintainer", bob: "member"})
    counted(world, team, 2)
    traffic = world.github_traffic()

    world.edit(team, maintainers=None)
    counted(world, team, 1)
    world.delete(team)

    becomes(lambda: generated(world, MEMBERSHIP), [])
    assert traffic.writes() == []


def test_every_list_yields_its_kind(world):
    ann, bob = world.github.member("ann"), world.github.member("bob")
    number = world.github.rest("GET", f"/users/{bob}")["id"]
    organization = world.new.organization_settings(owners=[ann], members=[bob])
    repository = world.new.repository(
        teams={"platform": "push"}, collaborators={bob: "triage"}, userIDs={bob: number}
    )

    world.establish(world.new.team(), organization, repository)

    counted(world, organization, 2), counted(world, repository, 2)
    state = world.github.state()
    assert state["members"][ann]["role"] == "admin"
    assert only(world, "GitHubRepositoryCollaborator")["spec"]["userID"] == number
    assert only(world, "GitHubRepositoryTeamAccess")["status"]["permission"] == "push"


def test_emptying_a_list_has_limits_though_the_provider_sets_none_and_a_revert_ends_the_hold(world):
    team, *logins = team_of(world, *(f"u{number}" for number in range(4)))
    traffic = world.github_traffic()

    world.edit(team, members=[])
    entries = world.wait(
        team,
        lambda it: (
            {e.get("reason") for e in it["status"]["entries"].get("notReady", ())}
            == {"RemovalPending"}
        ),
    )["status"]["entries"]
    assert [each["name"] for each in entries["notReady"]] == logins
    world.edit(team, members=logins)
    counted(world, team, 4)
    limit(world, limit=3, delay="0s")
    world.edit(team, members=[])
    held(world, 4)
    world.edit(team, members=logins[1:])
    held(world, 1)
    assert traffic.writes() == []

    assert f"Revoke  {logins[0]} in platform" in approve(world, answer="y\n").stdout
    becomes(lambda: set(roles(world)), set(logins[1:]))


def test_editing_or_deleting_a_generated_object_changes_nothing_and_it_comes_back(world):
    limit(world, delay="0s")
    _, ann = team_of(world, "ann")
    first, traffic = only(world, MEMBERSHIP), world.github_traffic()
    assert first["spec"]["deletionPolicy"] == "Orphan"
    assert "ownerReferences" not in first["metadata"]

    world.edit(first, role="maintainer", deletionPolicy="Revoke")
    becomes(lambda: world.kube.get(first)["spec"], first["spec"])
    world.kube.delete(first)

    becomes(lambda: only(world, MEMBERSHIP)["metadata"]["uid"] == first["metadata"]["uid"], False)
    world.ready(first)
    assert (traffic.writes(), roles(world)) == ([], {ann: "member"})


def test_an_object_written_by_hand_wins_and_hands_back_when_it_goes(world):
    limit(world, delay="0s")
    team, ann = team_of(world, "ann")
    by_hand = world.new.membership(team, ann, role="maintainer", deletionPolicy="Revoke")

    world.establish(by_hand)
    world.ready(only(world, MEMBERSHIP), "Overridden")
    assert roles(world) == {ann: "maintainer"}
    traffic = world.github_traffic()
    world.delete(by_hand)

    becomes(lambda: roles(world), {ann: "member"})
    assert [each.split()[0] for each in traffic.writes()] == ["PUT"]


def test_an_entry_needs_a_rule_for_its_kind(world):
    world.edit(world.provider, access=[{"namespaces": ["*"], "kinds": ["GitHubRepository"]}])
    repository = world.new.repository(collaborators={world.github.member("ann"): "admin"})
    world.establish(repository)

    world.not_ready(only(world, "GitHubRepositoryCollaborator"), "AccessDenied")

    assert counted(world, repository, 1, ready=0)
    assert world.github.state()["repositories"]["api"]["collaborators"] == {}


def test_a_mistake_in_a_list_revokes_nobody(world):
    limit(world, delay="0s")
    team, ann, bob = team_of(world, "ann", "bob")

    world.edit(team, maintainers=[ann], members=[ann])

    world.not_ready(team, "InvalidDesiredState")
    for each in generated(world, MEMBERSHIP):
        world.settled_quietly(each)
    assert roles(world) == {ann: "member", bob: "member"}
