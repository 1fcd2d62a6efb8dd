"""Decides whether an object may be reconciled at all, before GitHub is asked anything."""

from typing import NamedTuple

from controller.api.base import AnyObject, Managed, Unreadable
from controller.api.provider import Provider
from controller.api.references import SourceRef, provider_ref
from controller.lifecycle.decide import tenancy
from controller.lifecycle.decide.location import ParentChain, check_provider, parent_chain
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.problems import Problem, Suspended, invalid


class Admission(NamedTuple):
    # Known once the spec is valid and its parents exist, even if the provider then refuses it.
    chain: ParentChain | None
    refusal: Problem | None = None

    def granted(self) -> ParentChain:
        """Returns the object's parents, or raises the refusal."""
        if self.refusal:
            raise self.refusal
        assert self.chain
        return self.chain


def admit(
    cache: ObjectCache, kind: str, obj: Managed, *, even_if_suspended: bool = False
) -> Admission:
    """Checks the spec, the parents and the provider, in that order.

    `plan` admits a suspended object, because its children need to know what it has recorded.
    """
    chain = None
    try:
        check_readable(obj)
        if obj.spec.suspended and not even_if_suspended:
            raise Suspended("this object")
        _check_spec(cache, obj)
        chain = parent_chain(cache, obj)
        if not even_if_suspended and (suspended := suspension(obj, chain.provider)):
            raise suspended
        if not tenancy.admitted(kind, obj, chain):
            raise tenancy.denied(chain.provider, kind, obj)
        check_provider(obj.status, chain.provider)
    except Problem as refusal:
        return Admission(chain, refusal)
    return Admission(chain)


def is_managing(cache: ObjectCache, kind: str, obj: Managed) -> bool:
    """Whether the object is admitted, and is neither suspended, observing nor being deleted."""
    chain, refusal = admit(cache, kind, obj)
    return bool(chain and not (refusal or chain.observes(obj) or obj.metadata.deleting))


def check_readable(obj: AnyObject) -> None:
    if isinstance(obj.spec, Unreadable):
        raise invalid(obj.spec.error)


def suspension(obj: Managed, provider: Provider) -> Suspended | None:
    if obj.spec.suspended:
        return Suspended("this object")
    return Suspended(str(provider_ref(provider.metadata.name))) if provider.spec.suspended else None


def _check_spec(cache: ObjectCache, obj: Managed) -> None:
    if mistake := obj.provenance.mistake or obj.spec.problem():
        raise invalid(mistake)
    for field, source in obj.sources.items():
        if any(source in _credential_keys(each) for each in cache.providers()):
            raise invalid(f"spec.{field}.secretKeyRef: this key is a provider's credential")


def _credential_keys(provider: Provider) -> list[SourceRef]:
    keys = provider.spec.credentials.secret, provider.spec.webhook_secret_ref
    return [key.source for key in keys if key]
