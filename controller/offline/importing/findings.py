"""What an import is asked for, and what it finds: objects to write, and what is left out."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

import msgspec
from msgspec.structs import replace

from controller.api.base import GROUP, ManagedSpec, Unreadable
from controller.api.fields import Value, unpublished_fields
from controller.api.model import VERSION, AnyModel
from controller.github.errors import Refused
from controller.lifecycle.discovery import Why

Manifest = dict[str, Any]

_POLICIES = ("managementPolicy", "deletionPolicy")
# What is skipped for these reasons is nobody's own access yet, so a list is whole without it.
_NO_GRANTS = (Why.INHERITED, Why.INVITATION)


@dataclass(frozen=True, kw_only=True)
class Request:
    # The names of the kinds to write.
    kinds: frozenset[str]
    # Kinds that are not written, and that `--all` would write.
    mentioned: frozenset[str] = frozenset()
    # Whether they are written with the fields that a plain import leaves out.
    everything: bool = False
    # Whether to list what no kind manages.
    lists_the_rest: bool = False
    globs: tuple[str, ...]
    observe: bool
    pin_ids: bool = False
    # Whether to write lists in place of the objects that they can stand for.
    compact: bool = False
    namespace: str | None
    provider: str

    def pinned(self, spec: ManagedSpec, external_id: int) -> ManagedSpec:
        return spec.pinned_to(external_id) if self.pin_ids else spec

    def matches(self, repository: str) -> bool:
        return any(fnmatchcase(repository.lower(), glob.lower()) for glob in self.globs or ("*",))


@dataclass
class Findings:
    """The content of one file. Every manifest in it has been read back through its model."""

    request: Request
    manifests: list[Manifest] = field(default_factory=list)
    skipped: list[tuple[Why, str]] = field(default_factory=list)
    # The kind and name of each manifest that only stands in for a parent.
    stand_ins: set[tuple[str, str]] = field(default_factory=set)
    # The kinds of which GitHub may have more here than was written.
    incomplete: set[str] = field(default_factory=set)

    def take(self, other: "Findings") -> None:
        self.manifests += other.manifests
        self.skipped += other.skipped
        self.stand_ins |= other.stand_ins
        self.incomplete |= other.incomplete

    def skip(self, why: Why, what: str) -> None:
        self.skipped.append((why, what))

    @contextmanager
    def reading(self, what: str) -> Iterator[None]:
        """Reports a refusal as unreadable, and goes on. Any other failure ends the import."""
        try:
            yield
        except Refused as refusal:
            self.skip(Why.UNREADABLE, f"{what}: {refusal}")

    @contextmanager
    def listing(self, kind: str) -> Iterator[None]:
        """Notes whether anything that is skipped in the block could have been one of this kind."""
        before = len(self.skipped)
        yield
        if any(why not in _NO_GRANTS for why, _ in self.skipped[before:]):
            self.incomplete.add(kind)

    def add(self, model: AnyModel, name: str, spec: ManagedSpec, what: str) -> bool:
        """Adds a manifest, less any optional field that the model refuses. False if it cannot."""
        if self.request.observe:
            spec = replace(spec, management_policy="Observe")
        optional = {f.encode_name: f.name for f in _fields(type(spec)) if f.default is None}
        while True:
            manifest = self.manifest(model, name, spec)
            if (mistake := mistake_in(model, manifest)) is None:
                self.manifests.append(manifest)
                return True
            at_fault = re.split(r"[.:\[]", mistake.removeprefix("spec."))[0]
            if at_fault not in optional:
                self.skip(Why.INEXPRESSIBLE, f"{what} ({mistake})")
                return False
            self.skip(Why.INEXPRESSIBLE, f"{at_fault} of {what} ({mistake})")
            spec = replace(spec, **{optional.pop(at_fault): None})

    def add_stand_in(self, model: AnyModel, name: str, spec: ManagedSpec, position: int) -> None:
        """Adds an observer for a parent whose kind was not asked for, for others to refer to."""
        observer = replace(spec, management_policy="Observe")
        self.manifests.insert(position, self.manifest(model, name, observer))
        self.stand_ins.add((model.kind, name))

    def manifest(self, model: AnyModel, name: str, spec: ManagedSpec) -> Manifest:
        fields = _plain(spec)
        policies = {policy: fields.pop(policy) for policy in _POLICIES if policy in fields}
        namespace = {"namespace": self.request.namespace} if self.request.namespace else {}
        return {
            "apiVersion": f"{GROUP}/{VERSION}",
            "kind": model.kind,
            "metadata": {"name": name, **namespace},
            "spec": fields | policies,
        }


def mistake_in(model: AnyModel, manifest: Manifest) -> str | None:
    spec = model.decode(msgspec.json.encode(manifest)).spec
    if isinstance(spec, Unreadable):
        return spec.error
    assert isinstance(spec, ManagedSpec)
    return spec.problem()


def _plain(value: Any) -> Any:
    """Spells out a default that says something, such as `Orphan`, and no other."""
    if isinstance(value, Value):
        fields = (
            it for it in _fields(type(value)) if it.name not in unpublished_fields(type(value))
        )
        given = ((each, getattr(value, each.name)) for each in fields)
        return {
            each.encode_name: _plain(held) for each, held in given if held or held != each.default
        }
    if isinstance(value, dict):
        return {name: _plain(value[name]) for name in sorted(value)}
    return list(map(_plain, value)) if isinstance(value, tuple | list) else value


# Working out a struct's fields evaluates its annotations, which is slow.
_fields = cache(msgspec.structs.fields)
