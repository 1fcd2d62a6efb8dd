"""A list that has a `total_count` is read to its end, whether or not GitHub links its pages."""

from sandbox.github.effects import Respond
from tests.offline.organisation import create_repository, imported, manifests_in


def test_import_finds_every_variable_and_pattern(github, tmp_path):
    path = create_repository(github, "api")
    policy = {"protected_branches": False, "custom_branch_policies": True}
    github.rest("PUT", f"{path}/environments/live", {"deployment_branch_policy": policy})
    for n in range(61):
        github.rest("POST", f"{path}/actions/variables", {"name": f"V_{n}", "value": "x"})
    for n in range(101):
        github.rest(
            "POST", f"{path}/environments/live/deployment-branch-policies", {"name": f"b{n}"}
        )
    github.configure(link_beside_total=False)
    traffic = github.traffic()

    imported(github, tmp_path)

    written = manifests_in(tmp_path)
    assert sum(it["kind"] == "GitHubActionsVariable" for it in written) == 61
    [live] = (it["spec"] for it in written if it["kind"] == "GitHubEnvironment")
    assert len(live["deploymentBranchPolicy"]["branches"]) == 101
    assert traffic.requests().count(f"GET {path}/actions/variables") == 3


def test_a_page_that_repeats_is_not_taken_for_the_rest(github, tmp_path):
    path = create_repository(github, "api")
    first = {"name": "A", "value": "x", "updated_at": "2026-01-01T00:00:00Z"}
    page = Respond(200, {"total_count": 2, "variables": [first]})
    github.inject(page, path=f"{path}/actions/variables", times=None)

    assert "the same page" in imported(github, tmp_path)
