"""What becomes of an entry's resource once its object is no longer yielded."""

import pytest

from controller.api.provenance import Need
from controller.kinds import POLICY
from controller.lifecycle.decide.removals import removal
from tests.lifecycle.expansion.estate import ADOPT, RULESET, Estate, entry, policy
from tests.lifecycle.objects import deleting, repository, with_status

API = repository("api", 1)
ELSEWHERE = {"selector": {"repositories": ["web"]}}


def governed(*stored, enforced=False, deletion_policy="Delete", **spec):
    spec["resources"] = [entry(enforced=enforced, deletionPolicy=deletion_policy)]
    estate = Estate(*stored, policy(**spec)).settle()
    [made] = estate.generated(RULESET)
    return estate, made, spec


# What happens to the policy, and whether that removes a default entry and an enforced one.
ENDS = {
    "the entry is removed": (lambda spec: policy(), "Delete", "Delete"),
    "the policy is deleted": (lambda spec: deleting(policy(**spec)), "Delete", "Delete"),
    "the repository stops matching": (lambda spec: policy(**spec, **ELSEWHERE), "Delete", "Leave"),
    "it only observes": (lambda spec: policy(managementPolicy="Observe"), "Leave", "Leave"),
}


@pytest.mark.parametrize("enforced", [False, True], ids=["default", "enforced"])
@pytest.mark.parametrize("end", ENDS)
def test_only_the_entry_s_own_deletion_policy_removes_anything_and_under_limits(end, enforced):
    changed, *fates = ENDS[end]
    for deletion_policy, fate in (("Delete", fates[enforced]), ("Orphan", "Leave")):
        estate, made, spec = governed(API, enforced=enforced, deletion_policy=deletion_policy)

        estate.put(changed(spec))

        assert estate.fate(made) == fate
        assert removal(RULESET, estate.shown(made)).always_limited


@pytest.mark.parametrize(
    "changed",
    [
        pytest.param(with_status(API, archived=True), id="archived"),
        pytest.param(repository("api", 1, deleteBranchOnMerge="yes", meta="api"), id="unreadable"),
        pytest.param(repository("web", 2, meta="api", repositoryID=2), id="pinned to another"),
        pytest.param(repository("api", repositoryID=99), id="pinned to nothing"),
    ],
)
def test_what_befalls_the_repository_s_object_removes_nothing(changed):
    estate, made, _ = governed(API)

    estate.put(changed)

    assert estate.fate(made) == "Leave"


@pytest.mark.parametrize("enforced", [False, True], ids=["default", "enforced"])
def test_a_new_parent_takes_the_resource_over_either_way(enforced):
    estate, of_stand_in, _ = governed(enforced=enforced, **ADOPT)

    estate.put(repository("api"))
    assert estate.fate(of_stand_in) != "Delete"
    estate.put(API)
    assert estate.fate(of_stand_in) == "Leave"

    estate, of_own, _ = governed(API, enforced=enforced, **ADOPT)
    estate.remove(API)
    assert estate.fate(of_own) == "Leave"
    assert estate.restarted().shown(of_own).metadata.deleting is False


def test_a_suspended_policy_lets_go_of_nothing_until_it_is_resumed():
    estate, made, spec = governed(API)

    estate.put(policy(suspended=True, **spec))
    assert estate.shown(made).spec.suspended
    estate.put(policy(suspended=True))
    assert estate.shown(made).provenance.need is Need.WAIT

    estate.put(policy())
    assert estate.fate(made) == "Delete"


def test_a_policy_that_cannot_be_listed_is_not_taken_for_deleted():
    own = repository("api", 1, deleteBranchOnMerge=False)
    estate, made, spec = governed(own, enforced=True)
    estate.put(policy(**spec | {"enforced": {"deleteBranchOnMerge": True}}))
    estate.put(with_status(own, policies=estate.shown(own).provenance.policies))

    estate.hidden.add(POLICY.kind)
    estate.remove(policy())

    assert estate.shown(own).spec.suspended
    assert estate.shown(made).provenance.need is Need.WAIT
    estate.hidden.clear()
    estate.expansion.review()
    assert (estate.shown(own).spec, estate.fate(made)) == (own.spec, "Delete")
