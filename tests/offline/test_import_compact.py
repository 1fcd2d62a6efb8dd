"""`import --compact` against the simulator, with no cluster."""

import pytest

from controller.api.lists import MAX_ENTRIES
from controller.kinds import KINDS, ORGANIZATION
from controller.kinds.member.kind import KIND as MEMBER
from controller.lifecycle.discovery import Why
from controller.offline.importing.compacting import compact
from controller.offline.importing.findings import Findings, Request
from tests.offline.organisation import (
    command,
    contents,
    create_repository,
    create_team,
    imported,
    manifests_in,
    seed,
)
from tests.offline.test_import import specs
from tests.support.large import large

AWKWARD_LOGINS = ["089", "123", "1e3", "no", "null", "y"]
LISTED = ("OrganizationMember", "TeamMembership", "RepositoryTeamAccess", "RepositoryCollaborator")


@pytest.fixture
def people(github):
    """The IDs of users who are members, in the team `no`, and collaborators of `api`."""
    org, api = f"/orgs/{github.login}", create_repository(github, "api")
    create_repository(github, "web")
    github.configure(auto_accept=True)
    create_team(github, "No", api)
    for login in AWKWARD_LOGINS:
        github.simulator.create_user(login)
        github.rest("PUT", f"{org}/teams/no/memberships/{login}", {"role": "member"})
        github.rest("PUT", f"{api}/collaborators/{login}", {"permission": "maintain"})
    return {login: github.find(f"/users/{login}")["id"] for login in AWKWARD_LOGINS}


def plans_clean(github, folder, **options):
    planned = command(github, "plan", "-f", folder, **options)
    assert planned.returncode == 0, planned.stdout + planned.stderr
    assert "Plan: no changes" in planned.stdout
    return planned.stdout


@pytest.mark.parametrize("flags", [(), ("--all", "--pin-ids")])
def test_people_and_grants_become_lists_of_text(github, tmp_path, people, flags):
    report = imported(github, tmp_path, "--compact", *flags)

    [organization], [team] = (specs(tmp_path, it).values() for it in ("Organization", "Team"))
    api, web = specs(tmp_path, "Repository").values()
    assert (organization["owners"], organization["members"]) == ([github.org.owner], [*people])
    assert (team["maintainers"], team["members"]) == ([github.org.owner], [*people])
    assert api["teams"] == {"no": "push"}
    assert api["collaborators"] == dict.fromkeys(people, "maintain")
    assert api.get("userIDs") == (people if flags else None)
    assert set(team.get("userIDs", ())) == ({*people, github.org.owner} if flags else set())
    assert web.keys().isdisjoint({"teams", "collaborators", "userIDs"})
    assert ("defaultRepositoryPermission" in organization) == bool(flags)
    assert "managementPolicy" not in organization
    assert [kind for kind in LISTED if specs(tmp_path, kind)] == []
    assert "members.yaml" not in contents(tmp_path)
    # kubectl would read these as numbers and booleans, where Python reads text.
    assert all(f"'{it}': " in (tmp_path / "repositories/api.yaml").read_text() for it in people)
    assert "      6 GitHubRepositoryCollaborator" in report
    assert "may lack" not in report
    plans_clean(github, tmp_path)


@pytest.mark.parametrize("name", [pytest.param("kubernetes", marks=large)])
def test_a_real_organisation_takes_a_quarter_of_the_lines_and_plans_clean(github, tmp_path, name):
    seed(github, name)
    imported(github, plain := tmp_path / "plain")

    imported(github, lists := tmp_path / "lists", "--compact")

    before, after = (b"".join(contents(it).values()).count(b"\n") for it in (plain, lists))
    print(f"\n{before} lines, and {after} with lists\n{plans_clean(github, lists)}")
    assert after <= before / 4


@pytest.mark.parametrize("observe", [(), ("--observe",)])
def test_a_filter_keeps_the_lists_that_it_names_and_they_manage(github, tmp_path, people, observe):
    flags = ("--kind=RepositoryCollaborator,Team", "--repository=a*", *observe)

    report = imported(github, tmp_path, "--compact", *flags)

    [api], [team] = (specs(tmp_path, kind).values() for kind in ("Repository", "Team"))
    assert api.pop("managementPolicy", None) == ("Observe" if observe else None)
    assert api.keys() == {"providerConfigRef", "name", "collaborators", "deletionPolicy"}
    assert list(api["collaborators"]) == list(people)
    assert "members" not in team
    assert len(manifests_in(tmp_path)) == 2
    assert "only for their lists: 1." in report
    assert "are marked Observe" not in report
    plans_clean(github, tmp_path)


def test_a_list_that_lacks_something_says_so_and_an_unreadable_one_is_omitted(github, tmp_path):
    api, web = create_repository(github, "api"), create_repository(github, "web")
    parent = create_team(github, "parent", api, "admin")
    create_team(github, "child", api, "triage", parent_team_id=parent["id"])
    create_team(github, "crew", web)
    github.rest("PUT", f"{web}/collaborators/{github.member()}", {"permission": "push"})
    github.rest("PUT", f"{web}/collaborators/{github.outsider()}", {"permission": "push"})
    permissions = {"metadata": "read", "members": "read"}
    weak = github.simulator.create_token(github.org, kind="fine-grained", permissions=permissions)

    report = imported(github, tmp_path / "owner", "--compact")
    imported(github, tmp_path / "weak", "--compact", token=weak.value)

    assert "see what was skipped:\n  repositories/api.yaml: teams\n\n" in report
    assert specs(tmp_path / "owner", "Repository")["api"]["teams"] == {"parent": "admin"}
    warned = {path for path, text in contents(tmp_path / "owner").items() if text.startswith(b"#")}
    assert warned == {"repositories/api.yaml"}
    assert "teams" not in specs(tmp_path / "weak", "Repository")["web"]
    plans_clean(github, tmp_path / "owner")
    plans_clean(github, tmp_path / "weak", token=weak.value)


@pytest.mark.parametrize(
    ("members", "why"),
    [
        ([{"username": f"u{n}"} for n in range(MAX_ENTRIES + 1)], "length <= 10000"),
        ([{"username": "ann", "deletion_policy": "Revoke"}], "no entry says all of ann"),
    ],
)
def test_what_no_list_can_hold_stays_objects(members, why):
    request = Request(kinds=frozenset(), globs=(), observe=False, namespace=None, provider="p")
    found = Findings(request)
    found.add(ORGANIZATION.model, "org", ORGANIZATION.model.spec(), "")
    for each in members:
        found.add(MEMBER.model, each["username"], MEMBER.model.spec(role="member", **each), "")
    before = list(found.manifests)

    compact(KINDS, {"organization.yaml": found})

    [(reason, what)] = found.skipped
    assert (found.manifests, reason) == (before, Why.UNLISTABLE)
    assert why in what
