"""SSH keys for tests. The same words give the same key."""

import base64
import hashlib

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)


def _pair(words):
    return Ed25519PrivateKey.from_private_bytes(hashlib.sha256(repr(words).encode()).digest())


def public_key(*words):
    """One key serves one repository in the whole simulator, so name the organisation here."""
    return _pair(words).public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode()


def private_key(*words):
    return _pair(words).private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption()).decode()


def fingerprint(key):
    digest = hashlib.sha256(base64.b64decode(key.split()[1])).digest()
    return f"SHA256:{base64.b64encode(digest).decode().rstrip('=')}"
