"""`plan` and `audit` see each entry of a list as the object that the operator would generate."""

import json

import pytest

from tests.offline.organisation import command, create_team
from tests.support.planning import edited, new


@pytest.fixture
def people(github):
    """ann and bob are in the team platform, and cy is not."""
    logins = [github.member(each) for each in ("ann", "bob", "cy")]
    create_team(github, "platform")
    within = f"/orgs/{github.login}/teams/platform/memberships"
    github.rest("DELETE", f"{within}/{github.org.owner}")
    for login in logins[:2]:
        github.rest("PUT", f"{within}/{login}", {})
    return logins


def team(**spec):
    return new.team("platform", **spec)


def test_a_dropped_entry_is_revoked_under_the_default_limits(github, plan, people):
    ann, bob, cy = people
    provider = new.provider(github, new.source("credential"))

    result = plan([provider, team(members=[ann, cy])], base=[provider, team(members=[ann, bob])])

    assert result.changes().keys() == {
        f"create membership of {cy} in the team platform",
        f"delete membership of {bob} in the team platform",
    }
    maker = {"kind": "GitHubTeam", "namespace": "default", "name": "platform", "list": "members"}
    assert [each["generatedBy"] for each in result.json["objects"]] == [maker, maker]
    [tally] = result.json["removals"]
    assert (tally["count"], tally["held"], result.json["warnings"]) == (1, False, [])


@pytest.mark.parametrize("suspended", [False, True])
def test_audit_takes_an_entry_as_declared(github, plan, people, suspended):
    ann, bob, _ = people
    path = plan.saved([team(members=[ann], suspended=suspended)])

    found = json.loads(command(github, "audit", "-f", path, "-o", "json").stdout)["undeclared"]

    assert [it["name"] for it in found if it["parent"].startswith("@")] == [bob]
    assert ann not in {each["name"] for each in found}


def test_changing_form_either_way_changes_nothing(github, plan, people):
    ann, *_ = people
    provider = new.provider(github, new.source("credential"), removals={})
    listed = [provider, team(members=[ann])]
    by_hand = [provider, team(members=[]), new.membership(team(), ann, deletionPolicy="Revoke")]

    for result in (plan(listed, base=by_hand), plan(by_hand, base=listed)):
        assert (result.status, result.json["removals"], result.json["warnings"]) == (0, [], [])


def test_an_entry_that_an_object_overrides_is_no_error(plan, people):
    ann, *_ = people
    listed = team(maintainers=[ann])

    result = plan([listed, new.membership(listed, ann, role="member")])

    [entry] = result.json["objects"]
    assert (result.status, entry["overriddenBy"]["kind"]) == (0, "GitHubTeamMembership")


def test_resuming_revokes_what_was_dropped_and_suspending_does_not(plan, people):
    ann, bob, _ = people
    both, one = team(members=[ann, bob]), team(members=[ann])

    assert plan([edited(one, suspended=True)], base=[both]).changes() == {}
    assert len(plan([one], base=[edited(both, suspended=True)]).changes()) == 1


@pytest.mark.parametrize("spec", [{}, {"members": None}], ids=["omitted", "null"])
def test_a_list_that_goes_revokes_nothing_and_is_warned_of(plan, people, spec):
    head = edited(team(), **spec)

    result = plan([head], base=[team(members=people[:2])])

    [warning] = result.json["warnings"]
    assert (result.status, result.json["removals"]) == (0, [])
    assert "spec.members becomes omitted or null" in warning["message"]


def test_emptying_a_long_list_is_held_though_the_provider_has_no_limits(github, plan):
    provider = new.provider(github, new.source("credential"))
    names = [f"r{number}" for number in range(26)]
    github.simulator.seed({"repositories": names}, github.org)
    create_team(github, "platform")
    for name in names:
        path = f"/orgs/{github.login}/teams/platform/repos/{github.login}/{name}"
        github.rest("PUT", path, {"permission": "push"})
    base = [new.repository(name, teams={"platform": "push"}) for name in names]

    head = [edited(each, teams={}) for each in base]
    text = plan([provider, *head], base=[provider, *base], output="text").out

    assert "(GitHubRepository default/r7, dropped from teams)" in text
    assert text.rstrip().endswith("26 removals would be held for approval.")


def test_the_error_of_an_entry_is_given_at_the_object_with_the_list(plan, people):
    result = plan([new.repository(), team(members=["nobody-has-this-login"])])

    [error] = result.json["errors"]
    assert (result.status, error["line"]) == (1, 2)
    assert "nobody-has-this-login" in error["message"]
