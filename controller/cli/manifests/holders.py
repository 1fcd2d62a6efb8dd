"""The data of Secrets and ConfigMaps. A fault names no key, since a slip can make a value one."""

import base64
from collections.abc import Callable
from typing import Any

from controller.api.admission import Fault
from controller.api.references import CONFIG_MAP, SECRET
from controller.cli.manifests.documents import Fields

_ENCRYPTED = b"ENC[AES256_GCM,"


def _from_base64(text: str) -> bytes:
    return base64.b64decode(text.replace("\n", "").replace("\r", ""), validate=True)


# A later section overrides an earlier one.
SECTIONS: dict[str, dict[str, Callable[[str], bytes]]] = {
    SECRET: {"data": _from_base64, "stringData": str.encode},
    CONFIG_MAP: {"binaryData": _from_base64, "data": str.encode},
}


def data_of(kind: str, manifest: Fields, faults: list[Fault]) -> dict[str, bytes]:
    """The values by key. There are none if SOPS has encrypted the manifest or a value."""
    data: dict[str, bytes] = {}
    for name, decode in () if "sops" in manifest else SECTIONS[kind].items():
        section: Any = manifest.get(name)
        if not isinstance(section, Fields):
            faults += [] if section is None else [Fault((name,), "must be a mapping")]
            continue
        faults += (Fault((name, key), "a key is given twice") for key in section.repeats)
        for key, value in section.items():
            if not isinstance(value, str | None):
                faults.append(Fault((name, key), "a value must be text; put it in quotes"))
                continue
            try:
                data[key] = decode(value or "")
            except ValueError:
                faults.append(Fault((name, key), "a value is not base64"))
    # A generator makes such values of an encrypted file, which Flux would have decrypted first.
    return {} if any(_ENCRYPTED in value for value in data.values()) else data
