"""Says which list or policy each object of a plan comes from."""

from dataclasses import replace

from controller.api.base import ManagedSpec
from controller.api.references import POLICY, Ref
from controller.lifecycle.expansion import lists
from controller.lifecycle.object_cache import ObjectCache
from controller.offline.planning.entries import Entry, Made, Mode
from controller.offline.planning.versions import Versions


def attributed(versions: Versions, entry: Entry) -> Entry:
    cache = (versions.base if entry.mode is Mode.REMOVED else versions.head).cache
    obj = cache.get(entry.ref)
    assert obj
    provenance, made = obj.provenance, None
    if maker := provenance.maker:
        made = Made(maker, "" if maker.kind == POLICY else lists.field_in(provenance.origin))
    if not (made or provenance.policies):
        return entry
    repository = provenance.subject or _repository_of(cache, entry.ref)
    return replace(entry, made=made, repository=repository, given=provenance.policies)


def _repository_of(cache: ObjectCache, ref: Ref) -> str:
    obj = cache.get(ref)
    if not (obj and isinstance(obj.spec, ManagedSpec)):
        return ""
    return obj.spec.repository_name or _repository_of(cache, obj.spec.parent(ref.key.namespace))
