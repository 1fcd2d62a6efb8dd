"""The folders of recorded releases, and what it means to keep what one of them recorded."""

from pathlib import Path

import yaml

from sandbox.manager import load_manifests
from sandbox.process import LOOPBACK

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/crds.yaml"))
# Stands for the simulator's address, which differs from run to run.
API_URL = f"http://{LOOPBACK}:0"
# Stands for text that is meant for people, and so may change.
WORDS = "<words>"
LONGEST_ONE_LINER = 160


def read(release, name):
    [content] = load_manifests((release / f"{name}.yaml").read_bytes())
    return content


def write(release, name, content):
    text = yaml.dump(content, Dumper=_Compact, sort_keys=False, allow_unicode=True, width=1000)
    header = "# Recorded by tests/release/record.py. Do not edit.\n"
    (release / f"{name}.yaml").write_text(header + text, encoding="utf-8")


def breaks(released, current, path=""):
    """Every way in which `current` fails to keep `released`, one line for each.

    A mapping may gain keys, and a set members. A list and any other value must stay as they are.
    """
    if isinstance(released, dict) and isinstance(current, dict):
        found = []
        for key, value in released.items():
            where = f"{path}/{key}"
            found += breaks(value, current[key], where) if key in current else [f"{where} is gone"]
        return found
    if isinstance(current, set):  # A fixture holds it as a list.
        return [f"{path} has lost {each}" for each in released if each not in current]
    if isinstance(released, list) and isinstance(current, list) and len(released) == len(current):
        pairs = enumerate(zip(released, current, strict=True))
        return [line for index, pair in pairs for line in breaks(*pair, f"{path}/{index}")]
    same = type(released) is type(current) and released == current
    return [] if same else [f"{path} was {released!r} and is {current!r}"]


def without_wording(value, keys):
    """A copy in which the text under those keys, at any depth, says only whether there is any."""
    if isinstance(value, list):
        return [without_wording(each, keys) for each in value]
    if not isinstance(value, dict):
        return value
    return {
        key: _blanked(each) if key in keys else without_wording(each, keys)
        for key, each in value.items()
    }


def _blanked(text):
    return text and ([WORDS] if isinstance(text, list) else WORDS)


class _Compact(yaml.SafeDumper):
    """Puts whatever is short on one line, and uses no anchors."""

    def ignore_aliases(self, data):
        return True

    def represent_data(self, data):
        node = super().represent_data(sorted(data) if isinstance(data, set) else data)
        if isinstance(node, yaml.CollectionNode):
            node.flow_style = len(repr(data)) <= LONGEST_ONE_LINER
        elif "\n" in node.value:
            node.style = '"'
        return node
