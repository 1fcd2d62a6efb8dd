"""TLS contexts from PEM held in memory. On Linux no key is ever written to a file system."""

import os
import ssl
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

_MFD_CLOEXEC = 1


def client_context(authority: bytes | None, *, verify: bool = True) -> ssl.SSLContext:
    """Trust `authority` alone, or the system's authorities when there is none."""
    context = ssl.create_default_context(
        cadata=authority.decode("ascii", "ignore") if authority else None
    )
    # Python 3.13 turns this on, and it refuses the authorities of many older clusters.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if not verify:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    return context


def load_key_pair(context: ssl.SSLContext, certificate: bytes, key: bytes) -> None:
    with _as_path(certificate + b"\n" + key) as path:
        # Without a password, OpenSSL would prompt on the terminal for an encrypted key.
        context.load_cert_chain(path, password="")


@contextmanager
def _as_path(content: bytes) -> Iterator[str]:
    """`ssl` loads keys only from a path, and a pod may have nowhere to write one."""
    if sys.platform == "linux":
        with os.fdopen(_memory_file(), "wb") as memory:
            memory.write(content)
            memory.flush()
            yield f"/proc/self/fd/{memory.fileno()}"
    else:
        with tempfile.NamedTemporaryFile() as file:
            file.write(content)
            file.flush()
            yield file.name


def _memory_file() -> int:
    if hasattr(os, "memfd_create"):
        return os.memfd_create("key-pair")
    # conda's Python is built against a C library that predates the call.
    import ctypes

    descriptor: int = ctypes.CDLL(None, use_errno=True).memfd_create(b"key-pair", _MFD_CLOEXEC)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor
