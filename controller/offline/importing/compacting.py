"""Rewrites what an import has found, with lists in place of the objects that they can stand for.

Objects give way only to lists that are read back and seen to yield the very same specs.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec.structs import replace

from controller.api.base import ManagedSpec
from controller.lifecycle.discovery import Listing, Why
from controller.lifecycle.kind import AnyKind
from controller.offline.importing.findings import Findings, Manifest, mistake_in


@dataclass
class Compacted:
    # How many objects of each kind have become entries.
    entries: Counter[str] = field(default_factory=Counter)
    # How many objects of kinds that were not asked for have lists, and nothing else.
    bare: int = 0
    # By the path of a file, its lists of which GitHub may have more.
    partial: dict[str, list[str]] = field(default_factory=dict)


def holders(kinds: Iterable[AnyKind], wanted: Collection[str]) -> set[str]:
    """The kinds that have the lists for these."""
    listings = (each.discover.listing for each in kinds if each.model.kind in wanted)
    return {each.holder for each in listings if each}


def compact(kinds: Sequence[AnyKind], files: Mapping[str, Findings]) -> Compacted:
    """Edits the files in place. Each has to begin with the holder of any lists for it."""
    by_name, result = {each.model.kind: each for each in kinds}, Compacted()
    for path, found in files.items():
        stand_ins = len(found.stand_ins)
        for kind in kinds:
            listing, name = kind.discover.listing, kind.model.kind
            if not (listing and found.manifests and found.manifests[0]["kind"] == listing.holder):
                continue
            before = len(found.manifests)
            lists = _fold(found, kind, listing, by_name[listing.holder])
            result.entries[name] += before - len(found.manifests)
            if lists and name in found.incomplete:
                result.partial.setdefault(path, []).extend(lists)
        result.bare += stand_ins - len(found.stand_ins)
    return result


def _fold(found: Findings, kind: AnyKind, listing: Listing, holder: AnyKind) -> list[str]:
    """Moves a file's objects of one kind into its first object. Returns the names of the lists."""
    first, name = found.manifests[0], found.manifests[0]["metadata"]["name"]
    specs = [_spec(kind, each) for each in found.manifests if each["kind"] == kind.model.kind]
    if not specs:
        return []
    lists, before = _lists(listing, specs), _spec(holder, first)
    # A stand-in observes, and so would its lists, where the objects would have managed.
    added = {**lists, "management_policy": specs[0].management_policy}
    if pins := {each.external_name: each.pin for each in specs if each.pin}:
        added["user_ids"] = {**(getattr(before, "user_ids", None) or {}), **pins}
    manifest = found.manifest(holder.model, name, replace(before, **added))
    mistake = mistake_in(holder.model, manifest) or _difference(kind, holder, manifest, specs)
    if mistake:
        found.skip(Why.UNLISTABLE, f"{kind.discover.noun} of {name} ({mistake})")
        return []
    others = (each for each in found.manifests[1:] if each["kind"] != kind.model.kind)
    found.manifests = [manifest, *others]
    found.stand_ins.discard((holder.model.kind, name))
    return sorted(lists)


def _lists(listing: Listing, specs: Iterable[ManagedSpec]) -> dict[str, Any]:
    """An empty list is left out, as any empty field is."""
    lists: dict[str, dict[str, str | None]] = {}
    for spec in specs:
        name, value = listing.place(spec)
        lists.setdefault(name, {})[spec.external_name] = value
    return {name: it if any(it.values()) else tuple(it) for name, it in lists.items()}


def _difference(
    kind: AnyKind, holder: AnyKind, manifest: Manifest, specs: Sequence[ManagedSpec]
) -> str | None:
    """Names an object that the holder's lists would not yield as it is."""
    lists = _spec(holder, manifest).lists(manifest["metadata"]["name"])
    entries = (it for each in lists if each.kind == kind.model.kind for it in each.specs.values())
    yielded = {msgspec.convert(each, kind.model.spec) for each in entries}
    lost = (it for it in specs if replace(it, management_policy=None) not in yielded)
    return next((f"no entry says all of {each.shown_name}" for each in lost), None)


def _spec(kind: AnyKind, manifest: Manifest) -> ManagedSpec:
    spec: ManagedSpec = msgspec.convert(manifest["spec"], kind.model.spec)
    return spec
