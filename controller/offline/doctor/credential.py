"""Who the credential is, what it is to the organisation, and for how long."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

from controller.github.auth import App
from controller.github.credential_check import Expiry
from controller.github.errors import AccessLost, Refused
from controller.github.reader import Reader
from controller.github.state import User
from controller.lifecycle.decide.token_expiry import NOTICE
from controller.offline.doctor.findings import Check, Finding, Outcome
from controller.offline.doctor.traffic import Traffic

MOST_NAMED = 5


class Sort(StrEnum):
    APP = "a GitHub App"
    FINE_GRAINED = "a fine-grained token"
    CLASSIC = "a classic token"
    USERLESS = "a token without a user, such as one that an App has issued"


@dataclass(frozen=True, slots=True)
class Identity:
    sort: Sort
    name: str
    # `None` where GitHub does not say. An App belongs by its installation, and is no owner.
    belongs: bool | None
    owner: bool | None = None
    scopes: frozenset[str] = frozenset()


async def identify(github: Reader, traffic: Traffic) -> Identity:
    if isinstance(app := github.cache.client.credential, App):
        # The client has checked where it is installed.
        return Identity(Sort.APP, f"App {app.app_id}, installation {app.installation_id}", True)
    try:
        user, belongs, owner = await github.get("/user", User), None, None
    except Refused:
        return Identity(Sort.USERLESS, "", None)
    try:
        belongs, owner = True, (await github.people.credential_role()).owner
    except AccessLost:
        belongs, owner = False, False
    except Refused:
        pass
    if (listed := traffic.headers.get("x-oauth-scopes")) is None:
        return Identity(Sort.FINE_GRAINED, user.login, belongs, owner)
    scopes = frozenset(map(str.strip, listed.split(",")))
    return Identity(Sort.CLASSIC, user.login, belongs, owner, scopes)


def of_identity(identity: Identity, expiry: Expiry | None) -> Iterator[Finding]:
    yield Finding(Check.CREDENTIAL, Outcome.OK, f"GitHub accepts {identity.sort}", identity.name)
    yield Finding(Check.MEMBERSHIP, *_membership(identity))
    yield _expiry(identity, expiry)


def _membership(identity: Identity) -> tuple[Outcome, str]:
    match identity:
        case Identity(sort=Sort.APP):
            return Outcome.OK, "the App is installed on this organisation"
        case Identity(sort=Sort.USERLESS):
            return Outcome.UNKNOWN, "whether it is for this organisation: pass the App itself"
        case Identity(belongs=None):
            return Outcome.UNKNOWN, "whether it is for this organisation: that takes Members: read"
        case Identity(belongs=False):
            return Outcome.FAILURE, "its user is not a member of this organisation"
        case Identity(owner=True):
            return Outcome.OK, "its user is an owner of this organisation"
    return Outcome.WARNING, "its user is no owner, so it can do only what that user's roles allow"


def _expiry(identity: Identity, expiry: Expiry | None) -> Finding:
    if expiry is None and identity.sort is Sort.USERLESS:
        return Finding(Check.EXPIRY, Outcome.WARNING, "such a token lasts an hour at most")
    if expiry is None:
        return Finding(Check.EXPIRY, Outcome.OK, "GitHub gives it no expiry")
    days = timedelta(seconds=expiry.left).days
    outcome = Outcome.WARNING if expiry.left <= NOTICE else Outcome.OK
    summary = f"it expires in {days} days" if days > 1 else "it expires within two days"
    return Finding(
        Check.EXPIRY, outcome, summary, f"{expiry.at:%Y-%m-%d %H:%M} UTC", {"days": days}
    )


async def of_repositories(github: Reader, identity: Identity, unseen: Collection[str]) -> Finding:
    """`unseen` has the declared repositories that GitHub does not list."""
    if await github.repositories.sees_all():
        return Finding(Check.REPOSITORIES, Outcome.OK, "it sees every repository")
    named = ", ".join(sorted(unseen)[:MOST_NAMED]) + (", ..." if len(unseen) > MOST_NAMED else "")
    counted = (await github.profile()).total_private_repos is not None
    if identity.sort is not Sort.APP and not counted:
        summary = (
            "whether it sees every repository: GitHub does not tell it how many there are, so a "
            "deleted one would read as AccessLost"
        )
        summary += f"; {len(unseen):,} of those declared are new or hidden" if unseen else ""
        return Finding(Check.REPOSITORIES, Outcome.UNKNOWN, summary, named)
    summary = "it has not been given every repository, so "
    if not unseen:
        summary += "a deleted one would read as AccessLost"
        return Finding(Check.REPOSITORIES, Outcome.WARNING, summary)
    summary += f"it would try to create {len(unseen):,} of those declared, which may exist already"
    return Finding(Check.REPOSITORIES, Outcome.FAILURE, summary, named)
