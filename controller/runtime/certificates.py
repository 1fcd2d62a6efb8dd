"""The certificate that a server presents: a mounted one, reloaded on change, or self-signed."""

import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

import structlog

from controller.kube.tls import load_key_pair
from controller.runtime.listener import ServerError

SELF_SIGNED_LIFETIME = timedelta(days=3650)  # it must outlast the process, which never renews it
CLOCK_SKEW = timedelta(hours=1)

log = structlog.get_logger()


def server_context(directory: str, certificate: str, key: str) -> ssl.SSLContext:
    if not directory:
        return _context(*self_signed())
    return _MountedPair(Path(directory, certificate), Path(directory, key)).listening_context


def self_signed() -> tuple[bytes, bytes]:
    """A certificate for localhost and its key, as PEM."""
    # Imported here because they take several MiB, and only secure metrics need them.
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "localhost")])
    hosts = [x509.DNSName("localhost"), x509.IPAddress(ip_address("127.0.0.1"))]
    certificate = (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(datetime.now(UTC) - CLOCK_SKEW)
        .not_valid_after(datetime.now(UTC) + SELF_SIGNED_LIFETIME)
        .add_extension(x509.SubjectAlternativeName(hosts), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    return certificate.public_bytes(pem), key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def _context(certificate: bytes, key: bytes) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    load_key_pair(context, certificate, key)
    return context


class _MountedPair:
    """A certificate and key from files. Each handshake rereads them, so a renewal shows at once."""

    def __init__(self, certificate: Path, key: Path) -> None:
        self._paths = (certificate, key)
        try:
            self._pair: tuple[bytes, bytes] | None = self._read()
            self.listening_context = self._current = _context(*self._pair)
        except OSError as error:
            raise ServerError(
                f"cannot use the certificate {certificate} with the key {key}: {_cause(error)}"
            ) from None
        self.listening_context.sni_callback = self._on_handshake

    def _read(self) -> tuple[bytes, bytes]:
        certificate, key = self._paths
        return certificate.read_bytes(), key.read_bytes()

    def _on_handshake(self, connection: ssl.SSLSocket | ssl.SSLObject, *_: object) -> None:
        self._reload()
        connection.context = self._current

    def _reload(self) -> None:
        before, self._pair = self._pair, None
        try:
            self._pair = self._read()
            if self._pair != before:
                self._current = _context(*self._pair)
                log.info("reloaded the certificate", path=str(self._paths[0]))
        except OSError as error:  # as when only one of the two files has been replaced so far
            if self._pair != before:
                log.warning("keeping the previous certificate", error=_cause(error))


def _cause(error: OSError) -> str:
    if isinstance(error, ssl.SSLError):
        return "they are not a matching pair in PEM"
    return f"{error.strerror}: {error.filename}"
