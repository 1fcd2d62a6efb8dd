"""Reads a set of paths into one consistent set of objects."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from controller.api.admission import Fault, first_of, fixed_edits
from controller.api.base import ManagedSpec
from controller.api.policy import PolicySpec
from controller.api.references import Ref, object_refs
from controller.api.suggestions import suggestion
from controller.cli.manifests.gitops.review import Review, review
from controller.cli.manifests.kustomize.program import Limits
from controller.cli.manifests.mistakes import Mistake, OverLimit
from controller.cli.manifests.objects import Declared, Namespaces, declared_in, namesake
from controller.cli.manifests.placing import Placed, Placer
from controller.cli.manifests.recognition import spec_schema
from controller.cli.manifests.sources import Sources
from controller.cli.manifests.survey import Survey
from controller.cli.registry import REGISTRY
from controller.lifecycle.expansion.standards import standard

# Each compares a name with every other, and a run of them has one cause.
MAX_SUGGESTIONS = 50


@dataclass
class Manifests:
    declared: dict[Ref, Declared] = field(default_factory=dict)
    mistakes: list[Mistake] = field(default_factory=list)
    warnings: list[Mistake] = field(default_factory=list)
    # What could not be read, built or known, so that some of what will be applied is missing.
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


def read(paths: Sequence[str], namespace: str, limits: Limits | None = None) -> Manifests:
    """Reads files, folders and kustomizations. `namespace` is for objects that name none."""
    return _Reader(namespace, limits or Limits()).read(paths)


class _Reader:
    def __init__(self, namespace: str, limits: Limits) -> None:
        self._namespace = namespace
        self._sources = Sources()
        self._placer = Placer(self._sources, limits)
        self._found = Manifests()
        self._holder_mistakes: dict[Ref, list[Mistake]] = {}
        # Whether every document could be told apart, so that a missing object is really missing.
        self._whole = True

    def read(self, paths: Sequence[str]) -> Manifests:
        found, placer = self._found, self._placer
        try:
            self._read(Survey(self._sources, paths))
        except OverLimit as fault:
            found.unread.append(fault.within(self._sources.reading))
        found.unread += placer.unread
        found.mistakes += placer.mistakes
        found.warnings += placer.warnings
        # A Secret that nothing of ours draws on is somebody else's business.
        for ref in _sources(found):
            found.mistakes += self._holder_mistakes.pop(ref, ())
        if self._whole and not (found.unread or placer.mistakes):
            found.mistakes += _dangling(found)
        return found

    def _read(self, survey: Survey) -> None:
        found = self._found
        found.unread += survey.unread
        placed = [each for root in survey.roots for each in self._placer.manifests(root)]
        left_out = dict(survey.left_out())
        found.warnings += (
            Mistake(file=str(file), message=f"is left out, as {listing.file} does not list it")
            for file, listing in left_out.items()
        )
        # What a failed build leaves out would look as if nobody had asked for it.
        delivered = Review() if self._placer.unread else review(placed, left_out, self._sources)
        found.unread += delivered.unknown
        found.warnings += delivered.warnings
        for each in placed:
            self._declare(each, delivered.namespaces.get(each, Namespaces()))

    def _declare(self, placed: Placed, delivered: Namespaces) -> None:
        namespaces = Namespaces(
            default=delivered.default or self._namespace,
            forced=delivered.forced or placed.namespace,
        )
        if declared := declared_in(placed.document, placed.file_name, namespaces, placed.labels):
            self._add(declared)
        else:
            self._found.warnings += namesake(placed.document, placed.file_name)

    def _add(self, new: Declared) -> None:
        faults = first_of(list(new.faults))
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
        if isinstance(spec, ManagedSpec):
            yield from (source.ref for source in spec.sources(each.ref.key.namespace).values())
        elif isinstance(spec, PolicySpec) and not each.faults:
            for entry in standard(REGISTRY.kinds, each.ref.key.name, spec).entries.values():
                yield from (
                    it.ref for it in entry.spec.sources(spec.source_namespace or "").values()
                )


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
