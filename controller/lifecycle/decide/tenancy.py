"""Applies a provider's `spec.access`: which namespaces may use it, and for what."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from msgspec.structs import replace

from controller.api.base import Managed
from controller.api.provider import AccessRule, Provider
from controller.api.reasons import Reason
from controller.api.references import provider_ref
from controller.lifecycle.decide.location import Location, ParentChain
from controller.lifecycle.problems import Stalled


def admitted(kind: str, obj: Managed, chain: ParentChain) -> bool:
    """Whether the provider admits the object where its spec puts it."""
    return _any_rule(chain.provider, kind, obj, _repository_names(chain.outermost or obj))


def admitted_at(kind: str, obj: Managed, location: Location) -> bool:
    """Whether the provider admits the object where its status puts it."""
    repository = location.scope_ref.repository
    names = (repository.name,) if repository else _repository_names(obj)
    return _any_rule(location.provider, kind, obj, names)


def may_admit(provider: Provider, kind: str, namespace: str, repository: str | None) -> bool:
    """For an object that cannot be placed. `None`: it might be in any repository."""
    rules = provider.spec.access
    return rules is None or any(
        _admits(rule, namespace, kind, {repository.casefold()})
        if repository
        else _admits(replace(rule, repositories=None), namespace, kind, set())
        for rule in rules
    )


def may_invite(kind: str, obj: Managed, chain: ParentChain) -> bool:
    """Whether any rule that admits the object lets it give access to outsiders."""
    names = _repository_names(chain.outermost or obj)
    return _any_rule(chain.provider, kind, obj, names, inviting=True)


def outsider_denied(provider: Provider, kind: str, obj: Managed) -> Stalled:
    return Stalled(
        Reason.ACCESS_DENIED,
        f"spec.access of {provider_ref(provider.metadata.name)} has inviteOutsiders: false for "
        f"this {kind} from the namespace {obj.metadata.namespace}",
    )


def denied(provider: Provider, kind: str, obj: Managed) -> Stalled:
    return Stalled(
        Reason.ACCESS_DENIED,
        f"no rule in spec.access of {provider_ref(provider.metadata.name)} admits this {kind} "
        f"from the namespace {obj.metadata.namespace}",
    )


def _repository_names(obj: Managed) -> tuple[str, ...]:
    """The name that a repository's spec gives, and the one that it gave before an edit.

    Both must be admitted, or an edit could rename a forbidden repository into a permitted one. A
    name given in GitHub is not among them: that is drift, which the owner may set back.
    """
    return obj.spec.repository_name, obj.status.declared_repository


def _any_rule(
    provider: Provider, kind: str, obj: Managed, repositories: Iterable[str], inviting: bool = False
) -> bool:
    rules = provider.spec.access
    names = {name.casefold() for name in repositories if name}
    if rules is None or obj.provenance.trusted:
        return True
    return any(
        _admits(rule, obj.metadata.namespace, kind, names)
        for rule in rules
        if not (inviting and rule.invite_outsiders is False)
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
