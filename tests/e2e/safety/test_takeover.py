"""Objects that the reference operator stored are carried on, with this operator's CRDs in place."""

import pytest

from tests.e2e.safety import reference
from tests.e2e.safety.estate import Estate, is_secret, reconcile, reports, start_deleting
from tests.support.invariants import condition
from tests.support.world import message


@pytest.fixture
def inherited(solo):
    return reference.store(Estate(solo, reference.knows).destructive(parents=True))


def taken_over(estate):
    for obj in estate.everything:
        stored = estate.world.wait(obj, lambda o: o["status"].get("phase") == "Ready")
        assert condition(stored)["lastTransitionTime"].startswith("2026-01-01"), message(stored)
        assert len(stored["metadata"]["finalizers"]) == 1


def check_empty(github):
    state = github.state()
    assert not any(state[part] for part in ("repositories", "teams", "secrets", "variables"))


def test_each_secret_is_uploaded_once_and_nothing_else_is_written(solo, inherited):
    solo.start_operator()

    taken_over(inherited)
    reconcile(solo, *inherited.everything)

    uploads = [f"PUT {case.path}" for case in inherited if is_secret(case)]
    assert sorted(solo.all_traffic.writes()) == sorted(uploads)
    assert inherited.held() == inherited.declared()
    solo.delete(*inherited.manifests)
    assert inherited.held() == inherited.nothing()
    solo.delete(*inherited.parents, solo.provider)
    check_empty(solo.github)


@pytest.mark.parametrize("parents", ["present", "gone"])
def test_a_deletion_begun_before_the_takeover_is_finished(solo, inherited, parents):
    for parent in inherited.parents if parents == "gone" else ():
        solo.kube.patch(parent, {"metadata": {"finalizers": None}})
        solo.delete(parent)
    start_deleting(solo, *inherited.sources, *inherited.manifests)

    solo.start_operator()

    solo.gone(*inherited.manifests)
    assert inherited.held() == inherited.nothing()
    assert [write.split()[0] for write in solo.all_traffic.writes()] == ["DELETE"] * len(
        inherited.cases
    )


def test_a_rename_before_the_takeover_costs_the_newcomer_nothing(solo, inherited):
    github = solo.github
    for collection, path in (("repos", "/repos/{}/parent"), ("teams", "/orgs/{}/teams/crew")):
        github.rest("PATCH", path.format(github.login), {"name": "renamed"})
        github.rest("POST", f"/orgs/{github.login}/{collection}", {"name": path.split("/")[-1]})

    def newcomers():
        state = github.state()
        return state["repositories"]["parent"], state["teams"]["crew"]

    before = newcomers()

    solo.start_operator()

    for kind in ("GitHubRepository", "GitHubTeam"):
        reports(solo, inherited.parent(kind), "NameTaken")
    inherited.reconcile()
    for obj in inherited.manifests:
        solo.ready(obj)
    assert not [write for write in solo.all_traffic.writes() if "DELETE" in write]
    solo.delete(*inherited.everything)
    assert newcomers() == before
