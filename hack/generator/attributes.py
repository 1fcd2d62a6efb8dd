"""`.gitattributes`, which has GitHub fold generated files in a diff.

It is itself generated, from what the other generators wrote, so it cannot leave a file out.
"""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath

import pins
from generator.crds import HEADER

NAME = ".gitattributes"
# Folders that hold nothing else, so that any other file there is a leftover.
OWNED = ("manifests/crds", "manifests/chart/crds", "manifests/chart/files", "manifests/base")


def generate(root: Path, generated: Mapping[str, str]) -> dict[str, str]:
    # Only the tables in a page are generated, and its prose needs review.
    whole = [name for name in generated if not name.startswith("docs/")]
    patterns = {_pattern(name) for name in (*whole, NAME, pins.RUNTIME, pins.DEVELOPMENT)}
    return {NAME: HEADER + "".join(f"{each} linguist-generated\n" for each in sorted(patterns))}


def _pattern(name: str) -> str:
    folder = str(PurePosixPath(name).parent)
    return f"/{folder}/*" if folder in OWNED else f"/{name}"
