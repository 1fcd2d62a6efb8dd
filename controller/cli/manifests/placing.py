"""Turns a survey into single manifests, each with its file and the namespace that it is given."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from controller.cli.manifests.documents import Document
from controller.cli.manifests.kustomize.build import Builder
from controller.cli.manifests.kustomize.kustomization import Kustomization, is_local_config
from controller.cli.manifests.kustomize.origins import Origins
from controller.cli.manifests.kustomize.program import Limits
from controller.cli.manifests.mistakes import WAY_ROUND, Mistake
from controller.cli.manifests.objects import Labels, looks_like_a_manifest, manifests_in
from controller.cli.manifests.sources import STANDARD_INPUT_NAME, Sources
from controller.cli.manifests.survey import Chart, Root, Single


@dataclass(frozen=True, slots=True, eq=False)
class Placed:
    document: Document
    # `None` is standard input.
    file: Path | None
    # The file, or the outermost kustomization, by which it was found.
    root: Path | None
    # That of the outermost kustomization that sets one.
    namespace: str = ""
    # Those that kustomizations add, the outermost last.
    labels: Labels = ()

    @property
    def file_name(self) -> str:
        return str(self.file or STANDARD_INPUT_NAME)


class Placer:
    def __init__(self, sources: Sources, limits: Limits) -> None:
        self.mistakes: list[Mistake] = []
        self.unread: list[Mistake] = []
        self.warnings: list[Mistake] = []
        self._sources = sources
        self._builder = Builder(sources, limits)

    def manifests(self, root: Root) -> Iterator[Placed]:
        match root:
            case Single(file, named):
                yield from (Placed(each, file, file) for each in self._in(file, named=named))
            case Chart():
                if file := root.mention(self._sources):
                    message = "is part of a Helm chart, so what will be applied is not known"
                    self.unread.append(Mistake(file=str(file), message=f"{message}; {WAY_ROUND}"))
            case Kustomization(is_component=True):
                message = "is left out, as it is a component that no kustomization lists"
                self.warnings.append(Mistake(file=str(root.file), message=message))
            case Kustomization():
                yield from self._kustomized(root)

    def _kustomized(self, root: Kustomization) -> Iterator[Placed]:
        if faults := [fault for each in root.tree for fault in each.faults]:
            self.unread += faults
        elif cause := root.needs_building():
            built = self._builder.build(root, cause)
            self.unread += built.unread
            origins = Origins(root, self._sources)
            for file, document in map(origins.traced, built.documents):
                yield Placed(document, file, root.file)
        else:
            for file, namespace, labels in _listed(root, "", (), set()):
                self._sources.used(file)
                kept = (it for it in self._in(file, named=True) if not is_local_config(it.value))
                yield from (Placed(each, file, root.file, namespace, labels) for each in kept)

    def _in(self, file: Path | None, *, named: bool) -> Iterator[Document]:
        parsed = self._sources.parsed(file)
        self.mistakes += parsed.mistakes
        self.unread += parsed.unread
        for document in parsed.documents:
            # A folder may hold other YAML too, such as a chart's values.
            if named or looks_like_a_manifest(document.value):
                yield from manifests_in(document)


def _listed(
    listing: Kustomization,
    outer: str,
    outer_labels: Labels,
    seen: set[tuple[Path | Kustomization, str]],
) -> Iterator[tuple[Path, str, Labels]]:
    """Each file once for each namespace that it is put in."""
    namespace, labels = outer or listing.namespace, (*listing.labels, *outer_labels)
    for each in listing.resources:
        if (each, namespace) not in seen:
            seen.add((each, namespace))
            yield from (
                [(each, namespace, labels)]
                if isinstance(each, Path)
                else _listed(each, namespace, labels, seen)
            )
