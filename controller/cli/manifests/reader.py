"""Reads a set of paths into one consistent set of objects."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from controller.api.base import ManagedSpec
from controller.api.references import Ref, object_refs
from controller.cli.manifests import kustomization
from controller.cli.manifests.admission import Fault, fixed_edits
from controller.cli.manifests.documents import Document, Fields, Parser
from controller.cli.manifests.files import STANDARD_INPUT, Files, entries
from controller.cli.manifests.kustomization import Kustomization
from controller.cli.manifests.mistakes import Mistake, OverLimit, Unusable, suggestion
from controller.cli.manifests.objects import (
    Declared,
    Namespaces,
    declared_in,
    looks_like_a_manifest,
    manifests_in,
    namesake,
)
from controller.cli.manifests.recognition import spec_schema

# Each compares a name with every other, and a run of them has one cause.
MAX_SUGGESTIONS = 50


@dataclass
class Manifests:
    declared: dict[Ref, Declared] = field(default_factory=dict)
    mistakes: list[Mistake] = field(default_factory=list)
    warnings: list[Mistake] = field(default_factory=list)
    # Whole files, or everything from some point on, that could not be read.
    unread: list[Mistake] = field(default_factory=list)

    @property
    def ours(self) -> list[Declared]:
        return [each for each in self.declared.values() if each.obj]

    def edits_of_fixed_fields(self, base: "Manifests") -> Iterator[Mistake]:
        for each in self.ours:
            if (earlier := base.declared.get(each.ref)) and earlier.obj:
                schema = spec_schema(each.ref.kind)
                yield from map(
                    each.mistake, fixed_edits(earlier.spec, each.spec, schema, ("spec",))
                )


def read(paths: Sequence[str], namespace: str) -> Manifests:
    """Reads files, folders and kustomizations. `namespace` is for objects that name none."""
    return _Reader(namespace).read(paths)


class _Reader:
    def __init__(self, namespace: str) -> None:
        self._namespace = namespace
        self._files = Files()
        self._parser = Parser()
        self._found = Manifests()
        self._reading = ""
        self._kustomizations: list[Path] = []
        self._holder_mistakes: dict[Ref, list[Mistake]] = {}
        # Whether every document could be told apart, so that a missing object is really missing.
        self._whole = True

    def read(self, paths: Sequence[str]) -> Manifests:
        found = self._found
        try:
            for given in dict.fromkeys(paths):
                self._given(given)
            found.warnings += self._unlisted()
        except OverLimit as fault:
            found.unread.append(fault.within(self._reading))
            return found
        # A Secret that nothing of ours draws on is somebody else's business.
        for ref in _sources(found):
            found.mistakes += self._holder_mistakes.pop(ref, ())
        if self._whole and not found.unread:
            found.mistakes += _dangling(found)
        return found

    def _given(self, given: str) -> None:
        self._reading, path = given, Path(given)
        try:
            if given == STANDARD_INPUT:
                self._file(None, "", named=True)
            elif path.name in kustomization.NAMES and path.is_file():
                self._walk(path.parent, "")
            else:
                self._walk(path, "", named=True)
        except OSError as error:
            message = f"cannot be read: {error.strerror}"
            self._found.unread.append(Mistake(file=str(error.filename), message=message))

    def _walk(self, path: Path, namespace: str, *, named: bool = False) -> None:
        """`namespace` is that of the outermost kustomization that sets one."""
        if not self._files.is_new(path):
            return
        if not path.is_dir():
            self._file(path, namespace, named=named)
        elif file := kustomization.within(path):
            self._kustomized(file, namespace)
        else:
            for entry in entries(path):
                self._walk(entry, namespace)

    def _kustomized(self, file: Path, namespace: str) -> None:
        self._files.is_new(file)
        self._kustomizations.append(file)
        values = [each.value for each in self._documents(file) if isinstance(each.value, Fields)]
        listing = Kustomization(file, values[0] if values else Fields())
        self._found.warnings += listing.unapplied()
        for resource in listing.resources():
            if isinstance(resource, Mistake):
                self._found.unread.append(resource)
            else:
                self._walk(resource, namespace or listing.namespace, named=True)

    def _unlisted(self) -> Iterator[Mistake]:
        everything = Files()
        for file in reversed(self._kustomizations):
            with suppress(OSError):
                for path in filter(self._files.is_new, everything.under(file.parent)):
                    yield Mistake(
                        file=str(path), message=f"is left out, as {file} does not list it"
                    )

    def _file(self, path: Path | None, namespace: str, *, named: bool) -> None:
        for document in self._documents(path):
            # A folder may hold other YAML too, such as a chart's values.
            if named or looks_like_a_manifest(document.value):
                for each in manifests_in(document):
                    namespaces = Namespaces(namespace or self._namespace)
                    if declared := declared_in(each, self._reading, namespaces):
                        self._add(declared)
                    else:
                        self._found.warnings += namesake(each, self._reading)

    def _documents(self, path: Path | None) -> Iterator[Document]:
        file = self._reading = str(path or "standard input")
        try:
            for document in self._parser.documents(self._files.text(path)):
                if isinstance(document, Unusable):
                    self._found.mistakes.append(document.within(file))
                    self._whole = False
                else:
                    yield document
        except OverLimit:
            raise
        except Unusable as fault:
            self._found.unread.append(fault.within(file))

    def _add(self, new: Declared) -> None:
        faults = list(new.faults)
        if not new.ref.key.name:
            self._whole &= new.is_holder
        elif (first := self._found.declared.setdefault(new.ref, new)) is not new and (
            (first.spec, first.data) != (new.spec, new.data)
        ):
            where = f"{first.file}:{first.document.line}"
            faults.append(
                Fault(("metadata", "name"), f"{new.ref} is declared otherwise at {where}")
            )
        if new.is_holder:
            self._holder_mistakes.setdefault(new.ref, []).extend(map(new.mistake, faults))
        else:
            self._found.mistakes += map(new.mistake, faults)


def _sources(found: Manifests) -> Iterator[Ref]:
    for each in found.ours:
        spec = each.obj and each.obj.spec
        if isinstance(spec, ManagedSpec) and (source := spec.source(each.ref.key.namespace)):
            yield source.ref


def _dangling(found: Manifests) -> Iterator[Mistake]:
    hints: dict[Ref, str] = {}
    for each in found.ours:
        namespace = each.ref.key.namespace
        for path, reference in object_refs(each.obj and each.obj.spec, ("spec",)):
            ref = reference.within(namespace)
            if ref in found.declared:
                continue
            if ref not in hints and len(hints) < MAX_SUGGESTIONS:
                near = (r.key for r in found.declared if r.kind == ref.kind)
                hints[ref] = suggestion(str(ref.key), map(str, near), cutoff=0.85)
            message = f"{ref} is not among the files{hints.get(ref, '')}"
            yield each.mistake(Fault((*path, "name"), message))
