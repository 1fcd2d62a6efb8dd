"""The moments at which an object written by hand could slip past what a policy enforces."""

import pytest

from controller.api.provenance import Need
from controller.kube.objects import Annotations
from controller.lifecycle.decide.location import parent_chain
from controller.lifecycle.expansion.yields import generated_ref
from tests.lifecycle.expansion.estate import (
    ADOPT,
    REPOSITORY,
    RULESET,
    Estate,
    entry,
    policy,
    ruleset,
)
from tests.lifecycle.objects import (
    deleting,
    not_ready,
    provider,
    repository,
    with_metadata,
    with_status,
)

FIRM = {"enforced": {"deleteBranchOnMerge": True}, "resources": [entry(enforced=True)]}
WEAK = repository("api", 1, deleteBranchOnMerge=False)


@pytest.mark.parametrize("status", [{"owned_by": "other/api"}, {"archived": True}], ids=str)
def test_an_object_that_carries_no_policy_has_no_overruled_value_to_apply_when_that_ends(status):
    estate = Estate(with_status(WEAK, **status), policy(**FIRM))

    assert estate.shown(WEAK).spec.delete_branch_on_merge is None
    assert estate.generated(RULESET) == []


def test_nor_has_a_new_object_while_the_properties_are_unknown():
    new, applied = repository("api", deleteBranchOnMerge=False), repository("web", 2, homepage="")
    applied = with_status(applied, applied_spec=applied.spec.fingerprint())
    gold = {"selector": {"customProperties": {"tier": ["gold"]}}}
    enforced = {"deleteBranchOnMerge": True, "homepage": "https://a.test"}
    estate = Estate(new, applied, policy(enforced=enforced, **gold), listed=False)

    assert estate.shown(new).spec.delete_branch_on_merge is None
    assert estate.shown(applied) is applied
    estate.list({"tier": frozenset({"gold"})})
    assert estate.shown(new).spec.delete_branch_on_merge


def test_a_suspended_object_cannot_go_on_saying_that_its_repository_is_archived():
    resting = with_status(repository("api", 1, suspended=True), archived=True)

    estate = Estate(not_ready(resting, "ReconciliationSuspended"), policy(**ADOPT, **FIRM))

    assert len(estate.generated(REPOSITORY)) == len(estate.generated(RULESET)) == 1


def test_a_pin_does_not_hide_the_name_that_a_repository_has():
    disguised = repository("other", repositoryID=1, deleteBranchOnMerge=False)

    estate = Estate(disguised, policy(selector={"repositories": ["api"]}, **ADOPT, **FIRM))

    assert estate.shown(disguised).spec.delete_branch_on_merge


def test_a_pin_that_no_rule_admits_does_not_drive_the_stand_in_away():
    rules = [{"namespaces": ["default"], "repositories": ["mine-*"]}]
    reaching = repository("mine-1", repositoryID=1)

    estate = Estate(provider(access=rules), reaching, policy(**ADOPT, **FIRM))

    assert len(estate.generated(REPOSITORY)) == 1


@pytest.mark.parametrize("number", [0, 1], ids=["new", "established"])
@pytest.mark.parametrize(
    "twin",
    [
        pytest.param(provider("twin", suspended=True), id="suspended"),
        pytest.param(provider("twin", managementPolicy="Observe"), id="observing"),
        pytest.param(not_ready(provider("twin"), "CredentialsUnavailable"), id="failing"),
    ],
)
def test_another_provider_that_writes_nothing_is_gone_round(twin, number):
    own = repository("api", number, providerConfigRef="twin")
    estate = Estate(provider("twin"), own, policy(**ADOPT, **FIRM))
    assert estate.generated(REPOSITORY) == []

    estate.put(twin)

    [stand_in] = estate.generated(REPOSITORY)
    chains = [parent_chain(estate.cache, each) for each in estate.generated(RULESET)]
    assert stand_in.spec.delete_branch_on_merge
    assert "default" in [each.provider.metadata.name for each in chains]


def test_the_mark_of_a_list_does_not_keep_a_repository_out_of_the_policies():
    origin = f"{REPOSITORY}/invalid/x#teams"
    name = generated_ref(REPOSITORY, "default", "x", origin).key.name
    marks = Annotations(generated=origin)
    forged = with_metadata(repository("api", meta=name), annotations=marks)

    estate = Estate(repository("invalid", suspended=True), forged, policy(**ADOPT, **FIRM))

    assert estate.shown(forged).provenance.need is Need.DELETE


def test_an_enforced_entry_leaves_no_gap_for_a_rival():
    rival = ruleset(enforcement="disabled")
    estate = Estate(WEAK, policy(**ADOPT, **FIRM)).settle()
    [made] = estate.generated(RULESET)
    estate.put(rival)

    estate.put(deleting(estate.stored(made)))
    assert not estate.may_manage(rival)
    estate.remove(made)
    assert not estate.may_manage(rival)
    estate.settle().put(deleting(WEAK))
    assert not estate.may_manage(rival)
    assert not estate.restarted().may_manage(rival)

    estate.remove(policy())
    estate.remove(made)
    assert estate.may_manage(rival)


def test_the_environment_of_an_enforced_entry_does_not_rest_with_the_repository():
    inside = {"name": "REGION", "value": "eu", "target": {"environmentRef": {"name": "live"}}}
    resources = [
        {"kind": "GitHubEnvironment", "name": name, "spec": {"name": name}}
        for name in ("live", "spare")
    ]
    resources += [{"kind": "GitHubActionsVariable", "name": "v", "enforced": True, "spec": inside}]

    estate = Estate(repository("api", 1, suspended=True), policy(resources=resources))

    [environment] = estate.generated("GitHubEnvironment")
    assert (environment.spec.name, environment.spec.suspended) == ("live", False)
