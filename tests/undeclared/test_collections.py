"""In every collection, an undeclared thing is found and removed, and a declared one never is."""

from contextlib import suppress

import pytest

from controller.github.cache.view import Consistency
from controller.lifecycle.problems import Invited
from tests.kinds.engine import BY_NAME
from tests.support.manifests import Manifests
from tests.support.planning import edited, new
from tests.undeclared.samples import ORGANIZATION, SAMPLES, Repositories
from tests.undeclared.surveyor import collections_of, listing_of

ELSEWHERE = Manifests("elsewhere", "default")


def test_every_field_has_an_inventory_and_every_inventory_a_sample():
    given = {(kind, collection) for kind in BY_NAME for collection in collections_of(kind)}
    served = {listing_of(*each).inventory for each in given}

    assert {(each.kind, each.collection) for each in SAMPLES} == given
    assert served == {each for kind in BY_NAME.values() for each in kind.inventories}


def protecting(sample, name):
    """Ways to declare a thing, none of which has ever been applied to GitHub."""

    def whole(made, name=name, **spec):
        *sources, last = sample.declare(made, name)
        return [*sample.owners(made), *sources, edited(last, **spec)]

    twin = new.provider(sample.github, new.source("credential"), meta="twin")
    twin["spec"]["organization"] = sample.github.login.upper()
    ways = {
        "in another namespace": whole(ELSEWHERE),
        "suspended": whole(ELSEWHERE, suspended=True),
        "observing": whole(ELSEWHERE, managementPolicy="Observe"),
        "through another provider": [twin, *whole(Manifests("elsewhere", "twin"))],
        "with no provider": whole(Manifests("elsewhere", "missing")),
        "with no parent and no source": whole(ELSEWHERE)[-1:],
    }
    return ways if sample.has_case else ways | {"in capitals": whole(ELSEWHERE, name.swapcase())}


def powerless(sample, name):
    """Objects that give the thing's name, and do not speak for it."""
    github, credential = sample.github, new.source("credential")

    def through(provider, place=sample):
        made = Manifests("elsewhere", provider["metadata"]["name"])
        return [provider, *place.owners(made), *place.declare(made, name)]

    ways = {
        "in another organisation": through(
            new.provider(github, credential, meta="other", organization="other")
        ),
        "not admitted": through(
            new.provider(github, credential, meta="strict", access=[{"namespaces": ["platform"]}])
        ),
    }
    if sample.kind != ORGANIZATION:
        beside = type(sample)(github, "web")
        ways["in another scope"] = through(new.provider(github, credential, meta="twin"), beside)
    return ways


@pytest.mark.parametrize("sort", SAMPLES, ids=lambda sort: sort.__name__)
def test_only_what_no_object_declares_is_found_and_removed(surveyor, github, sort):
    sample = sort(github)
    *_, owner = owners = sample.owners(new)
    surveyor.establish(*owners)
    kept, stray = sample.add("kept"), sample.add("stray")
    reader = surveyor.reader()

    def found(*manifests, reader=reader):
        surveyor.apply(*manifests)
        findings = surveyor.found(owner, sort.collection, reader)
        surveyor.forget(*manifests)
        return {name: why for name, why in findings.items() if name != github.org.owner}

    assert found() == found(reader=surveyor.reader(Consistency.CACHED)) == {kept: "", stray: ""}
    for way, manifests in protecting(sample, kept).items():
        assert found(*manifests) == {stray: ""}, way
    for way, manifests in powerless(sample, kept).items():
        assert found(*manifests) == {kept: "", stray: ""}, way

    *_, declaration = declaring = sample.declare(new, kept)
    with suppress(Invited):
        surveyor.establish(*declaring)
    if sample.rename:
        kept = sample.rename(kept)
    surveyor.start_deleting(declaration)
    assert found(reader=surveyor.reader(Consistency.CACHED)) == found(reader=None) == {stray: ""}
    if sort is not Repositories:
        assert surveyor.prune(owner, sort.collection) == [stray]
        assert (sample.held(), found(reader=None)) == ({kept}, {})
