"""Waits until GitHub and the cluster are what the oracle says, and sees that they stay so."""

import contextlib
import time
from collections import defaultdict
from itertools import takewhile

from sandbox.kube import ApiError
from tests.e2e.model.fleet import patiently
from tests.e2e.model.governing import documents
from tests.e2e.model.governing.oracle import ORGANIZATION, TEAM, Cell, Policy, Single, winner
from tests.e2e.model.lives import is_ready
from tests.e2e.model.things.thing import ROLE_SPELLINGS, find, user
from tests.support.invariants import condition
from tests.support.manifests import name_of

# Seconds between two requests for a reconcile. They stand in for drift checks, and are made only
# where GitHub may have changed unseen: all else the operator has to notice by itself.
ASK_EVERY = 4.0
SETTINGS = {"homepage": "homepage", "deleteBranchOnMerge": "delete_branch_on_merge"}
SORTS = {
    "GitHubOrganizationMember": "member",
    "GitHubTeamMembership": "membership",
    "GitHubRepositoryTeamAccess": "grant",
    "GitHubRepositoryCollaborator": "collaborator",
    "GitHubRepositoryRuleset": "ruleset",
}


def is_generated(obj):
    return "github.k8sready.com/generated-by" in obj["metadata"].get("labels", {})


def settle(run):
    revoked, asked = _revoked(run), 0.0 if run.unannounced else time.monotonic()

    def check():
        nonlocal asked
        if time.monotonic() > asked + ASK_EVERY:
            asked = time.monotonic()
            _ask(run, _due_for_a_check(run))
        _check_github(run, revoked)
        _check_objects(run)
        _check_policies(run)

    patiently(check)
    run.revocations += len(revoked)


def check_another_pass_writes_nothing(run):
    world, traffic = run.world, run.world.github_traffic()
    awake = (it for it in run.stored() if condition(it).get("reason") != "ReconciliationSuspended")
    waiting = _ask(run, [*awake, *_policies(run).values()])

    def answered():
        while waiting:
            obj, token = waiting[-1]
            if stored := world.kube.find(obj):
                handled = stored.get("status", {}).get("lastHandledReconcileAt")
                assert handled == token, f"no pass was made: {stored}"
            waiting.pop()

    patiently(answered)
    assert not traffic.writes(), f"a pass over settled objects wrote {traffic.writes()}"


def _due_for_a_check(run):
    """What is declared again just after its removal can be misled by a read that still shows it."""
    stored = run.stored()
    since = max(each.settled or 0.0 for each in run.moments)
    removals = (it for it in run.world.all_traffic.log(write=True) if it.verb == "DELETE")
    misled = run.script.lag and any(each.started > since for each in removals)
    found = [each for each in stored if misled and each["kind"] in SORTS]
    if run.unannounced:
        found += [*_policies(run).values(), *(x for x in stored if x["kind"] == "GitHubRepository")]
    return found


def _ask(run, objects):
    asked = []
    for each in objects:
        with contextlib.suppress(ApiError):
            asked.append((each, run.world.request_pass(each)))
    return asked


def _policies(run):
    return {it.key: documents.manifest(run.world, it) for it in run.declared.all(Policy)}


def _revoked(run):
    """What has to go: it had one claim when all was settled, whose end has asked for that since."""
    start = max(at for at, each in enumerate(run.moments) if each.settled is not None)
    first, *later = (each.declared for each in run.moments[start:])
    found = []
    for cell, claims in () if run.tampered else first.claims().items():
        same = [*takewhile(lambda it, c=cell, was=claims: it.claims().get(c) == was, later)]
        ended = later[len(same) :]
        calm = all(_carrier(it, cell.place) == _carrier(first, cell.place) for it in later)
        asked = (it.revokes(cell, claims[0]) and cell not in it.claims() for it in ended)
        if len(claims) == 1 and ended and calm and not first.rests(cell.place) and all(asked):
            found.append(cell)
    return found


def _carrier(declared, place):
    return place in declared.documents, place in declared.repositories, declared.rests(place)


def _check_github(run, revoked):
    state = run.world.github.state()
    assert {*state["repositories"]} == {*run.names.values()}, "not the repositories that were made"
    for cell, wanted in (run.declared.wanted() | dict.fromkeys(revoked)).items():
        actual = _value(run, state, cell)
        assert actual == wanted, f"{cell} is {actual!r}, not {wanted!r}"


def _value(run, state, cell):
    repository = state["repositories"].get(run.names.get(cell.place))
    if cell.sort == "setting":
        return repository[SETTINGS[cell.name]]
    login = user(run.world, cell.name)
    found = {
        "member": find(state, "members", login),
        "membership": find(state, "teams", TEAM, "members", login),
        "grant": find(repository, "teams", cell.name),
        "collaborator": find(repository, "collaborators", login),
        "ruleset": find(repository, "rulesets", cell.name, "enforcement"),
    }[cell.sort]
    if isinstance(found, dict):
        found = found.get("permission") or found["role"]
    return ROLE_SPELLINGS.get(found, found)


def _check_objects(run):
    """While a place rests, so may the objects in it, and those that are no longer yielded."""
    declared, stored = run.declared, run.stored()
    repositories = [each for each in stored if each["kind"] == "GitHubRepository"]
    stand_ins = sorted(it["spec"]["name"] for it in repositories if is_generated(it))
    expected = sorted(run.names[each] for each in declared.stand_ins())
    assert stand_ins == expected, f"objects are generated for {stand_ins}, not {expected}"
    places = {name_of(it): run.places[it["spec"]["name"]] for it in repositories}
    objects, claims = defaultdict(list), declared.claims()
    for each in stored:
        if each["kind"] in SORTS:
            objects[_cell_of(each, places)].append(each)
        elif not is_generated(each):
            assert name_of(each) in declared.documents, f"never deleted: {_told([each])}"
            assert is_ready(each) or declared.rests(name_of(each)), _told([each])
    for cell in {*objects, *claims}:
        if cell.sort != "setting" and not declared.rests(cell.place):
            _check_cell(declared, cell, claims.get(cell, []), objects[cell])


def _check_cell(declared, cell, claims, objects):
    """Each list and object has its own. The policies have one between them, unless they tie."""
    given = [it for it in claims if isinstance(declared.documents[it.source], Policy)]
    count = len(claims) - len(given) + bool(given and winner(given))
    assert len(objects) == count, f"{cell} should have {count} objects: {_told(objects)}"
    assert not objects or any(map(is_ready, objects)), f"{cell}: {_told(objects)}"
    singles = {it.key for it in declared.all(Single)}
    assert all(is_generated(it) or name_of(it) in singles for it in objects), _told(objects)


def _cell_of(obj, places):
    spec, sort = obj["spec"], SORTS[obj["kind"]]
    name = spec.get("teamSlug") or spec.get("name") or spec["username"].rpartition("-")[2]
    if "repositoryRef" not in spec:
        return Cell(TEAM if "teamRef" in spec else ORGANIZATION, sort, name)
    parent = spec["repositoryRef"]["name"]
    return Cell(places.get(parent, parent), sort, name)


def _check_policies(run):
    declared = run.declared
    given = (
        [it for it in claims if isinstance(declared.documents[it.source], Policy)]
        for claims in declared.claims().values()
    )
    tied = any(each and not winner(each) for each in given)
    for key, manifest in _policies(run).items():
        stored, covered = run.world.kube.get(manifest), declared.covered(declared.documents[key])
        status = stored.get("status", {})
        assert status.get("matched", 0) == len(covered), f"{key} matches {covered}: {status}"
        excused = tied or any(map(declared.rests, covered))
        assert excused or is_ready(stored), f"{key} is not Ready: {status}"


def _told(objects):
    return [(name_of(each), condition(each)) for each in objects]
