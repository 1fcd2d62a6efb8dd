"""`plan` counts removals by the operator's rules, and says whether they would be held."""

import pytest

from tests.support.manifests import Manifests
from tests.support.planning import edited, new


@pytest.fixture
def provider(github):
    return lambda **spec: new.provider(github, new.source("credential"), **spec)


def existing(github, count, policy="Delete"):
    names = [f"r{number}" for number in range(count)]
    github.simulator.seed({"repositories": names}, github.org)
    return [new.repository(name, deletionPolicy=policy) for name in names]


def warnings(result):
    return " ".join(each["message"] for each in result.json["warnings"])


@pytest.mark.parametrize(
    ("removals", "held", "words"),
    [
        ({}, True, "would be held for approval, as repositoryLimit is 3 in 1h"),
        ({"repositoryLimit": 4}, False, "would not be held, unless others went in the last 1h"),
        ({"repositoryLimit": 4, "limit": 3}, True, "as limit is 3 in 1h"),
        (None, False, "would go at once"),
    ],
)
def test_it_says_whether_the_removals_would_be_held(github, plan, provider, removals, held, words):
    *doomed, orphan = existing(github, 5)
    config = provider(removals=removals)
    base = [config, *doomed, edited(orphan, deletionPolicy="Orphan")]

    result, text = plan([config], base=base), plan([config], base=base, output="markdown").out

    counted = {"organization": github.login, "count": 4, "repositories": 4, "held": held}
    assert (result.status, result.json["removals"]) == (2, [counted])
    assert words in text
    assert ("4 removals would be held" in text.splitlines()[0]) is held


def test_a_provider_that_no_object_uses_sets_limits_too(github, plan, provider):
    providers = [provider(), provider(meta="strict", removals={"limit": 0})]

    result = plan(providers, base=[*providers, *existing(github, 1)])

    assert result.json["removals"][0]["held"] is True


def test_without_the_provider_it_does_not_know(github, plan):
    kept, doomed = existing(github, 2)

    result = plan([kept], base=[kept, doomed])

    assert (result.json["removals"][0]["held"], result.json["warnings"]) == (None, [])


@pytest.mark.parametrize(
    ("policy", "removals", "warns"),
    [("Delete", None, True), ("Delete", {}, False), ("Orphan", None, False)],
)
def test_it_warns_of_destructive_policies_without_limits(
    github, plan, provider, policy, removals, warns
):
    result = plan([provider(removals=removals), *existing(github, 1, policy)])

    assert (result.status, "no spec.removals" in warnings(result)) == (0, warns)


@pytest.mark.parametrize(
    ("removals", "warns"), [(None, True), ({"delay": "0s"}, True), ({}, False)]
)
def test_a_move_depends_on_the_order_unless_a_delay_covers_it(
    github, plan, provider, removals, warns
):
    config, moved = provider(removals=removals), Manifests("other", "default").repository("r0")

    result = plan([config, moved], base=[config, *existing(github, 1)])

    assert (result.changes(), result.json["removals"]) == ({}, [])
    assert ("the order matters" in warnings(result)) is warns


@pytest.mark.parametrize(
    ("removals", "note"),
    [(None, "is dropped"), ({"limit": 26, "delay": "1s"}, "a higher limit and a shorter delay")],
)
def test_loosening_the_limits_is_noted(github, plan, provider, removals, note):
    kept = existing(github, 1)

    result = plan([provider(removals=removals), *kept], base=[provider(removals={}), *kept])

    assert note in result.objects["default"]["notes"][0]
