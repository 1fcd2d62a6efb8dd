"""Leads from an object in Kustomize's output back to the file and the lines that it came from."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from controller.api.suggestions import MAX_COMPARED
from controller.cli.manifests import documents
from controller.cli.manifests.documents import Document, Fields
from controller.cli.manifests.kustomize.kustomization import Kustomization
from controller.cli.manifests.objects import identity, manifests_in
from controller.cli.manifests.sources import Sources, real

_ORIGIN = ("metadata", "annotations", "config.kubernetes.io/origin")


@dataclass(frozen=True, slots=True)
class Built(Document):
    """An object as Kustomize gives it, with the lines of the manifest that it was made from."""

    source: Document
    kustomization: Path

    def line_of(self, path: documents.Path) -> int:
        return self.source.line_of(path)

    def remark_on(self, path: documents.Path) -> str:
        same = self.at(path) == self.source.at(path)
        return "" if same else f" (as {self.kustomization} builds it)"


class Origins:
    def __init__(self, root: Kustomization, sources: Sources) -> None:
        self._root = root
        self._sources = sources
        self._files = {real(each.file): each.file for each in root.tree}
        # By file, kind and name.
        self._manifests: dict[Path, dict[str, dict[str, Document]]] = {}
        self._by_name: dict[tuple[str, str], tuple[Path, Document]] = {}
        for file in root.manifest_files:
            self._files[real(file)] = file
            by_kind = self._manifests[file] = defaultdict(dict)
            for document in sources.parsed(file).documents:
                for each in manifests_in(document):
                    kind, name = identity(each)
                    by_kind[kind].setdefault(name, each)
                    self._by_name.setdefault((kind, name), (file, each))

    def traced(self, built: Document) -> tuple[Path, Built]:
        file, source = self._source(built)
        return file, Built(built.value, source.line, source, self._root.file)

    def _source(self, built: Document) -> tuple[Path, Document]:
        file, (kind, name) = self._file(built.at(_ORIGIN)), identity(built)
        namesake = self._by_name.get((kind, name))
        # A patch that replaces all annotations takes the origin with it.
        if namesake and file in (None, namesake[0]):
            return namesake
        file = file or self._root.file
        of_kind = self._manifests.get(file, {}).get(kind, {})
        # It may have been given a prefix, a suffix or another name altogether.
        names = of_kind if len(of_kind) == 1 else _parts(name[:MAX_COMPARED])
        return file, next((of_kind[it] for it in names if it in of_kind), Document(None, 0))

    def _file(self, origin: Any) -> Path | None:
        parsed = self._sources.parse(str(origin or ""), str(self._root.file))
        for each in (it.value for it in parsed.documents if isinstance(it.value, Fields)):
            path = str(each.get("path") or each.get("configuredIn"))
            if path.isprintable():
                return self._files.get(real(self._root.file.parent / path))
        return None


def _parts(name: str) -> Iterator[str]:
    """Every stretch of the name, the longest first."""
    for length in range(len(name), 0, -1):
        yield from (name[start : start + length] for start in range(len(name) - length + 1))
