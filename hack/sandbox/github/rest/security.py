"""A repository's security features, and what an enforced security configuration refuses."""

from typing import Literal

from sandbox.github.call import Answer, Call, no_content
from sandbox.github.errors import ApiError, not_found
from sandbox.github.model import Json, Repo
from sandbox.github.router import REPO, route

ADVANCED, CODE = "advanced_security", "code_security"
SCANNING, PUSH_PROTECTION = "secret_scanning", "secret_scanning_push_protection"
UPDATES, REPORTING = "dependabot_security_updates", "private_vulnerability_reporting"
Block = dict[str, dict[Literal["status"], Literal["enabled", "disabled"]]]

_FREE_WHEN_PUBLIC = (SCANNING, PUSH_PROTECTION, UPDATES)
_PAID = {"separate": (CODE, *_FREE_WHEN_PUBLIC), "bundled": (ADVANCED, *_FREE_WHEN_PUBLIC)}


def _offered(repo: Repo) -> tuple[str, ...]:
    settings = repo.org.settings
    if not repo.private:
        return _FREE_WHEN_PUBLIC
    return () if settings.plan == "free" else _PAID.get(settings.security_products, ())


def block(repo: Repo) -> Json:
    """`security_and_analysis`, which lacks whatever the repository cannot have."""
    return {
        name: {"status": "enabled" if name in repo.security else "disabled"}
        for name in _offered(repo)
    }


def _check_not_enforced(repo: Repo, feature: str) -> None:
    if feature in repo.org.settings.enforced_security.get(repo.name, ()):
        message = (
            f"An enforced security configuration prevented modifying {feature.replace('_', ' ')} "
            "enablement. Contact your organization owner to unenforce the configuration."
        )
        raise ApiError(422, message)


def _check_offered(repo: Repo, feature: str) -> None:
    if feature == ADVANCED and not repo.private:
        raise ApiError(422, "Advanced security is always available for public repos")
    if feature not in _offered(repo):
        raise ApiError(422, f"{feature.replace('_', ' ')} is not available for this repository.")


def _consistent(repo: Repo, on: set[str], asked: set[str]) -> set[str]:
    """Without what rests on a feature that is off. Asking for such a one is refused."""
    bundled = [(SCANNING, ADVANCED)] if ADVANCED in _offered(repo) else []
    for feature, base in (*bundled, (PUSH_PROTECTION, SCANNING)):
        if base not in on:
            if feature in asked:
                raise ApiError(422, f"{base} must be enabled to enable {feature}".replace("_", " "))
            on = on - {feature}
    return on


def _store(call: Call, on: set[str]) -> None:
    repo, before = call.repo, block(call.repo)
    repo.security = on
    if block(repo) != before:
        changes = {"from": {"security_and_analysis": before}}
        call.emit("security_and_analysis", None, repository=repo, changes=changes)


def edit(call: Call) -> None:
    """The block in a PATCH of the repository. All else is applied by now, whatever this raises."""
    repo, sent = call.repo, call.value("security_and_analysis", Block | None, None) or {}
    sent.pop(UPDATES, None)  # it is in the block only to be read
    for feature in sent:
        _check_not_enforced(repo, feature)
        _check_offered(repo, feature)
    asked = {feature for feature, each in sent.items() if each.get("status") == "enabled"}
    if sent:
        _store(call, _consistent(repo, (repo.security - sent.keys()) | asked, asked))


def follow_visibility(repo: Repo) -> None:
    """What was free while it was public is switched off."""
    if repo.private:
        repo.security &= {UPDATES}


def follow_alerts(repo: Repo) -> None:
    if not repo.vulnerability_alerts:
        repo.security.discard(UPDATES)


def _switch(call: Call, feature: str, on: bool) -> Answer:
    _check_not_enforced(call.repo, feature)
    others = call.repo.security - {feature}
    if not call.ignores(feature):
        _store(call, others | {feature} if on else others)
    return no_content()


@route("GET", REPO + "/automated-security-fixes", "administration")
def get_updates(call: Call) -> Answer:
    on, settings = UPDATES in call.repo.security, call.org.settings
    if not on and settings.security_updates_off == "missing":
        raise not_found()
    return Answer(200, {"enabled": on, "paused": on and settings.security_updates_paused})


def _switch_updates(call: Call, on: bool) -> Answer:
    if not call.repo.vulnerability_alerts:
        message = "Vulnerability alerts must be enabled to configure automated security fixes."
        raise ApiError(422, message)
    return _switch(call, UPDATES, on)


@route("PUT", REPO + "/automated-security-fixes", "administration")
def enable_updates(call: Call) -> Answer:
    return _switch_updates(call, True)


@route("DELETE", REPO + "/automated-security-fixes", "administration")
def disable_updates(call: Call) -> Answer:
    return _switch_updates(call, False)


def _check_reportable(call: Call) -> None:
    if call.settings.enterprise_version:
        raise not_found()
    if call.repo.private or call.repo.archived:
        raise ApiError(422, "Repository must be public and not archived")


@route("GET", REPO + "/private-vulnerability-reporting", "metadata")
def get_reporting(call: Call) -> Answer:
    _check_reportable(call)
    return Answer(200, {"enabled": REPORTING in call.repo.security})


@route("PUT", REPO + "/private-vulnerability-reporting", "administration", when_archived=True)
def enable_reporting(call: Call) -> Answer:
    _check_reportable(call)
    return _switch(call, REPORTING, True)


@route("DELETE", REPO + "/private-vulnerability-reporting", "administration", when_archived=True)
def disable_reporting(call: Call) -> Answer:
    _check_reportable(call)
    return _switch(call, REPORTING, False)
