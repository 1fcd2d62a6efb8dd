"""Organisation roles against the simulator, with no cluster."""

import pytest

from controller.github.cache.view import Consistency
from controller.lifecycle.problems import Problem
from tests.kinds.shared.roles import assign, assignment
from tests.offline.organisation import command, create_team, imported, manifests_in
from tests.support.planning import edited, new

READ, WRITE = "all_repo_read", "all_repo_write"


def holders(github):
    state = github.state()["organization_roles"]
    return {role: [*each["teams"], *each["users"]] for role, each in state.items()}


def problem(engine, manifest):
    with pytest.raises(Problem) as raised:
        engine.establish(manifest)
    return f"{raised.value.reason}: {raised.value.message}"


def join(github, team, login):
    github.rest("PUT", f"/orgs/{github.login}/teams/{team}/memberships/{login}", {})


def test_one_holder_has_several_roles_and_revoke_takes_one(github, engine):
    login = github.member()
    create_team(github, login)  # A team and a user may share a name.
    read, write = (assignment(new, it, username=login, meta=it) for it in (READ, WRITE))
    engine.establish(read, write, assignment(new, READ, teamSlug=login))
    engine.edit(read, deletionPolicy="Revoke")

    engine.remove(read)

    assert github.state()["organization_roles"] == {
        READ: {"teams": [login], "users": []},
        WRITE: {"teams": [], "users": [login]},
    }


def test_a_second_object_for_the_same_assignment_is_in_conflict(github, engine):
    create_team(github, "crew")
    engine.establish(assignment(new, READ, teamSlug="crew"))

    twin = assignment(new, READ.upper(), teamSlug="crew", meta="twin")

    assert problem(engine, twin).startswith("OwnershipConflict")


def test_a_role_through_a_team_is_not_the_objects_own(github, engine):
    login, parent = github.member(), create_team(github, "parent")
    create_team(github, "child", parent_team_id=parent["id"])
    join(github, "parent", login)
    assign(github, READ, "teams/parent")

    for who in ({"username": login}, {"teamSlug": "child"}):
        made = assignment(new, READ, deletionPolicy="Revoke", **who)
        assert len(engine.establish(made)) == 1
        assert "would outlast a Revoke" in engine.compare(made).observation.note
        assert len(engine.delete(made)) == 1

    assert holders(github) == {READ: ["parent"]}


def test_a_host_that_does_not_say_what_is_direct_gets_one_write(github, engine, tmp_path):
    github.configure(role_assignment_field=False)
    login = github.member()
    create_team(github, "crew")
    join(github, "crew", login)
    assign(github, READ, "teams/crew")
    made = assignment(new, READ, username=login)

    assert (len(engine.establish(made)), engine.converge(made)) == (1, [])
    assert holders(github) == {READ: ["crew", login]}
    assert f"role {READ} of the user {login}: it may only" in imported(github, tmp_path, "--all")


def test_a_renamed_role_is_followed_and_its_namesake_is_not(github, engine):
    github.configure(plan="enterprise", custom_organization_roles={"Auditor": 900})
    create_team(github, "crew")
    made = assignment(new, "auditor", teamSlug="crew", deletionPolicy="Revoke")
    engine.establish(made)

    github.configure(custom_organization_roles={"Reviewer": 900, "Auditor": 901})
    assert engine.converge(made) == []
    assert engine.compare(made).observation.note == "the role is now called Reviewer"

    github.configure(custom_organization_roles={"Auditor": 901})
    assert problem(engine, made).startswith("NameTaken")
    assign(github, "Auditor", "teams/crew")
    assert engine.delete(made) == []


def test_correcting_a_renamed_roles_object_revokes_nothing(github, engine):
    github.configure(plan="enterprise", custom_organization_roles={"Auditor": 900})
    create_team(github, "crew")
    old = assignment(new, "Auditor", teamSlug="crew", deletionPolicy="Revoke")
    engine.establish(old)
    github.configure(custom_organization_roles={"Reviewer": 900})
    engine.establish(assignment(new, "Reviewer", teamSlug="crew"))

    engine.remove(old)

    assert holders(github) == {"Reviewer": ["crew"]}


def test_a_renamed_team_is_followed_and_its_old_slug_gets_nothing(github, engine):
    create_team(github, "crew")
    made = assignment(new, READ, teamSlug="crew", deletionPolicy="Revoke")
    engine.establish(made)
    github.rest("PATCH", f"/orgs/{github.login}/teams/crew", {"name": "pilots"})
    create_team(github, "crew")

    assert engine.converge(made) == []
    assign(github, READ, "teams/crew")
    engine.delete(made)
    assert holders(github) == {READ: ["crew"]}


def test_a_missing_role_is_named_beside_those_that_exist(github, engine):
    github.configure(missing_organization_roles=["security_manager"])
    create_team(github, "crew")

    said = problem(engine, assignment(new, "security_manager", teamSlug="crew"))

    assert said.startswith("DependencyUnavailable: spec.role: ")
    assert READ in said


def test_it_invites_nobody_and_waits_for_a_member(github, engine):
    login = github.outsider()
    made, membership = assignment(new, READ, username=login), f"/orgs/{github.login}/memberships/"
    traffic = github.traffic()

    assert "is not a member" in problem(engine, made)
    github.rest("PUT", membership + login, {"role": "member"})
    assert problem(engine, made).startswith("InvitationPending")
    assert traffic.writes() == []

    github.simulator.accept_invitation(github.org, login)
    assert len(engine.converge(made)) == 1
    github.rest("DELETE", membership + login)
    assert problem(engine, made).startswith("UserAbsent")
    assert len(traffic.writes()) == 1


def test_the_objects_of_a_role_share_its_list(github, engine):
    made = [assignment(new, READ, username=github.member(f"m{n}")) for n in range(5)]
    engine.establish(*made)
    traffic = github.traffic()

    assert engine.compare(made[0], Consistency.CACHED).changes == ()

    assert [each.rpartition("/")[2] for each in traffic.requests()] == [
        "organization-roles",
        "users",
    ]


def test_plan_shows_the_role_of_someone_who_is_about_to_be_invited(github, plan):
    login = github.outsider()
    made = assignment(new, READ, username=login)

    together, alone = plan([new.member(login), made]), plan([made])

    assert f"create role {READ} of the user {login} in {github.login}" in together.changes()
    assert together.status == 2, together.out
    assert (alone.status, "is not a member" in alone.out) == (1, True)


def test_plan_revokes_one_role_and_gives_another(github, plan):
    create_team(github, "crew")
    assign(github, READ, "teams/crew")
    read = assignment(new, READ, teamSlug="crew", deletionPolicy="Revoke")

    swapped = plan([assignment(new, WRITE, teamSlug="crew")], base=[read])
    turned = plan([edited(read, role=WRITE)], base=[read], output="text")

    assert swapped.changes().keys() == {
        f"delete role {READ} of the team crew in {github.login}",
        f"create role {WRITE} of the team crew in {github.login}",
    }
    assert (turned.status, "rename the object too" in turned.out + turned.err) == (1, True)


def test_import_writes_direct_assignments_alone(github, tmp_path):
    github.configure(plan="enterprise", custom_organization_roles={"Audit / EU": 900})
    inside, both = github.member("inside"), github.member("both")
    create_team(github, "child", parent_team_id=create_team(github, "crew")["id"])
    for login in (inside, both):
        join(github, "crew", login)
    assign(github, "Audit / EU", "teams/crew")
    assign(github, "Audit / EU", f"users/{both}")

    report = imported(github, tmp_path, "--kind=ghorgrole", "--pin-ids")

    specs = [each["spec"] for each in manifests_in(tmp_path)]
    assert [(it.get("teamSlug"), it.get("username"), "userID" in it) for it in specs] == [
        ("crew", None, False),
        (None, both, True),
    ]
    assert "definition of the custom organisation role Audit / EU" in report
    assert command(github, "plan", "-f", tmp_path).returncode == 0


def test_import_goes_on_where_the_organisation_has_no_roles(github, tmp_path):
    github.configure(organization_roles=False)

    assert "  role assignments of the organisation: " in imported(github, tmp_path, "--all")
