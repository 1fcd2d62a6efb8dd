"""Reads a kustomization, and follows and checks every reference in it.

The limits on where a file may be are Kustomize's defaults. Each reference is written anew as a
path that begins with `./` and passes through no link, and each plugin's configuration is put in
line, so that Kustomize cannot read the text in another way than it was checked.
"""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from controller.api.suggestions import suggestion
from controller.cli.manifests.documents import MAX_DEPTH, Fields, Items
from controller.cli.manifests.kustomize import references
from controller.cli.manifests.kustomize.kustomization import NAMES, Kustomization, within
from controller.cli.manifests.kustomize.references import Reference, Shape, is_inline, is_remote
from controller.cli.manifests.mistakes import WAY_ROUND, OverLimit, Place
from controller.cli.manifests.sources import Parsed, Sources, real

_BEYOND_ASCII = re.compile(r"[^ -~]")
# Each level takes several frames of Python's stack.
_MAX_NESTING = MAX_DEPTH // 2


class _Refused(Exception):
    """Why one reference is not followed."""


def as_yaml(value: Any) -> str:
    """JSON, with YAML's escapes: it does not take a character that is written as two halves."""
    text = json.dumps(value, ensure_ascii=False)
    return _BEYOND_ASCII.sub(lambda found: f"\\U{ord(found[0]):08x}", text)


class Loader:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._by_folder: dict[Path, Kustomization] = {}
        self._open: list[Path] = []

    @property
    def loaded(self) -> list[Kustomization]:
        return [*self._by_folder.values()]

    def load(self, file: Path) -> Kustomization:
        folder = real(file.parent)
        if folder in self._open:
            raise _Refused(f"{file.parent} leads back to this kustomization")
        if folder not in self._by_folder:
            _check_nesting(len(self._open))
            self._open.append(folder)
            loaded = self._by_folder[folder] = _Reading(self, file).kustomization()
            self._open.pop()
            loaded.height = max((each.height + 1 for each in loaded.nested), default=0)
            _check_nesting(loaded.height)
        return self._by_folder[folder]


class _Reading:
    def __init__(self, loader: Loader, file: Path) -> None:
        self._loader = loader
        self._sources = loader.sources
        self._own = Kustomization(file)
        self._folder = real(file.parent)

    def kustomization(self) -> Kustomization:
        own, place = self._own, Place(str(self._own.file))
        if sum((self._folder / name).is_file() for name in NAMES) > 1:
            self._refuse(place, "is one of several kustomizations in its folder; keep one")
        elif not real(own.file).is_relative_to(self._folder):
            self._refuse(place, "is a link that leads outside the folder")
        else:
            own.fields = next(self._mappings(self._sources.parsed(own.file)), Fields())
        known = {name.casefold() for name in references.KUSTOMIZATION}
        for name in own.fields:
            if name.casefold() not in known:
                hint = suggestion(name, references.KUSTOMIZATION)
                self._refuse(place.inside(own.fields, name), f"unknown field{hint}")
        own.checked = self._checked(own.fields, references.KUSTOMIZATION, place) or {}
        return own

    def _mappings(self, parsed: Parsed) -> Iterator[Fields]:
        self._own.faults += (*parsed.unread, *parsed.mistakes)
        for document in parsed.documents:
            if isinstance(document.value, Fields):
                yield document.value
            else:
                self._refuse(Place(parsed.file, document.line), "must be a mapping")

    def _checked(self, value: Any, shape: Shape, place: Place) -> Any:
        if shape is None or not value:
            return value
        try:
            if isinstance(shape, Reference):
                return self._followed(value, shape, place)
            if isinstance(shape, list):
                return self._list(value, shape[0], place)
            return self._mapping(value, shape, place)
        except _Refused as refusal:
            self._refuse(place, str(refusal))
            return None

    def _list(self, value: Any, shape: Shape, place: Place) -> list[Any]:
        if not isinstance(value, Items):
            raise _Refused("must be a list")
        return [self._checked(it, shape, place.inside(value, n)) for n, it in enumerate(value)]

    def _mapping(self, value: Any, shape: dict[str, Shape], place: Place) -> dict[str, Any]:
        if not isinstance(value, Fields):
            raise _Refused("must be a mapping")
        # Kustomize might take a quoted `<<` for a merge, or a letter for one that it is like.
        if odd := next((it for it in value if not (it.isascii() and it.isalnum())), None):
            raise _Refused(f"{odd} is not the name of a field")
        # Kustomize takes the name of a field in any letter case.
        shapes = {name.casefold(): inner for name, inner in shape.items()}
        return {
            name: self._checked(inner, shapes.get(name.casefold()), place.inside(value, name))
            for name, inner in value.items()
        }

    def _followed(self, entry: Any, reference: Reference, place: Place) -> str:
        if reference is Reference.HELM:
            raise _Refused(f"Helm is not run, so what will be applied is not known; {WAY_ROUND}")
        if not isinstance(entry, str):
            raise _Refused("must be a path")
        if reference is Reference.KEYED_FILE:
            key, _, name = entry.partition("=") if "=" in entry else (Path(entry).name, "", entry)
            _check_local(entry)
            return f"{key}={self._relative(self._file(name))}"
        _check_local(entry)
        if reference is Reference.PLUGIN:
            return "\n---\n".join(map(as_yaml, self._plugins(entry, place)))
        if reference is Reference.PATCH and is_inline(entry):
            return entry
        if reference in (Reference.FILE, Reference.PATCH):
            self._own.settings.append(file := self._file(entry))
            return self._relative(file)
        found = self._file_or_folder(entry)
        if reference is Reference.RESOURCE:
            self._own.resources.append(found)
        return self._relative(found if isinstance(found, Path) else found.file.parent)

    def _plugins(self, entry: str, place: Place) -> Iterator[Any]:
        """The checked configurations that one entry of `transformers` or the like stands for."""
        if is_inline(entry):
            parsed = [self._sources.parse(entry, f"{place.file}:{place.line}: {place.field}")]
        else:
            parsed = [*map(self._sources.used, _listed(self._file_or_folder(entry)))]
        for each in parsed:
            for config in self._mappings(each):
                kind, within_file = str(config.get("kind")), Place(each.file)
                if config.get("apiVersion") == "builtin" and kind in references.PLUGINS:
                    yield self._checked(config, references.PLUGINS[kind], within_file)
                else:
                    message = f"the plugin {kind} is not run, so what will be applied is not known"
                    self._refuse(place, f"{message}; {WAY_ROUND}")

    def _file_or_folder(self, entry: str) -> Path | Kustomization:
        path = self._located(entry)
        if not os.path.isdir(path):  # noqa: PTH112  (it takes a name of any length)
            return self._file(entry)
        file = within(path)
        if file is None and real(path).is_relative_to(self._folder):
            raise _Refused(
                f"{entry} has no kustomization; Kustomize needs one, or the files' names"
            )
        if file is None or Path(entry).is_absolute():
            raise _Refused(_outside(entry))
        nested = self._loader.load(file)
        self._own.nested.append(nested)
        return nested

    def _file(self, entry: str) -> Path:
        path = self._located(entry)
        if not os.path.isfile(path):  # noqa: PTH113
            raise _Refused(f"{entry} is not a file")
        if not real(path).is_relative_to(self._folder):
            raise _Refused(_outside(entry))
        self._own.files.append(path)
        return path

    def _located(self, entry: str) -> Path:
        """The path as the user would write it, unless a link makes `..` lead somewhere else."""
        _check_local(entry)
        if not entry.isprintable():
            raise _Refused("must be a path")
        meant = Path(os.path.normpath(self._folder / entry))
        shown = Path(os.path.normpath(self._own.file.parent / entry))
        return shown if real(shown) == real(meant) else meant

    def _relative(self, path: Path) -> str:
        return f"./{Path(os.path.relpath(real(path), self._folder)).as_posix()}"

    def _refuse(self, place: Place, message: str) -> None:
        self._own.faults.append(place.mistake(message))


def _check_nesting(levels: int) -> None:
    if levels >= _MAX_NESTING:
        raise OverLimit(f"kustomizations are nested over the limit of {_MAX_NESTING} levels")


def _check_local(entry: str) -> None:
    if is_remote(entry):
        raise _Refused(f"{entry} is not fetched, so what will be applied is not known; {WAY_ROUND}")


def _outside(entry: str) -> str:
    return f"{entry} is outside the folder, and is not a relative path to a kustomization's folder"


def _listed(found: Path | Kustomization) -> list[Path]:
    """The files of plugins. A kustomization that edited them could put any address in."""
    if isinstance(found, Path):
        return [found]
    if found.needs_building() or any(each.namespace for each in found.tree):
        raise _Refused(f"{found.file} edits plugins, which then cannot be checked; {WAY_ROUND}")
    if len(found.tree) <= sum(len(each.nested) for each in found.tree):
        raise _Refused(f"{found.file} lists a folder of plugins twice")
    return [file for each in found.resources for file in _listed(each)]
