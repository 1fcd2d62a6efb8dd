"""Nothing that was meant for this operator is passed over in silence."""

import json

import pytest

from controller.cli.manifests.reader import read
from sandbox.manager import API_VERSION
from tests.support.planning import new

TEAM = new.team(privacy="closed")
PLACES = {
    "named file": lambda it: ({"a.json": it}, "a.json"),
    "folder": lambda it: ({"a.json": it}, "."),
    "List": lambda it: ({"a.json": {"apiVersion": "v1", "kind": "List", "items": [it]}}, "."),
    "kustomization": lambda it: ({"a.json": it, "Kustomization": {"resources": ["a.json"]}}, "."),
}


def reading(folder, manifest, place="folder"):
    contents, given = PLACES[place](manifest)
    for name, value in contents.items():
        (folder / name).write_text(json.dumps(value))
    return read([str(folder / given)], "default")


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    ("api_version", "kind", "field"),
    [
        ("github.com/v1alpha1", "GitHubTeam", "apiVersion"),
        ("k8sready.com/v1alpha1", "GitHubTeam", "apiVersion"),
        ("github/v1alpha1", "GitHubTeam", "apiVersion"),
        ("apps/v1", "GitHubTeam", "apiVersion"),
        ("platform.example.org/v1", "GitHubTeam", "apiVersion"),
        ("v1alpha1", "GitHubTeam", "apiVersion"),
        ("github.k8sready.com", "GitHubTeam", "apiVersion"),
        ("github.k8sready.com/v1", "GitHubTeam", "apiVersion"),
        ("GitHub.K8sReady.com/v1alpha1", "GitHubTeam", "apiVersion"),
        (API_VERSION, "GithubTeam", "kind"),
        (API_VERSION, "Team", "kind"),
        ("GitHub.K8sReady.com/v1alpha1", "Team", "kind"),
        ("github.k8sredy.com/v1alpha1", "GitHubTeams", "kind"),
        ("platform.example.org/v1", "githubteam", "kind"),
    ],
)
def test_our_kind_under_another_name_is_an_error(tmp_path, place, api_version, kind, field):
    found = reading(tmp_path, TEAM | {"apiVersion": api_version, "kind": kind}, place)

    assert [each.field for each in found.mistakes] == [field]
    assert not found.ours


@pytest.mark.parametrize(
    "manifest",
    [{"apiVersion": API_VERSION, "spec": {}}, {"apiVersion": "v1", "items": [TEAM]}],
    ids=["object", "list"],
)
def test_ours_without_a_kind_is_an_error_in_a_folder_too(tmp_path, manifest):
    assert [each.field for each in reading(tmp_path, manifest).mistakes] == ["kind"]


MARKED = {"name": "a", "annotations": {"github.k8sready.com/unrelated": "true"}}


@pytest.mark.parametrize(
    ("other", "warned"),
    [
        ({"spec": {"parameters": {}, "compositionRef": {}, "name": "a"}}, ["apiVersion"]),
        ({"kind": "GithubTeam", "spec": {"github": "a", "team": "b"}}, ["apiVersion"]),
        ({"kind": "Team"}, []),
        ({"metadata": MARKED}, []),
    ],
    ids=["other fields", "other letter case", "other name", "marked"],
)
def test_another_projects_kind_is_passed_over(tmp_path, other, warned):
    found = reading(tmp_path, TEAM | {"apiVersion": "platform.example.org/v1"} | other)

    assert (found.mistakes, found.declared) == ([], {})
    assert [each.field for each in found.warnings] == warned


def test_a_field_without_effect_is_pointed_out_only_where_it_disagrees(github, plan):
    fine = new.repository("fine", organization=github.login.upper(), allowForking=False)
    observer = new.provider(github, new.source("token"), "observer", managementPolicy="Observe")
    watched = new.repository("watched", providerConfigRef="observer")
    manifests = [
        fine,
        new.repository("misled", organization="elsewhere"),
        new.repository("open", visibility="public", allowForking=False),
        new.environment(fine, "unguarded", preventSelfReview=True, reviewers=[]),
        new.environment(fine, "managed", preventSelfReview=False, managementPolicy="Manage"),
        new.environment(watched, "overruled", managementPolicy="Manage"),
        watched,
        observer,
    ]

    result = plan(manifests)

    warnings = [each for each in result.json["warnings"] if "no effect" in each["message"]]
    assert result.status == 2
    assert [(each["line"], each["field"]) for each in warnings] == [
        (2, "spec.organization"),
        (3, "spec.allowForking"),
        (4, "spec.preventSelfReview"),
        (6, "spec.managementPolicy"),
    ]
    assert f"is in {github.login}," in warnings[0]["message"]
