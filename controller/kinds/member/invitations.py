"""Finds a leaver's open invitations to repositories, and says how far the search has got.

A new absence, or a person's request, has every repository read. After that, checks only take turns
at an endless round. An invitation gives nothing until it is accepted, and that shows at once.
"""

import hashlib
from collections.abc import AsyncIterator
from dataclasses import dataclass

from controller.api.reasons import Reason
from controller.clock import now
from controller.github.reader import Reader
from controller.github.state import Repository, User
from controller.kinds.member.census import Census, reading_since, still_here
from controller.kinds.shared.collaborators.remote import INVITATIONS, RepositoryInvitation
from controller.lifecycle.kind import AnyResolved
from controller.lifecycle.problems import Problem, Stalled, Unfinished

# How soon a search goes on: after a slice of its own, and while another leaver's is reading.
NEXT_SLICE, AFTER_ANOTHER = 0.05, 3.0
# Fresh reads go on with the round at most this often. Cached ones do as often as they are renewed.
TURN_SPACING = 300.0
# A cancellation goes by the invitation's ID, so it can rest on a read this old.
CONFIRMED_FOR = 60.0
NAMED = 5
UNREAD_BY_PLAN = (
    "whether a user who was absent before has been invited to a repository since: only a new "
    "absence has every repository read"
)


@dataclass(frozen=True, slots=True)
class Invitations:
    found: tuple[tuple[Repository, RepositoryInvitation], ...] = ()
    # For `status.searched`. Empty while anything is left to read or to cancel, and `None` if
    # nothing has been looked for.
    searched: str | None = None
    problem: Problem | None = None
    warning: str = ""
    doubt: str = ""


async def find(obj: AnyResolved, github: Reader, user: User, searched: str) -> Invitations:
    """`searched` is what status has from the last time."""
    census, asked = github.cache.memo(Census), _fingerprint(obj, user)
    problem, doubt = None, ""
    if obj.planning:
        doubt = await _read_for_plan(obj, github, census)
    elif searched != asked:
        problem = await _search(obj, github, census, asked)
    elif not census.busy:
        await census.turn(github, now() - TURN_SPACING if github.exact else github.not_before)
    found = tuple([each async for each in _confirmed(github, census, user)])
    problem = problem or _wholly_refused(census)
    return Invitations(found, "" if found or problem else asked, problem, _gaps(census), doubt)


def _fingerprint(obj: AnyResolved, user: User) -> str:
    asked = f"{user.id} {obj.spec.fingerprint()} {obj.metadata.annotations.requested_at}"
    return hashlib.sha256(asked.encode()).hexdigest()[:16]


async def _search(obj: AnyResolved, github: Reader, census: Census, asked: str) -> Problem | None:
    since = census.begin((obj.metadata.uid, obj.metadata.generation, asked), now())
    waits = census.busy
    if census.covers(since) and not waits:
        # What it has found may stay for long, as under a hold, and more can come meanwhile.
        await census.turn(github, now() - TURN_SPACING)
    elif not waits:
        await census.search(github, since)
    if census.covers(since):
        return None
    message = "searching every repository for an invitation"
    return Unfinished(message, AFTER_ANOTHER if waits else NEXT_SLICE)


async def _read_for_plan(obj: AnyResolved, github: Reader, census: Census) -> str:
    """Returns what is left unknown. Otherwise one leaver would make every later plan slow."""
    since = github.not_before
    new = obj.requested and obj.status.applied_spec != obj.spec.fingerprint()
    while new and not census.covers(since):
        await census.search(github, since)
    await census.turn(github, since)
    return "" if census.covers(since) else UNREAD_BY_PLAN


async def _confirmed(
    github: Reader, census: Census, user: User
) -> AsyncIterator[tuple[Repository, RepositoryInvitation]]:
    lately = min(github.not_before, now() - CONFIRMED_FOR)
    for number, read_at in census.inviting(user).items():
        view = reading_since(github, max(lately, read_at))
        if repository := await still_here(view, number):
            for each in await view.read(INVITATIONS, repository):
                if each.invitee and each.invitee.id == user.id and not each.expired:
                    yield repository, each


def _wholly_refused(census: Census) -> Stalled | None:
    refusals = census.refusals
    if not refusals or len(refusals) < len(census):
        return None
    return Stalled(
        Reason.PERMISSION_MISSING,
        f"the invitations to repositories cannot be read: {next(iter(refusals.values()))}",
    )


def _gaps(census: Census) -> str:
    """Where an invitation may be open unseen. Accepting it still leads to removal."""
    refused = sorted(census.refusals)
    places = [*refused[:NAMED], *([f"{len(refused) - NAMED} more"] if refused[NAMED:] else [])]
    if not census.sees_all:
        places.append("the repositories that the credential does not see")
    return f"invitations cannot be read in {', '.join(places)}" if places else ""
