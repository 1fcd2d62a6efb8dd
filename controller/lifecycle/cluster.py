"""What a kind's `resolve` may look at: the other objects, and the values of its Secrets."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from controller.api.base import Managed, ManagedStatus, Named, ScopeRef
from controller.api.reasons import REMOVAL_WAITS
from controller.api.references import Ref
from controller.lifecycle.decide.location import ParentChain, at_home
from controller.lifecycle.object_cache import ObjectCache


@dataclass(frozen=True, slots=True)
class Source:
    """A value from a Secret, a ConfigMap or the spec, and the version that it came from."""

    value: bytes = field(repr=False)
    digest: str = ""
    uid: str = ""
    resource_version: str = ""
    key: str = ""
    sensitive: bool = True
    # Only in a plan: why the value is not known.
    unknown: str = ""


class Selection(NamedTuple):
    """The external resources that a list of references stands for."""

    found: tuple[Named, ...] = ()
    # Why each of the other references cannot be used.
    faults: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Cluster:
    """The cluster as one object sees it. In a plan, the manifests stand for the cluster."""

    cache: ObjectCache
    chain: ParentChain
    # The values that `spec.sources` names, by the same fields.
    sources: Mapping[str, Source] = field(default_factory=dict)
    # Only in a plan with a base: the manifests as they were before.
    base: ObjectCache | None = None

    def select(self, refs: Iterable[Ref]) -> Selection:
        """The ID and name that each of these objects has recorded, under the same provider."""
        found, faults = [], []
        for ref in refs:
            obj = self.cache.get(ref)
            status = obj.status if obj else None
            if fault := self._fault(status):
                faults.append(f"{ref} {fault}")
            elif isinstance(status, ManagedStatus):
                found.append(Named(status.external_id, status.scope_name or ref.key.name))
        return Selection(tuple(found), tuple(faults))

    def recording(self, kind: str, external_id: int) -> list[Managed]:
        """The objects that have recorded this repository or team of the same organisation."""
        found = self.cache.recording(kind, ScopeRef(), external_id)
        return [each for each in found if at_home(each.status, self.chain.provider)]

    def has_tagged(self, tag: Hashable) -> bool:
        """Whether any object has this tag, or had it in the base."""
        return any(next(each.tagged(tag), None) for each in (self.cache, self.base) if each)

    def unconfirmed_guard(self) -> Ref | None:
        """A parent that `guards_children`, and whose spec is not known to be applied."""
        for ref, parent in self.chain.parents:
            spec, status = parent.spec, parent.status
            # A suspended parent is not Ready: its status no longer says how it fared.
            reached = status.ready or status.reason in REMOVAL_WAITS
            if spec.guards_children and not (reached and status.applied_spec == spec.fingerprint()):
                return ref
        return None

    def _fault(self, status: object) -> str:
        if status is None:
            return "does not exist"
        if not isinstance(status, ManagedStatus) or not status.has_identity:
            return "has not been created or adopted in GitHub"
        if status.provider_config_ref != self.chain.provider.metadata.name:
            return "uses another provider"
        if not at_home(status, self.chain.provider):
            return "belongs to the provider's former organisation or host"
        return ""
