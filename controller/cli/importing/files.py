"""The folder that an import writes. No file is replaced unasked, and none is ever deleted."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import click

from controller.cli.yaml_out import documents
from controller.lifecycle.kind import AnyKind
from controller.offline.importing.findings import Manifest

KUSTOMIZATION = "kustomization.yaml"


class Layout(NamedTuple):
    """The files, and the folders of files, that an import may write."""

    files: tuple[str, ...]
    folders: tuple[str, ...]

    @classmethod
    def of(cls, kinds: Sequence[AnyKind]) -> "Layout":
        written = [kind for kind in kinds if kind.discover.path]
        return cls(
            (KUSTOMIZATION, *(kind.discover.path for kind in written if not kind.parent)),
            tuple(kind.discover.path for kind in written if kind.parent),
        )


def present(out: Path, layout: Layout) -> list[str]:
    """What is there already, under a path that an import may write."""
    paths = [out / name for name in layout.files]
    try:
        paths += (path for name in layout.folders for path in (out / name).glob("*.yaml"))
    except OSError as error:
        raise click.ClickException(f"cannot read {error.filename}: {error.strerror}") from None
    return sorted(path.relative_to(out).as_posix() for path in paths if os.path.lexists(path))


def check(out: Path, layout: Layout, *, force: bool) -> None:
    """Raises unless the import can be written. Call it before reading too, to waste no quota."""
    for folder in (out, *(out / name for name in layout.folders)):
        nearest = next(
            each for each in (folder, *folder.absolute().parents) if os.path.lexists(each)
        )
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise click.ClickException(f"{nearest} is not a folder that can be written to")
    if not force and (taken := present(out, layout)):
        others = f" and {len(taken) - 1} more" if len(taken) > 1 else ""
        raise click.ClickException(
            f"{out} already has {taken[0]}{others}; choose another folder, or pass --force to "
            "overwrite"
        )


def write(
    out: Path,
    layout: Layout,
    content: Mapping[str, list[Manifest]],
    comments: Mapping[str, str],
    *,
    force: bool,
) -> None:
    texts = {path: documents(manifests) for path, manifests in content.items()}
    texts |= {path: f"# {line}\n{texts[path]}" for path, line in comments.items()}
    # Last, so that a folder which has it is whole.
    texts[KUSTOMIZATION] = documents([_kustomization(content)])
    check(out, layout, force=force)
    try:
        for name, text in texts.items():
            path = out / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if force:
                path.unlink(missing_ok=True)  # A link is replaced, and never written through.
            with path.open("xb") as file:
                file.write(text.encode())
    except OSError as error:
        raise click.ClickException(
            f"cannot write {error.filename or out}: {error.strerror}"
        ) from None


def _kustomization(paths: Collection[str]) -> Manifest:
    return {
        "apiVersion": "kustomize.config.k8s.io/v1beta1",
        "kind": "Kustomization",
        "resources": sorted(paths),
    }
