"""The teams, and the grants to teams, that look undeclared and have to stay."""

import pytest

from controller.github.errors import Refused
from controller.lifecycle.problems import Waiting
from tests.kinds.shared.roles import assign, assignment
from tests.support.planning import new
from tests.undeclared.test_people import seed

ORGANIZATION, API = new.organization_settings(), new.repository()


@pytest.fixture(autouse=True)
def established(surveyor):
    surveyor.establish(ORGANIZATION, API)


def nested(*names):
    """Each under the one before."""
    return [{"name": it, "parent": above} for above, it in zip((None, *names), names, strict=False)]


def test_the_ancestors_of_a_team_that_stays_are_no_findings_and_other_teams_go_leaves_first(
    surveyor, github
):
    teams = [*nested("top", "middle", "declared"), *nested("above", "excepted"), *nested("a", "b")]
    seed(github, teams=[*teams, {"name": "beside", "parent": "top"}])
    surveyor.apply(new.team("Declared"))
    surveyor.edit(ORGANIZATION, undeclared={"teams": "Remove", "except": {"teams": ["excepted"]}})

    parent, child, beside = (each.thing for each in surveyor.survey(ORGANIZATION, "teams").findings)

    assert (parent.name, child.name, beside.name) == ("a", "b", "beside")
    with pytest.raises(Waiting, match="child teams"):
        surveyor.cut(parent, surveyor.reader())
    for each in (child, parent, beside):
        surveyor.cut(each, surveyor.reader())
    assert github.state()["teams"].keys() == {"top", "middle", "declared", "above", "excepted"}


def test_any_object_that_names_a_team_declares_it(surveyor, github):
    seed(github, teams=[{"name": "Ship It"}])
    number = github.state()["teams"]["ship-it"]["id"]
    by_slug, by_id = {"teamSlug": "Ship-It"}, {"actorType": "Team", "actorID": number}
    reviewer = {"reviewer": {"id": number, "type": "Team"}, "file_patterns": ["*"]}
    reviews = {"required_reviewers": [reviewer | {"minimum_approvals": 1}]}
    ways = {
        "its name": new.team(" ship it"),
        "its slug for a name": new.team("ship-it"),
        "a grant": new.team_access(API, "Ship-It"),
        "a role": assignment(new, "ci_cd_admin", **by_slug),
        "a reviewer": new.environment(API, reviewers=[by_slug]),
        "a pusher": new.branch_protection(API, pushRestrictions={"actors": [by_slug]}),
        "a bypass by slug": new.ruleset(API, bypassActors=[{"actorType": "Team", **by_slug}]),
        "a bypass by ID": new.ruleset(API, bypassActors=[by_id]),
        "a bypass in the organisation": new.organization_ruleset(bypassActors=[by_id]),
        "a rule": new.ruleset(API, rules=[{"type": "pull_request", "parameters": reviews}]),
    }
    reader, unprotected = surveyor.reader(), []

    for way, manifest in ways.items():
        surveyor.apply(manifest)
        unprotected += [way] if surveyor.found(ORGANIZATION, "teams", reader) else []
        surveyor.forget(manifest)

    assert (unprotected, surveyor.found(ORGANIZATION, "teams", reader)) == ([], {"ship-it": ""})


def test_a_team_stays_through_a_rename_while_an_object_has_something_in_it(surveyor, github):
    inside, granted = new.team("inside"), new.team("granted")
    surveyor.establish(inside, granted, new.membership(inside, github.member()))
    surveyor.establish(new.team_access(API, "granted"))
    surveyor.forget(inside, granted)
    for slug in ("inside", "granted"):
        github.rest("PATCH", f"/orgs/{github.login}/teams/{slug}", {"name": f"{slug} 2"})

    assert surveyor.found(ORGANIZATION, "teams") == {}


@pytest.mark.parametrize("access_source", [True, False])
def test_what_the_organisation_or_the_enterprise_gives_is_no_grant(surveyor, github, access_source):
    github.configure(access_source=access_source)
    parent = {"name": "parent", "repos": {"api": "write"}}
    masked = {"name": "masked", "parent": "parent", "repos": {"api": "read"}}
    higher = {"name": "higher", "parent": "parent", "repos": {"api": "admin"}}
    others = [{"name": "heir", "parent": "parent"}, {"name": "audit"}, {"name": "bots"}]
    theirs = [{"name": "theirs", "role": "read"}]
    seed(github, teams=[parent, masked, higher, *others], enterprise_teams=theirs)
    assign(github, "security_manager", "teams/audit")
    assign(github, "all_repo_write", "teams/bots")
    surveyor.apply(new.team_access(API, "parent"))

    assert "ent:theirs" not in surveyor.found(ORGANIZATION, "teams")
    assert surveyor.found(API, "teams") == {"higher": ""}
    assert surveyor.prune(API, "teams") == ["higher"]


def test_a_security_manager_team_keeps_even_a_grant_of_its_own(surveyor, github):
    seed(github, teams=[{"name": "audit", "repos": {"api": "write"}}])
    assign(github, "security_manager", "teams/audit")

    assert surveyor.found(API, "teams") == {"audit": ""}
    with pytest.raises(Refused, match="security manager"):
        surveyor.prune(API, "teams")
