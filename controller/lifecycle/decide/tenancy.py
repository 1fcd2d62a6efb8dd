"""Applies a provider's `spec.access`: which namespaces may use it, and for what."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from controller.api.base import Managed
from controller.api.provider import AccessRule, Provider
from controller.api.reasons import Reason
from controller.api.references import provider_ref
from controller.api.repository import RepositoryStatus
from controller.lifecycle.problems import Stalled


def admits(provider: Provider, kind: str, obj: Managed, repositories: Iterable[str]) -> bool:
    """`repositories` holds every name under which the object touches a repository."""
    rules = provider.spec.access
    names = {name.casefold() for name in repositories if name}
    return rules is None or any(
        _admits(rule, obj.metadata.namespace, kind, names) for rule in rules
    )


def repository_names(repository: Managed | None) -> tuple[str, ...]:
    """Both declared names, or an edit could rename a forbidden repository into a permitted one.

    A name given in GitHub is not among them: that is drift, which the owner may set back.
    """
    if repository is None or not isinstance(repository.status, RepositoryStatus):
        return ()
    return repository.spec.external_name, repository.status.declared_name


def denied(provider: Provider, kind: str, obj: Managed) -> Stalled:
    return Stalled(
        Reason.ACCESS_DENIED,
        f"no rule in spec.access of {provider_ref(provider.metadata.name)} admits this {kind} "
        f"from the namespace {obj.metadata.namespace}",
    )


def _admits(rule: AccessRule, namespace: str, kind: str, repositories: set[str]) -> bool:
    if not _matches(namespace, rule.namespaces):
        return False
    if rule.kinds is not None and kind not in rule.kinds:
        return False
    globs = rule.repositories
    return globs is None or (bool(repositories) and all(_matches(n, globs) for n in repositories))


def _matches(name: str, globs: Iterable[str]) -> bool:
    return any(fnmatchcase(name, glob.casefold()) for glob in globs)
