"""Sorts paths into what is applied as one: single files, kustomizations and Helm charts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from controller.cli.manifests.files import STANDARD_INPUT, Files, entries
from controller.cli.manifests.kustomize.kustomization import NAMES, Kustomization, within
from controller.cli.manifests.kustomize.loader import Loader
from controller.cli.manifests.mistakes import Mistake
from controller.cli.manifests.recognition import mentions_ours
from controller.cli.manifests.sources import Sources, real

CHART = "Chart.yaml"


@dataclass(frozen=True, slots=True)
class Single:
    # `None` is standard input.
    file: Path | None
    # Whether it was asked for by name, and so may hold nothing but manifests.
    named: bool


@dataclass(frozen=True, slots=True)
class Chart:
    folder: Path

    def mention(self, sources: Sources) -> Path | None:
        """A template or a file of values that speaks of our kinds."""
        files = (*Files().under(self.folder), *sorted(self.folder.glob("templates/**/*.tpl")))
        return next((it for it in files if it.is_file() and mentions_ours(sources.text(it))), None)


Root = Single | Kustomization | Chart


class Survey:
    def __init__(self, sources: Sources, paths: Iterable[str]) -> None:
        self.unread: list[Mistake] = []
        self._sources = sources
        self._loader = Loader(sources)
        self._files = Files()
        self._found: list[Root] = []
        for given in dict.fromkeys(paths):
            self._given(given)
        self.kustomizations = self._loader.loaded
        self.roots = [*self._outermost()]

    def left_out(self) -> Iterator[tuple[Path, Kustomization]]:
        """The files in a kustomization's folder that nothing refers to."""
        used = {real(file) for each in self.kustomizations for file in (each.file, *each.files)}
        used |= {real(it.file) for it in self.roots if isinstance(it, Single) and it.file}
        everything = Files()
        for each in sorted(self.kustomizations, key=lambda it: -len(real(it.file).parts)):
            try:
                files = [*everything.under(each.file.parent)]
            except OSError:
                continue
            yield from ((file, each) for file in files if real(file) not in used)

    def _given(self, given: str) -> None:
        self._sources.reading, path = given, Path(given)
        try:
            if given == STANDARD_INPUT:
                self._found.append(Single(None, named=True))
            elif path.name in NAMES and path.is_file():
                self._walk(path.parent)
            else:
                self._walk(_chart_around(path) or path, named=True)
        except OSError as error:
            message = f"cannot be read: {error.strerror}"
            self.unread.append(Mistake(file=str(error.filename), message=message))

    def _walk(self, path: Path, *, named: bool = False) -> None:
        if not self._files.is_new(path):
            return
        if not path.is_dir():
            self._found.append(Single(path, named))
        elif file := within(path):
            self._found.append(self._loader.load(file))
        elif (path / CHART).is_file():
            self._found.append(Chart(path))
        else:
            for entry in entries(path):
                self._walk(entry)

    def _outermost(self) -> Iterator[Root]:
        """A base is applied as its overlays change it, and not by itself as well."""
        nested = {inner for each in self.kustomizations for inner in each.nested}
        used = {real(file) for each in self.kustomizations for file in each.files}
        for each in self._found:
            match each:
                case Kustomization() if each in nested:
                    pass
                case Single(file=Path() as file) if real(file) in used:
                    pass
                case _:
                    yield each


def _chart_around(path: Path) -> Path | None:
    """The chart among whose templates `path` is."""
    folders = (it.parent for it in (real(path), *real(path).parents) if it.name == "templates")
    return next((each for each in folders if (each / CHART).is_file() and path.exists()), None)
