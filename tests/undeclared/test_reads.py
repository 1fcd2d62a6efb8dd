"""What a search asks GitHub beyond what a drift check has read, and what a refusal makes of it."""

import re
from contextlib import suppress

import pytest

from controller.github.cache.view import Consistency
from controller.lifecycle.problems import Invited
from sandbox.github.effects import Respond
from tests.support.planning import new
from tests.undeclared.samples import SAMPLES
from tests.undeclared.surveyor import collections_of

ROLE = "/user/memberships/orgs/ORG"
# By kind and collection. A check reads a declared ruleset, or a role's holders, on their own.
FURTHER = {
    ("GitHubOrganization", "outsideCollaborators"): ["/outside_collaborators"],
    ("GitHubOrganization", "members"): ["/teams", ROLE],
    ("GitHubOrganization", "rulesets"): ["/rulesets"],
    ("GitHubOrganization", "roleAssignments"): [
        *["/organization-roles/N/teams"] * 6,
        *["/organization-roles/N/users"] * 6,
    ],
}
# In bulk, grants are read from the declared teams' side, which cannot show another team's.
FURTHER_OF_A_REPOSITORY = {
    "in bulk": {"teams": ["/api/teams"]},
    "singly": {"rulesets": ["/api/rulesets"]},
}


def routes(github, traffic):
    paths = (re.sub(rf"^/(repos|orgs)/{github.login}", "", each.path) for each in traffic.log())
    return sorted(re.sub(r"\d+", "N", each.replace(github.login, "ORG")) for each in paths)


@pytest.fixture
def declared(surveyor, github):
    """One declared thing from each sample. Returns the objects with collections, and the others."""
    samples, children = [sort(github) for sort in SAMPLES], []
    owners = {it["kind"]: it for sample in samples for it in sample.owners(new)}
    surveyor.establish(*owners.values())
    for sample in samples:
        name = sample.add(type(sample).__name__.lower())
        *sources, last = sample.declare(new, name)
        if last["kind"] == sample.kind:
            surveyor.edit(last, **last["spec"])
            continue
        last["metadata"]["name"] = type(sample).__name__.lower()
        with suppress(Invited):
            surveyor.establish(*sources, last)
        children.append(last)
    for kind, owner in owners.items():
        surveyor.edit(owner, undeclared=dict.fromkeys(collections_of(kind), "Report"))
    return owners, children


@pytest.mark.parametrize("reading", FURTHER_OF_A_REPOSITORY)
def test_report_asks_for_nothing_that_the_declared_objects_read(
    surveyor, github, declared, reading
):
    owners, children = declared
    if reading == "in bulk":
        surveyor.add_neighbours()
    surveyor.use_token(github.simulator.create_token(github.org).value)
    reader, further = surveyor.reader(Consistency.CACHED), {}
    for each in (*owners.values(), *children):
        surveyor.check(each, reader)

    for kind, owner in owners.items():
        for collection in collections_of(kind):
            traffic = github.traffic()
            assert all(surveyor.found(owner, collection, reader).values())
            further[kind, collection] = routes(github, traffic)

    expected = {("GitHubRepository", k): v for k, v in FURTHER_OF_A_REPOSITORY[reading].items()}
    assert {key: asked for key, asked in further.items() if asked} == FURTHER | expected


def test_a_list_that_is_refused_is_never_taken_for_whole(surveyor, github, declared):
    owners, _ = declared
    refusal = Respond(403, {"message": "Resource not accessible by personal access token"})
    for kind, owner in owners.items():
        for collection in collections_of(kind):
            reader = surveyor.reader()
            surveyor.locate(owner, reader)
            with github.inject(refusal, credential=github.credential, times=None):
                found = surveyor.survey(owner, collection, reader)

            assert found.gap, (kind, collection)
