"""What GitHub lists beside an organisation's own reviewers, repositories and grants."""

import pytest

from tests.kinds.shared.roles import assign
from tests.offline.organisation import create_repository, create_team, imported, manifests_in

SECURITY = 9_000_001
FORK = "api-ghsa-2c4f-9xqw-7hmp"


@pytest.fixture
def api(github):
    github.configure(enterprise_teams={"ent:security": SECURITY}, access_source=False)
    path = create_repository(github, "api")
    for name in ("bots", "audit"):
        create_team(github, name)
    create_team(github, "leads", path, "admin")
    for slug in ("bots", "leads"):
        assign(github, "all_repo_write", f"teams/{slug}")
    assign(github, "security_manager", "teams/audit")
    crew = create_team(github, "crew", path)
    reviewers = [{"type": "Team", "id": each} for each in (crew["id"], SECURITY)]
    body = {"reviewers": reviewers, "prevent_self_review": True}
    github.rest("PUT", f"{path}/environments/production", body)
    return path


def reviewers(github):
    held = github.state()["repositories"]["api"]["environments"]["production"]
    return sorted(each["name"] for each in held["reviewers"])


def test_import_skips_them_and_the_rest_plans_clean(github, api, plan, tmp_path):
    create_repository(github, FORK, private=True)
    create_repository(github, "about-ghsa-ids")

    report = imported(github, tmp_path / "out")

    written = manifests_in(tmp_path / "out")

    def specs(kind):
        return [it["spec"] for it in written if it["kind"] == f"GitHub{kind}"]

    assert {it["name"] for it in specs("Repository")} == {"api", "about-ghsa-ids"}
    grants = [(it["teamSlug"], it["permission"]) for it in specs("RepositoryTeamAccess")]
    assert grants == [("crew", "push"), ("leads", "admin")]
    assert ["reviewers" in it for it in specs("Environment")] == [False]
    for skipped in (FORK, "ent:security", "team bots on api", "team audit on api"):
        assert skipped in report
    planned = plan(written)
    assert (planned.status, planned.changes(("managed", "observed"))) == (0, {})


def test_an_enterprise_team_stays_a_reviewer_until_a_list_leaves_it_out(engine, github, api):
    repository = engine.new.repository()
    environment = engine.new.environment(repository, waitTimer=5)

    engine.establish(repository, environment)
    assert reviewers(github) == ["crew", "ent:security"]

    engine.edit(environment, reviewers=[{"teamSlug": "ent:security"}, {"teamSlug": "leads"}])
    assert len(engine.converge(environment)) == 1
    assert reviewers(github) == ["ent:security", "leads"]

    engine.edit(environment, reviewers=[{"teamSlug": "leads"}])
    engine.converge(environment)
    assert reviewers(github) == ["leads"]


def test_a_role_of_the_organisation_is_neither_lowered_nor_revoked(engine, github, api):
    repository = engine.new.repository()
    bots = engine.new.team_access(repository, "bots", permission="pull")
    audit = engine.new.team_access(repository, "audit", permission="pull", deletionPolicy="Revoke")

    assert engine.establish(repository, bots) == []
    assert "all_repo_write" in engine.compare(bots).observation.note
    assert engine.establish(audit) == engine.delete(audit) == []

    engine.edit(bots, permission="admin")
    engine.converge(bots)
    assert github.state()["repositories"]["api"]["teams"]["bots"] == "admin"
