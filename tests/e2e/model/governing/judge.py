"""Judges each write, from GitHub's request log and from what was declared when.

Steps race the operator, so a write is wrong only if it is wrong however the race went.
"""

import math
import re
import time

from tests.e2e.model.governing.oracle import ORGANIZATION, Cell
from tests.e2e.model.governing.settling import SETTINGS
from tests.e2e.model.judge import DELAY, UNSEEN_FOR

_REPOSITORY = r"/(?:repos/[^/]+|repositories)/(?P<place>[^/]+)"
_USER = r"[^/]+-(?P<name>[^/-]+)"
# Nothing else may be written, so no repository is created, renamed or deleted.
WRITES = {
    "member": rf"(PUT|DELETE) /orgs/[^/]+/memberships/{_USER}",
    "membership": rf"(PUT|DELETE) .*/teams?/(?P<place>[^/]+)/memberships/{_USER}",
    "grant": rf"(PUT|DELETE) .*/teams?/(?P<name>[^/]+){_REPOSITORY}",
    "collaborator": rf"(PUT|DELETE) {_REPOSITORY}/collaborators/{_USER}",
    "ruleset": rf"(POST|PUT|DELETE) {_REPOSITORY}/rulesets(/\d+)?",
    "setting": rf"PATCH {_REPOSITORY}",
}
FIELDS = {field: name for name, field in SETTINGS.items()}


def writes(run):
    return run.world.all_traffic.log(write=True)


def check(run):
    for request in writes(run):
        at = request.started
        said = f"{request} at {time.strftime('%H:%M:%S', time.gmtime(at))}"
        for cell in _cells(run, request):
            moments = _remembered(run, cell, at)
            claims = [it for each in moments for it in each.declared.claims().get(cell, ())]
            assert claims, f"{said} writes {cell}, which nothing declares"
            if request.verb == "DELETE":
                assert _was_asked_for(moments, cell), f"{said}: nothing asked to remove {cell}"
                assert _was_unclaimed(run, cell, at), f"{said} removes {cell}, which is declared"
            elif (value := _value(request, cell)) is not None:
                assert value in {it.value for it in claims}, f"{said}: nothing asked for {value}"


def _cells(run, request):
    said = f"{request.verb} {request.path}"
    for sort, pattern in WRITES.items():
        if found := re.fullmatch(pattern, said):
            parts = {"place": ORGANIZATION, "name": "main"} | found.groupdict()
            place, name = (run.places.get(parts[it], parts[it]) for it in ("place", "name"))
            if sort != "setting":
                return [Cell(place, sort, name)]
            return [Cell(place, sort, FIELDS.get(field, field)) for field in request.body]
    raise AssertionError(f"{request} is a write that no script asks for")


def _value(request, cell):
    body = request.body or {}
    if cell.sort == "setting":
        return body[SETTINGS[cell.name]]
    return body.get("role") or body.get("permission") or body.get("enforcement")


def _remembered(run, cell, at):
    """What was over when all last settled can be no reason for a write, unless its place rested."""
    past = [each for each in run.moments if each.began < at]
    start = max(
        index
        for index, each in enumerate(past)
        if each.settled is not None and each.settled < at and not each.declared.rests(cell.place)
    )
    return past[start:]


def _was_asked_for(moments, cell):
    return any(
        later.declared.revokes(cell, claim)
        for index, each in enumerate(moments)
        for claim in each.declared.claims().get(cell, ())
        for later in moments[index + 1 :]
    )


def _was_unclaimed(run, cell, at):
    """For as long as a removal waits, and until so lately that the operator may not know better."""
    return any(
        since < at and until >= max(since + DELAY, at - UNSEEN_FOR)
        for since, until in _gaps(run.moments, cell)
    )


def _gaps(moments, cell):
    since = None
    for each in moments:
        if cell not in each.declared.claims():
            since = each.began if since is None else since
        elif since is not None:
            # Before its first claim, there was nothing to remove.
            if since:
                yield since, each.done
            since = None
    if since:
        yield since, math.inf
