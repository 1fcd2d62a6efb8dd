"""Where a kustomization or a built-in plugin names something that Kustomize would load.

A field or a plugin that is not listed here is refused, as a later Kustomize may fetch from it.
"""

import re
from enum import Enum, auto


class Reference(Enum):
    FILE = auto()
    # `KEY=FILE`, or a file whose name is the key.
    KEYED_FILE = auto()
    # A file, or the patch itself.
    PATCH = auto()
    # A file of manifests, or a folder with a kustomization.
    RESOURCE = auto()
    COMPONENT = auto()
    # A plugin's configuration: a file, a folder with a kustomization, or the text itself.
    PLUGIN = auto()
    HELM = auto()


# A list stands for each of its items. `None` is a value that names nothing.
Shape = Reference | list["Shape"] | dict[str, "Shape"] | None

_WITH_PATH: Shape = {"path": Reference.FILE}
_GENERATOR: dict[str, Shape] = {
    "files": [Reference.KEYED_FILE],
    "envs": [Reference.FILE],
    "env": Reference.FILE,
}

KUSTOMIZATION: dict[str, Shape] = {
    "resources": [Reference.RESOURCE],
    "bases": [Reference.RESOURCE],
    "components": [Reference.COMPONENT],
    "crds": [Reference.FILE],
    "configurations": [Reference.FILE],
    "openapi": _WITH_PATH,
    "patches": [_WITH_PATH],
    "patchesJson6902": [_WITH_PATH],
    "patchesStrategicMerge": [Reference.PATCH],
    "replacements": [_WITH_PATH],
    "configMapGenerator": [_GENERATOR],
    "secretGenerator": [_GENERATOR],
    "generators": [Reference.PLUGIN],
    "transformers": [Reference.PLUGIN],
    "validators": [Reference.PLUGIN],
    **dict.fromkeys(("helmCharts", "helmChartInflationGenerator"), Reference.HELM),
    **dict.fromkeys(("apiVersion", "kind", "metadata", "namespace", "namePrefix", "nameSuffix")),
    **dict.fromkeys(("labels", "commonLabels", "commonAnnotations", "images", "imageTags")),
    **dict.fromkeys(("replicas", "vars", "sortOptions", "generatorOptions", "buildMetadata")),
    "helmGlobals": None,
}

# All that Kustomize has under `apiVersion: builtin`, but for the one that runs Helm.
PLUGINS: dict[str, Shape] = {
    **dict.fromkeys(("ConfigMapGenerator", "SecretGenerator"), _GENERATOR),
    **dict.fromkeys(("PatchTransformer", "PatchJson6902Transformer"), _WITH_PATH),
    "PatchStrategicMergeTransformer": {"paths": [Reference.PATCH]},
    "ReplacementTransformer": {"replacements": [_WITH_PATH]},
    "ValueAddTransformer": {"targetFilePath": Reference.FILE},
    **dict.fromkeys(("AnnotationsTransformer", "LabelTransformer", "NamespaceTransformer")),
    **dict.fromkeys(("PrefixTransformer", "SuffixTransformer", "PrefixSuffixTransformer")),
    **dict.fromkeys(("HashTransformer", "ImageTagTransformer", "ReplicaCountTransformer")),
    "IAMPolicyGenerator": None,
}

# A URL, or one of the forms of a Git address that have no scheme.
_REMOTE = re.compile(
    r"[a-z][a-z0-9+.-]*://|https?:|git::|[a-z][a-z0-9-]*@[^\n]*[/:]|github\.com[/:]", re.IGNORECASE
)


def is_remote(entry: str) -> bool:
    return bool(_REMOTE.match(entry))


def is_inline(entry: str) -> bool:
    """Whether it is YAML, in a field that takes a path too."""
    return "\n" in entry or entry.lstrip().startswith("{")
