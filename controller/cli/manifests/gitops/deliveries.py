"""Reads Flux's Kustomization and HelmRelease, and Argo CD's Application, into one form."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from controller.api.references import REPOSITORY
from controller.cli.manifests.documents import Document, Fields, Items, Path, texts_in
from controller.cli.manifests.objects import Namespaces
from controller.cli.manifests.recognition import mentions_ours

# In the text of any file that holds one.
GROUPS = re.compile(r"toolkit\.fluxcd\.io/|argoproj\.io/")

_EDITS = ("components", "namePrefix", "nameSuffix")
_PATCHES = ("patches", "patchesStrategicMerge", "patchesJson6902")
_PATCHED_KIND = re.compile(r"""^kind: *["']?(\w+)""", re.MULTILINE)

_OWN_CHART = "github-platform-operator"
_TELLING_NAME = re.compile(r"github|\b(repos?|repositories|teams?|org)\b", re.IGNORECASE)
_TELLING_VALUES = frozenset({"repos", "repositories", "teams", "rulesets", "collaborators"})


class Edit(NamedTuple):
    """A field by which the tool changes what it has read from Git."""

    field: Path
    # Whether it may change this manifest.
    touches: Callable[[Document], bool] = lambda _: True
    # If all that it does is to set labels: their keys. They matter only where a policy reads them.
    labels: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True, kw_only=True)
class Delivery:
    tool: str
    # The field that says what is applied.
    field: Path
    # From the root of a repository, which need not be this one. `None` for a packaged chart.
    folder: str | None
    is_chart: bool = False
    # Of a chart: whether it is handed our kinds, and whether its names suggest that it makes some.
    names_ours: bool = False
    suspect: bool = False
    edits: tuple[Edit, ...] = ()
    namespaces: Namespaces
    # A glob of the files in the folder that hold further settings for the tool.
    overrides: str = ""


def deliveries_in(document: Document) -> Iterator[Delivery]:
    group = str(document.at(("apiVersion",))).partition("/")[0]
    match group, document.at(("kind",)):
        case "kustomize.toolkit.fluxcd.io", "Kustomization":
            yield _flux_kustomization(document)
        case "helm.toolkit.fluxcd.io", "HelmRelease":
            yield _helm_release(document)
        case "argoproj.io", "Application":
            yield from _application(document, ("spec",))
        case "argoproj.io", "ApplicationSet":
            yield from _application(document, ("spec", "template", "spec"))


def _flux_kustomization(document: Document) -> Delivery:
    edits = [*_kustomize_edits(document, ("spec",))]
    edits += _labelling(document, ("spec", "commonMetadata", "labels"))
    if document.at(("spec", "postBuild")):
        edits.append(Edit(("spec", "postBuild"), _has_variables))
    return Delivery(
        tool="Flux",
        field=("spec", "path"),
        folder=_text(document, "spec", "path"),
        edits=tuple(edits),
        namespaces=Namespaces(forced=_text(document, "spec", "targetNamespace")),
    )


def _helm_release(document: Document) -> Delivery:
    field: Path = ("spec", "chart", "spec", "chart")
    in_git = document.at(("spec", "chart", "spec", "sourceRef", "kind")) != "HelmRepository"
    if not document.at(field):
        field, in_git = ("spec", "chartRef", "name"), False
    chart = _text(document, *field)
    return Delivery(
        tool="Flux",
        field=field,
        folder=chart if in_git else None,
        is_chart=True,
        namespaces=Namespaces(),
        names_ours=_names_ours(document),
        suspect=_is_suspect(document, chart, document.at(("spec", "values"))),
    )


def _application(document: Document, spec: Path) -> Iterator[Delivery]:
    several = document.at((*spec, "sources"))
    count = len(several) if isinstance(several, Items) else 0
    for source in [(*spec, "sources", n) for n in range(count)] or [(*spec, "source")]:
        chart, folder = _text(document, *source, "chart"), _text(document, *source, "path")
        if not (chart or folder):
            continue  # It only lends files of values to another source.
        filters = [("directory", name) for name in ("include", "exclude", "jsonnet")]
        fields = ((*source, *each) for each in (("plugin",), *filters))
        edits = [Edit(each) for each in fields if document.at(each)]
        values = document.at((*source, "helm", "valuesObject"))
        is_chart = bool(chart) or document.at((*source, "helm")) is not None
        yield Delivery(
            tool="Argo CD",
            field=(*source, "chart" if chart else "path"),
            folder=None if chart else folder,
            is_chart=is_chart,
            overrides=".argocd-source*.yaml",
            names_ours=_names_ours(document),
            suspect=is_chart and _is_suspect(document, chart or folder, values),
            edits=(*edits, *_kustomize_edits(document, (*source, "kustomize"))),
            namespaces=Namespaces(
                default=_text(document, *spec, "destination", "namespace"),
                forced=_text(document, *source, "kustomize", "namespace"),
            ),
        )


def _kustomize_edits(document: Document, within: Path) -> Iterator[Edit]:
    yield from (Edit((*within, name)) for name in _EDITS if document.at((*within, name)))
    yield from _labelling(document, (*within, "commonLabels"))
    for name in _PATCHES:
        patches = document.at((*within, name))
        for index, patch in enumerate(patches if isinstance(patches, Items) else ()):
            yield Edit((*within, name, index), _touched_by(patch))


def _labelling(document: Document, field: Path) -> Iterator[Edit]:
    if isinstance(labels := document.at(field), Fields) and labels:
        yield Edit(field, lambda manifest: manifest.at(("kind",)) == REPOSITORY, frozenset(labels))


def _touched_by(patch: Any) -> Callable[[Document], bool]:
    """Goes by the kind alone. A target's kind is a pattern, and only a plain word rules any out."""
    kinds: list[Any] = []
    if isinstance(patch, Fields) and patch.get("target"):
        kinds = [patch.at("target", "kind")]
    elif isinstance(patch, Fields):
        kinds = _PATCHED_KIND.findall(str(patch.get("patch"))) or [patch.get("kind")]
    plain = kinds and all(isinstance(each, str) and each.isalnum() for each in kinds)
    return lambda manifest: not plain or manifest.at(("kind",)) in kinds


def _has_variables(manifest: Document) -> bool:
    return any("${" in text for text in texts_in(manifest.value))


def _names_ours(document: Document) -> bool:
    return any(map(mentions_ours, texts_in(document.at(("spec",)))))


def _is_suspect(document: Document, chart: str, values: Any) -> bool:
    if _OWN_CHART in chart:
        return False
    names = f"{chart} {_text(document, 'metadata', 'name')}"
    return bool(_TELLING_NAME.search(names)) or (
        isinstance(values, Fields) and not _TELLING_VALUES.isdisjoint(values)
    )


def _text(document: Document, *path: str | int) -> str:
    return str(document.at(path) or "")
