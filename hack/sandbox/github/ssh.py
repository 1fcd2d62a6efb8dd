"""SSH public keys, as GitHub takes them."""

import base64

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519, rsa

ALGORITHMS = (
    "ssh-ed25519",
    "ssh-rsa",
    "ecdsa-sha2-nistp256",
    "ecdsa-sha2-nistp384",
    "ecdsa-sha2-nistp521",
    "sk-ssh-ed25519@openssh.com",
    "sk-ecdsa-sha2-nistp256@openssh.com",
)
FEWEST_RSA_BITS = 2048


def new_public_key() -> str:
    """A key that nobody uses yet. One key serves one repository in the whole simulator."""
    key = ed25519.Ed25519PrivateKey.generate().public_key()
    line = key.public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
    return line.decode()


def parse(text: str) -> tuple[str, str]:
    """Split one line of a `.pub` file into the key and its comment, or raise ValueError."""
    [line] = text.strip().splitlines()
    algorithm, encoded, *comment = line.split(maxsplit=2)
    if algorithm not in ALGORITHMS:
        raise ValueError(f"{algorithm} is not accepted")
    key = f"{algorithm} {base64.b64encode(base64.b64decode(encoded, validate=True)).decode()}"
    try:
        loaded = serialization.load_ssh_public_key(key.encode())
    except (UnsupportedAlgorithm, NotImplementedError) as error:
        raise ValueError(error) from None
    if isinstance(loaded, rsa.RSAPublicKey) and loaded.key_size < FEWEST_RSA_BITS:
        raise ValueError("the key is too short")
    return key, "".join(comment)
