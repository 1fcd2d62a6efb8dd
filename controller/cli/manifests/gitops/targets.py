"""Finds the folder that a delivery names, and what it holds."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from controller.cli.manifests.documents import Document
from controller.cli.manifests.gitops.deliveries import GROUPS
from controller.cli.manifests.kustomize.kustomization import Kustomization
from controller.cli.manifests.objects import identity, manifests_in
from controller.cli.manifests.recognition import is_ours, mentions_ours
from controller.cli.manifests.sources import Sources, real
from controller.cli.manifests.survey import Chart, Root, Survey


@dataclass(frozen=True, slots=True)
class Part:
    """A file, a kustomization or a chart in a target. All paths are real ones."""

    root: Path
    files: frozenset[Path]
    # Those of the files that hold our kinds.
    ours: frozenset[Path]
    is_chart: bool = False
    # Whether it is a kustomization that does more than list its files.
    transforms: bool = False


@dataclass(frozen=True)
class Target:
    folder: Path
    parts: tuple[Part, ...]

    @cached_property
    def files(self) -> frozenset[Path]:
        return frozenset().union(*(part.files for part in self.parts))

    @cached_property
    def ours(self) -> frozenset[Path]:
        return frozenset().union(*(part.ours for part in self.parts))


class Targets:
    def __init__(self, sources: Sources, read: frozenset[Path]) -> None:
        self._sources = sources
        self._read = read
        self._by_folder: dict[Path, Target] = {}

    def find(self, folder: str, beside: Path) -> Target | None:
        """`folder` is from the root of a repository, and that may be any folder above `beside`.

        `None` if it is not there, or is the root itself, which every repository has.
        """
        steps = PurePosixPath(os.path.normpath(f"/{folder}")).parts[1:]
        if not steps or not folder.isprintable():
            return None
        paths = (each.joinpath(*steps) for each in _possible_roots(beside))
        found = [self._target(real(each)) for each in paths if os.path.isdir(each)]  # noqa: PTH112
        return max(
            found,
            key=lambda it: (bool(it.ours & self._read), bool(it.ours), bool(it.files & self._read)),
            default=None,
        )

    def names_in(self, part: Part) -> set[tuple[str, str]]:
        """The kind and the name of each of our objects."""
        manifests = (each for file in part.ours for each in self._manifests(file))
        return {identity(each) for each in manifests if is_ours(each.value)}

    def with_deliveries(self, file: Path) -> Iterator[Document]:
        """The manifests of a file that the plan has not read, if it may hold a delivery."""
        return self._manifests(file) if GROUPS.search(self._sources.text(file)) else iter(())

    def _target(self, folder: Path) -> Target:
        if folder not in self._by_folder:
            roots = Survey(self._sources, [str(folder)]).roots
            self._by_folder[folder] = Target(folder, tuple(map(self._part, roots)))
        return self._by_folder[folder]

    def _part(self, root: Root) -> Part:
        if isinstance(root, Chart):
            mention = root.mention(self._sources)
            ours = frozenset([real(mention)] if mention else ())
            return Part(real(root.folder), frozenset(), ours, is_chart=True)
        assert root.file
        files, transforms = [root.file], False
        if isinstance(root, Kustomization):
            files, transforms = root.manifest_files, bool(root.needs_building())
        ours = frozenset(map(real, filter(self._holds_ours, files)))
        return Part(real(root.file), frozenset(map(real, files)), ours, transforms=transforms)

    def _holds_ours(self, file: Path) -> bool:
        if not mentions_ours(self._sources.text(file)):
            return False
        broken = self._sources.parsed(file).mistakes
        return bool(broken) or any(is_ours(each.value) for each in self._manifests(file))

    def _manifests(self, file: Path) -> Iterator[Document]:
        for document in self._sources.parsed(file).documents:
            yield from manifests_in(document)


def _possible_roots(file: Path) -> Iterator[Path]:
    """The folders around a file, up to its checkout's. The file system's own root is none."""
    for folder in real(file).parents[:-1]:
        yield folder
        if (folder / ".git").exists():
            return
