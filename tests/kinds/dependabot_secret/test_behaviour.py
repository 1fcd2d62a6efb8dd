"""Dependabot secrets against the simulator: the engine, `plan` and `import`."""

import pytest

from tests.offline.organisation import (
    command,
    create_repository,
    imported,
    manifests_in,
    put_secret,
)
from tests.support.planning import new

API, WEB = new.repository("api"), new.repository("web")
SOURCE = new.source("registry", value="for-dependabot")


def test_an_actions_secret_of_the_same_name_is_another_secret(engine, github):
    other = new.source("deploy", value="for-actions")
    secret = new.dependabot_secret(API, SOURCE, deletionPolicy="Revoke")
    engine.establish(API, SOURCE, other, new.secret(API, other), secret)

    def held():
        api = github.state()["repositories"]["api"]
        return [
            it["value"] for key in ("secrets", "dependabot_secrets") for it in api[key].values()
        ]

    assert held() == ["for-actions", "for-dependabot"]
    engine.delete(secret)
    assert held() == ["for-actions"]


@pytest.mark.parametrize("ids", ["text", "either"])
def test_the_selected_repositories_follow_the_spec(engine, github, ids):
    github.configure(dependabot_ids=ids)
    secret = new.dependabot_secret(new.organization(API), SOURCE)
    engine.establish(API, WEB, SOURCE, secret)
    assert github.state()["dependabot_secrets"]["TOKEN"]["repositories"] == ["api"]

    engine.edit(secret, target=new.organization(WEB))

    assert len(engine.converge(secret)) == 1
    assert github.state()["dependabot_secrets"]["TOKEN"]["repositories"] == ["web"]


def test_plan_names_the_sort_and_hides_the_value(plan, github):
    create_repository(github, "api")

    result = plan([API, SOURCE, new.dependabot_secret(API, SOURCE)])

    assert result.changes() == {"create Dependabot secret TOKEN of api": {"value": "hidden"}}
    assert "for-dependabot" not in result.out


def test_import_lists_the_names_only_when_asked(github, tmp_path):
    put_secret(github, f"{create_repository(github, 'api')}/dependabot", "NPM")
    traffic = github.traffic()

    assert "Dependabot" not in imported(github, tmp_path / "plain")
    assert [it for it in traffic.requests() if "dependabot" in it] == []
    for flag in ("--all", "--kind=ghdepsecret"):
        report = command(github, "import", "--out", tmp_path / flag, flag).stdout
        assert "Dependabot secrets of api: NPM" in report
    assert "GitHubDependabotSecret" not in {it["kind"] for it in manifests_in(tmp_path / "--all")}
