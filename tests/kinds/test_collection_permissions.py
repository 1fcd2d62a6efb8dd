"""Each collection of `undeclared` is listed and pruned with just the permissions that it names."""

import pytest

from controller.api.references import ENVIRONMENT, PROVIDER, REPOSITORY, TEAM
from controller.github.errors import Refused
from controller.github.messages import Request
from controller.github.state import Scope
from controller.lifecycle.comparison import locate, scope_ref_of
from controller.lifecycle.permissions import Level
from controller.lifecycle.undeclared.listings import listings_in
from controller.lifecycle.undeclared.permissions import permissions_for
from controller.lifecycle.undeclared.survey import survey
from tests.kinds.engine import BY_NAME
from tests.kinds.test_permissions import credential
from tests.offline.strays import strew

# Each comes before whatever would take it along.
INSIDE_OUT = [
    (scope, listing)
    for scope in (ENVIRONMENT, TEAM, REPOSITORY, PROVIDER)
    for listing in reversed([*listings_in(BY_NAME, scope)])
]


async def scopes_in(github, _writer):
    api, top = await github.repositories.by_name("api"), Scope(github.organization)
    stage = await github.environments.named(api, "stage")
    return {
        PROVIDER: top,
        REPOSITORY: top._replace(repository=api),
        ENVIRONMENT: top._replace(repository=api, environment=stage),
        TEAM: top._replace(team=await github.teams.by_slug("crew")),
    }


def works(engine, sort, needs, listing, scope, *, removing):
    async def attempt(github, writer):
        located = await locate(scope.organization, scope_ref_of(scope), github)
        found = await survey(listing, located, github, lambda *_: None)
        if found.gap:
            return False
        thing = next(each.thing for each in found.findings if not each.spared)
        if removing:
            plain = isinstance(thing.removal, Request)
            request = thing.removal if plain else (await thing.removal(github)).request
            await writer.send(request, lambda: None)
        return True

    engine.use(credential(engine.github, sort, [(need, at) for need, at in needs if at]))
    try:
        return engine.run(attempt)
    except Refused:
        return False


def one_short(needs):
    for name in {need.permission.name for need, _ in needs} - {"metadata"}:
        yield [(it, Level(at - 1) if it.permission.name == name else at) for it, at in needs]


@pytest.mark.parametrize("sort", ["fine-grained", "classic"])
def test_it_takes_what_it_names_and_no_less(engine, github, sort):
    strew(github)
    # So that the outsider is still one once their grant on `api` has gone.
    github.rest("POST", f"/orgs/{github.login}/repos", {"name": "web"})
    github.rest("PUT", f"/repos/{github.login}/web/collaborators/{github.login}-guest", {})
    github.simulator.accept_invitation(github.org, f"{github.login}-guest", "web")
    scopes, faults = engine.run(scopes_in), []

    for scope, listing in INSIDE_OUT:
        named = permissions_for(BY_NAME, listing, scope).needs
        for removing in (False,) if listing.collection == "repositories" else (False, True):
            needs = [(it, at) for it in named if (at := it.level(observing=not removing))]
            for each in (*(one_short(needs) if sort == "fine-grained" else ()), needs):
                done = works(engine, sort, each, listing, scopes[scope], removing=removing)
                if done is not (each is needs):
                    held = {need.permission.name: str(at) for need, at in each}
                    faults.append((scope, listing.collection, removing, done, held))

    assert not faults, "\n".join(map(str, faults))
