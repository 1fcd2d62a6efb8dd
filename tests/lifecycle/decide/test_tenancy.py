"""Which objects a provider's `spec.access` admits."""

import pytest

from controller.lifecycle.decide.location import Location, parent_chain
from controller.lifecycle.decide.tenancy import admitted, admitted_at
from tests.lifecycle.objects import (
    cache_of,
    edited,
    environment,
    kind_of,
    membership,
    provider,
    repository,
    team,
    variable,
    with_status,
)

API, CREW, PRODUCTION = repository("api", 1), team("crew", 2), environment("production", 3)


def rule(*namespaces, **limits):
    return {"namespaces": namespaces or ["*"], **limits}


ONLY_API = [rule(repositories=["api*"])]

# The rules, the object, and whether they admit it.
RULES = {
    "no rules admit anyone": (None, API, True),
    "an empty list admits nobody": ([], API, False),
    "a namespace by glob": ([rule("other", "def*")], API, True),
    "another namespace": ([rule("def")], API, False),
    "a listed kind": ([rule(kinds=["GitHubTeam"])], CREW, True),
    "an unlisted kind": ([rule(kinds=["GitHubTeam"])], API, False),
    "a parent's kind is not its child's": ([rule(kinds=["GitHubRepository"])], PRODUCTION, False),
    "one rule is enough": ([rule("other"), rule()], API, True),
    "two rules do not add up": ([rule("other"), rule(kinds=["GitHubTeam"])], API, False),
    "a repository by glob": (ONLY_API, API, True),
    "in any letter case": ([rule(repositories=["aP*"])], repository("Api", meta="a"), True),
    "another repository": (ONLY_API, repository("web"), False),
    "GitHub's name, not the object's": (ONLY_API, repository("web", meta="api-web"), False),
    "what is in the repository": (ONLY_API, PRODUCTION, True),
    "what is in its environment": (ONLY_API, variable(PRODUCTION), True),
    "what is in another": ([rule(repositories=["web"])], variable(PRODUCTION), False),
    "a team is in no repository": ([rule(repositories=["*"])], CREW, False),
    "nor is its member": ([rule(repositories=["*"])], membership(CREW), False),
    "a rename within the glob": (ONLY_API, edited(API, name="api-2"), True),
    "a rename out of it": (ONLY_API, edited(API, name="web"), False),
    "a rename into it": (ONLY_API, edited(repository("web", 4), name="api-web"), False),
    "a rename made in GitHub is drift": (ONLY_API, with_status(API, name="web"), True),
}


@pytest.mark.parametrize(("rules", "obj", "expected"), RULES.values(), ids=RULES)
def test_where_the_spec_puts_an_object(rules, obj, expected):
    cache = cache_of(provider(access=rules), API, CREW, PRODUCTION, obj)
    assert admitted(kind_of(obj), obj, parent_chain(cache, obj)) == expected


@pytest.mark.parametrize(
    ("obj", "expected"),
    [
        (PRODUCTION, True),
        (with_status(PRODUCTION, repository="web"), False),
        (API, True),
        (repository("web", 4), False),
        (CREW, False),
    ],
)
def test_where_status_puts_an_object_whose_parent_has_gone(obj, expected):
    location = Location(provider(access=ONLY_API), obj.status.scope_ref)
    assert admitted_at(kind_of(obj), obj, location) == expected
