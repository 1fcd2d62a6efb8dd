"""One kustomization, with all that it refers to."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from controller.cli.manifests.documents import Fields
from controller.cli.manifests.mistakes import Mistake, Place

NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
# Kustomize leaves an object that has this annotation out of its output.
LOCAL_CONFIG = "config.kubernetes.io/local-config"

# Followed without Kustomize. Annotations do not change what is asked of GitHub.
_PLAIN = frozenset(
    {"resources", "bases", "namespace", "apiVersion", "kind", "metadata"}
    | {"labels", "commonLabels", "commonAnnotations"}
)


@dataclass(eq=False)
class Kustomization:
    file: Path
    fields: Fields = field(default_factory=Fields)
    # The fields as Kustomize is to get them.
    checked: dict[str, Any] = field(default_factory=dict)
    resources: list["Path | Kustomization"] = field(default_factory=list)
    # What it refers to in any field, resources among them.
    files: list[Path] = field(default_factory=list)
    # Those of the files that hold patches or settings, which Kustomize parses.
    settings: list[Path] = field(default_factory=list)
    nested: list["Kustomization"] = field(default_factory=list)
    # The number of levels of kustomizations under it.
    height: int = 0
    # Why it can be neither followed nor built.
    faults: list[Mistake] = field(default_factory=list)

    @property
    def namespace(self) -> str:
        return str(self.fields.get("namespace") or "")

    @property
    def labels(self) -> tuple[tuple[str, str], ...]:
        """What it gives each object, in the order of Kustomize. Policies select by them."""
        listed = self.fields.get("labels")
        pairs = [it.get("pairs") for it in listed or () if isinstance(it, dict)]
        given = (
            each for each in (*pairs, self.fields.get("commonLabels")) if isinstance(each, dict)
        )
        return tuple((key, str(value)) for each in given for key, value in each.items())

    @property
    def is_component(self) -> bool:
        return self.fields.get("kind") == "Component"

    @property
    def tree(self) -> list["Kustomization"]:
        """Itself and those that it refers to at any depth, each once."""
        found, seen = [self], {self}
        for each in found:
            found += (inner for inner in dict.fromkeys(each.nested) if inner not in seen)
            seen.update(each.nested)
        return found

    @property
    def manifest_files(self) -> list[Path]:
        """The files that are listed as resources, at any depth, each once."""
        listed = (it for each in self.tree for it in each.resources if isinstance(it, Path))
        return [*dict.fromkeys(listed)]

    def needs_building(self) -> Place | None:
        """The first field, at any depth, whose effect only Kustomize knows."""
        for each in self.tree:
            for name in each.transformations():
                return Place(str(each.file)).inside(each.fields, name)
        return None

    def transformations(self) -> Iterator[str]:
        for name, value in self.fields.items():
            if value and (name not in _PLAIN or _reaches_further(name, value)):
                yield name


def within(folder: Path) -> Path | None:
    return next((folder / name for name in NAMES if (folder / name).is_file()), None)


def is_local_config(manifest: Any) -> bool:
    mark = isinstance(manifest, Fields) and manifest.at("metadata", "annotations", LOCAL_CONFIG)
    return mark not in (None, False, "false")


def _reaches_further(name: str, value: Any) -> bool:
    """Whether a field that is plain as a rule is not so here."""
    match name:
        case "kind":
            return bool(value != "Kustomization")
        case "commonAnnotations":
            return not isinstance(value, dict) or LOCAL_CONFIG in value
        case "labels":
            # With `fields`, a label is written to any path, and so also into a spec.
            return not isinstance(value, list) or any(
                not isinstance(each, dict) or "fields" in map(str.casefold, each) for each in value
            )
    return False
