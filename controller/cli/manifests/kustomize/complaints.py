"""Makes Kustomize's error fit for a pull request. It quotes whole objects, Secrets among them."""

import re
from base64 import b64encode
from collections.abc import Iterator
from typing import Any

from controller.cli.manifests.documents import texts_in
from controller.cli.manifests.kustomize.kustomization import Kustomization
from controller.cli.manifests.sources import Sources

# Kustomize puts each cause after what it led to, and Go's runtime puts it first.
_HEAD, _TAIL = 300, 1200
_MAX_SEARCHED = 100_000
# Quoting and folding change what is between words, so a value is hidden word by word.
_WORD = re.compile(r"[^\W_]+")
_OF_A_SECRET = re.compile(r"""kind\W+Secret(Generator)?\b""")
# After the first `:` or `=`, or the whole of a line that has neither.
_VALUE = re.compile(r"^(?:[^:=\n]*[:=](?=[^=\n]|$))?(.*)", re.MULTILINE)


def complaint(said: str, root: Kustomization, sources: Sources) -> str:
    lines = (line for line in said[:_MAX_SEARCHED].splitlines() if not line.startswith("# Warning"))
    text = " ".join(" ".join(lines).split()).removeprefix("Error: ").removeprefix("error: ")
    forms = (f"{it} {b64encode(it.encode()).decode()}" for it in _secrets(root, sources))
    secret = {word for each in forms for word in _WORD.findall(each)}
    # The letter of an escape, as in \n, is no part of the word after it.
    text = _WORD.sub(lambda it: "***" if it[0] in secret else it[0], re.sub(r"\\[nrt]", " ", text))
    if len(text) > _HEAD + _TAIL:
        text = f"{text[:_HEAD]} ... {text[-_TAIL:]}"
    return text or "it gave no reason"


def _secrets(root: Kustomization, sources: Sources) -> Iterator[str]:
    """Whatever may be the value of a Secret: in a manifest, a patch or a generator."""
    for each in root.tree:
        for value in (each.checked, *_inline(each.checked, sources)):
            yield from _generated(value, each, sources)
        yield from _patched(each, sources)
        for text in (*map(sources.text, dict.fromkeys(each.files)), *texts_in(each.checked)):
            if _OF_A_SECRET.search(text):
                parsed = sources.parse(text, str(each.file))
                yield from _VALUE.findall(text) if parsed.mistakes else ()
                yield from (it for one in parsed.documents for it in _data(one.value))


def _inline(fields: dict[str, Any], sources: Sources) -> Iterator[Any]:
    """The SecretGenerator plugins, in the form that a kustomization gives its own."""
    for text in texts_in(fields):
        if "SecretGenerator" in text:
            yield {"secretGenerator": [it.value for it in sources.parse(text, "").documents]}


def _generated(fields: dict[str, Any], within: Kustomization, sources: Sources) -> Iterator[str]:
    generators = (it for name, it in fields.items() if name.casefold() == "secretgenerator")
    for generator in (each for listed in generators for each in listed or ()):
        for name, value in generator.items() if isinstance(generator, dict) else ():
            for text in texts_in(value):
                if name.casefold() == "literals":
                    yield text.partition("=")[2] or text
                elif name.casefold() in ("env", "envs") and text.startswith("./"):
                    yield from _VALUE.findall(sources.text(within.file.parent / text))


def _patched(within: Kustomization, sources: Sources) -> Iterator[str]:
    """What is in the patches whose target is a Secret."""
    lists = (within.checked.get(name) or () for name in ("patches", "patchesJson6902"))
    for patch in (each for listed in lists for each in listed if each):
        if "Secret" in texts_in(patch.get("target")):
            file = patch.get("path") and sources.text(within.file.parent / patch["path"])
            yield from _VALUE.findall(str(file or patch.get("patch")))


def _data(value: Any) -> Iterator[str]:
    if isinstance(value, dict) and value.get("kind") == "Secret":
        public = ("apiVersion", "kind", "metadata", "type")
        yield from texts_in([inner for name, inner in value.items() if name not in public])
    elif isinstance(value, dict) and isinstance(value.get("items"), list):
        for item in value["items"]:
            yield from _data(item)
