"""Finds a provider for every object, and keeps manifests from choosing where the token goes.

Of a provider, a plan uses the organisation, the policies and the access rules. Requests go to
--api-url with the caller's credential, whatever a manifest in a pull request says.
"""

from collections.abc import Iterator
from typing import cast

from controller.api.admission import Fault
from controller.api.base import InEffect, ManagedSpec, Object
from controller.api.policy import PolicySpec
from controller.api.provider import Credentials, Provider, ProviderSpec, ProviderStatus
from controller.api.references import PROVIDER, GlobalKey, Ref, provider_ref
from controller.api.suggestions import suggestion
from controller.cli.github_access import GITHUB_COM
from controller.cli.manifests.mistakes import Mistake
from controller.cli.manifests.objects import Declared, fault_of
from controller.cli.manifests.reader import Manifests
from controller.kube.objects import ObjectMeta
from controller.offline.planning.versions import Inputs

# No Secret can have this name.
_NO_CREDENTIALS = Credentials(secret_ref=GlobalKey(namespace="-", name="-", key="-"))


def inputs_of(manifests: Manifests, other: Manifests | None, org: str | None) -> Inputs:
    """The planner's input. A missing provider is the other version's, or made from `org`."""
    known = (_declared(other) if other else {}) | _declared(manifests)
    objects = [(it.ref.kind, it.obj) for it in manifests.ours if it.obj and it.ref.kind != PROVIDER]
    # One that no object uses can still set its organisation's removal limits.
    wanted = dict.fromkeys((*_used(manifests), *_declared(manifests)))
    for ref in wanted:
        if provider := known.get(ref) or (org and _made_up(ref, org)):
            objects.append((PROVIDER, provider))
    values = {ref: it.data for ref, it in manifests.declared.items() if it.is_holder}
    return Inputs(objects, values, frozenset(ref.key.name for ref in wanted if ref not in known))


def missing(manifests: Manifests, other: Manifests | None) -> Iterator[Mistake]:
    """For when there is no --org: the first use of each provider that is not among the files."""
    known = _known(manifests, other)
    for ref, user in _used(manifests).items():
        if ref.key.name not in known:
            message = f"{ref} is not among the files; add it, or pass --org"
            fault = Fault(("spec",), message + suggestion(ref.key.name, known))
            yield manifests.declared[user].mistake(fault)


def assumed(manifests: Manifests, other: Manifests | None) -> Iterator[Mistake]:
    """Warns where --org stands in for one of several providers, whose name may be misspelt."""
    known, used = _known(manifests, other), _used(manifests)
    for ref, user in used.items() if len(used) > 1 else ():
        if ref.key.name not in known:
            message = f"{ref} is one of several providers, and is taken to be for --org"
            yield manifests.declared[user].mistake(Fault(("spec",), message))


def elsewhere(manifests: Manifests, api_url: str | None) -> Iterator[Mistake]:
    """The providers in use that name an address to which no request will go."""
    address = (api_url or GITHUB_COM).strip().rstrip("/")
    message = (
        f"is not used; requests go to --api-url, {address}"
        if api_url
        else f"is not {GITHUB_COM}, and a manifest may not choose where the credential is sent; "
        "pass --api-url if you trust this address"
    )
    used = _used(manifests)
    for ref, provider in _declared(manifests).items():
        if ref in used and provider.spec.root.casefold() not in (GITHUB_COM, address.casefold()):
            yield manifests.declared[ref].mistake(Fault(("spec", "apiURL"), message))


def overruling(manifests: Manifests, org: str) -> Iterator[Mistake]:
    for ref, provider in _declared(manifests).items():
        if provider.spec.home[1] != org.casefold():
            message = f"is used, and not --org {org}, for the objects of {ref}"
            yield manifests.declared[ref].mistake(Fault(("spec", "organization"), message))


def without_effect(
    manifests: Manifests, other: Manifests | None, org: str | None
) -> Iterator[Mistake]:
    """The fields that, by their model's word, disagree with what does take effect."""
    known = (_declared(other) if other else {}) | _declared(manifests)
    for each in manifests.ours:
        spec, ref = each.obj and each.obj.spec, _provider_of(each, manifests)
        provider = ref and (known.get(ref) or (org and _made_up(ref, org)))
        if provider and isinstance(spec, ManagedSpec):
            in_effect = InEffect(provider.spec.organization, provider.spec.observes)
            yield from (each.mistake(fault_of(text)) for text in spec.without_effect(in_effect))


def _provider_of(declared: Declared | None, manifests: Manifests) -> Ref | None:
    """The provider at the top of an object's parents, if none of them is missing."""
    if not (declared and declared.obj and isinstance(declared.obj.spec, ManagedSpec)):
        return None
    parent = declared.obj.spec.parent(declared.ref.key.namespace)
    if parent.kind == PROVIDER:
        return parent
    return _provider_of(manifests.declared.get(parent), manifests)


def _known(*versions: Manifests | None) -> set[str]:
    refs = (ref for each in versions if each for ref in each.declared)
    return {ref.key.name for ref in refs if ref.kind == PROVIDER}


def _declared(manifests: Manifests) -> dict[Ref, Provider]:
    return {it.ref: cast(Provider, it.obj) for it in manifests.ours if it.ref.kind == PROVIDER}


def _used(manifests: Manifests) -> dict[Ref, Ref]:
    """Each provider that is referred to, with the first object that does so."""
    used: dict[Ref, Ref] = {}
    for each in manifests.ours:
        spec = each.obj and each.obj.spec
        if isinstance(spec, PolicySpec):
            used.setdefault(provider_ref(spec.provider_config_ref), each.ref)
        elif isinstance(spec, ManagedSpec) and (parent := spec.parent("")).kind == PROVIDER:
            used.setdefault(parent, each.ref)
    return used


def _made_up(ref: Ref, org: str) -> Provider:
    spec = ProviderSpec(organization=org, credentials=_NO_CREDENTIALS)
    return Object(ObjectMeta(name=ref.key.name), spec, ProviderStatus())
