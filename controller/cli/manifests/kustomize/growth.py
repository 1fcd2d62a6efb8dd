"""Refuses a kustomization that would multiply in Kustomize, before that is given minutes for it.

Kustomize expands the aliases in patches too, and builds a base anew each time that it is listed.
"""

from functools import cache
from pathlib import Path
from typing import Any

from controller.cli.manifests.documents import CHARACTERS_PER_VALUE, texts_in
from controller.cli.manifests.kustomize.kustomization import Kustomization
from controller.cli.manifests.sources import Sources

# What loading a kustomization or a file costs even if it is empty, in values.
_LOADING = 20
# A plugin's configuration is text in a kustomization, and its patch is text in that.
_INLINE_LEVELS = 2


def check(root: Kustomization, sources: Sources) -> None:
    """Raises `OverLimit`, or `Unusable` for a file that cannot be read."""
    tree = root.tree
    manifests, settings = set(root.manifest_files), {it for each in tree for it in each.settings}

    @cache
    def of_file(file: Path) -> int:
        parsed = file in manifests or (file in settings and _may_alias(sources.text(file)))
        plain = len(sources.content(file)) // CHARACTERS_PER_VALUE
        return _LOADING + (sources.parsed(file).size if parsed else plain)

    @cache
    def of_own(each: Kustomization) -> int:
        return _LOADING + _inline(each.checked, str(each.file), sources, _INLINE_LEVELS)

    @cache
    def of_build(each: Kustomization) -> int:
        return of_own(each) + sum(map(of_file, each.files)) + sum(map(of_build, each.nested))

    files = {file for each in tree for file in each.files}
    repeated = of_build(root) - sum(map(of_own, tree)) - sum(map(of_file, files))
    sources.reading = str(root.file)
    sources.repeats.spend(repeated)


def _inline(value: Any, file: str, sources: Sources, levels: int) -> int:
    """The size of the texts in a value. Those that may be YAML with aliases are parsed."""
    size = 0
    for text in texts_in(value):
        size += 1 + len(text) // CHARACTERS_PER_VALUE
        for document in sources.parse(text, file).documents if levels and _may_alias(text) else ():
            size += _inline(document.value, file, sources, levels - 1)
    return size


def _may_alias(text: str) -> bool:
    return "&" in text and "*" in text
