"""Who the credential is, what it is to the organisation, and for how long."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from controller.github.auth import App
from controller.github.errors import AccessLost, Refused
from controller.github.reader import Reader
from controller.github.state import State, User, same_name
from controller.offline.doctor.findings import Check, Finding, Outcome
from controller.offline.doctor.traffic import Traffic

EXPIRES_SOON_DAYS = 14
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


class _Owned(State, frozen=True):
    owner: User


class _Installed(State, frozen=True):
    repositories: tuple[_Owned, ...] = ()


async def identify(github: Reader, traffic: Traffic) -> Identity:
    if isinstance(app := github.cache.client.credential, App):
        # An installation is on one account, which owns each of its repositories.
        installed = await github.get("/installation/repositories?per_page=1", _Installed)
        owners = (same_name(it.owner.login, github.organization) for it in installed.repositories)
        name = f"App {app.app_id}, installation {app.installation_id}"
        return Identity(Sort.APP, name, next(owners, None))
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


def of_identity(identity: Identity, traffic: Traffic) -> Iterator[Finding]:
    yield Finding(Check.CREDENTIAL, Outcome.OK, f"GitHub accepts {identity.sort}", identity.name)
    yield Finding(Check.MEMBERSHIP, *_membership(identity))
    yield _expiry(identity, traffic.headers.get("github-authentication-token-expiration"))


def _membership(identity: Identity) -> tuple[Outcome, str]:
    match identity:
        case Identity(sort=Sort.APP, belongs=None):
            return Outcome.UNKNOWN, "where the App is installed: it has been given no repository"
        case Identity(sort=Sort.APP, belongs=True):
            return Outcome.OK, "the App is installed on this organisation"
        case Identity(sort=Sort.APP):
            return Outcome.FAILURE, "the App's installation is on another account"
        case Identity(sort=Sort.USERLESS):
            return Outcome.UNKNOWN, "whether it is for this organisation: pass the App itself"
        case Identity(belongs=None):
            return Outcome.UNKNOWN, "whether it is for this organisation: that takes Members: read"
        case Identity(belongs=False):
            return Outcome.FAILURE, "its user is not a member of this organisation"
        case Identity(owner=True):
            return Outcome.OK, "its user is an owner of this organisation"
    return Outcome.WARNING, "its user is no owner, so it can do only what that user's roles allow"


def _expiry(identity: Identity, header: str | None) -> Finding:
    if identity.sort is Sort.USERLESS and header is None:
        return Finding(Check.EXPIRY, Outcome.WARNING, "such a token lasts an hour at most")
    if identity.sort is Sort.APP or header is None:
        return Finding(Check.EXPIRY, Outcome.OK, "it does not expire")
    try:
        ends = datetime.strptime(header.strip().replace("UTC", "+0000"), "%Y-%m-%d %H:%M:%S %z")
    except ValueError:
        return Finding(Check.EXPIRY, Outcome.UNKNOWN, "when it expires: the date is odd", header)
    days = max((ends - datetime.now(UTC)).days, 0)
    outcome = Outcome.WARNING if days < EXPIRES_SOON_DAYS else Outcome.OK
    summary = f"it expires in {days} days" if days > 1 else "it expires within two days"
    when = f"{ends.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    return Finding(Check.EXPIRY, outcome, summary, when, {"days": days})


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
