import ssl

import pytest
from cryptography.hazmat.primitives import serialization

from controller.kube.tls import client_context, load_key_pair
from controller.runtime.certificates import self_signed

(CERTIFICATE, KEY), (OTHER_CERTIFICATE, OTHER_KEY) = self_signed(), self_signed()
MORE_THAN_A_PIPE_HOLDS = b"# a comment\n" * 20_000
ENCRYPTED_KEY = serialization.load_pem_private_key(KEY, None).private_bytes(
    serialization.Encoding.PEM,
    serialization.PrivateFormat.PKCS8,
    serialization.BestAvailableEncryption(b"password"),
)


def presented(context):
    """The certificate that a server with this context shows in a handshake."""
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    client = client_context(CERTIFICATE).wrap_bio(down, up, server_hostname="localhost")
    for side in (client, context.wrap_bio(up, down, server_side=True)):
        with pytest.raises(ssl.SSLWantReadError):
            side.do_handshake()
    client.do_handshake()
    return ssl.DER_cert_to_PEM_cert(client.getpeercert(binary_form=True)).encode()


@pytest.mark.parametrize(
    ("certificate", "key"),
    [
        pytest.param(CERTIFICATE, KEY, id="apart"),
        pytest.param(KEY + CERTIFICATE, b"", id="in one file"),
        pytest.param(CERTIFICATE + OTHER_CERTIFICATE, KEY, id="a chain"),
        pytest.param(MORE_THAN_A_PIPE_HOLDS + CERTIFICATE, KEY, id="after a long text"),
        pytest.param(CERTIFICATE, KEY + MORE_THAN_A_PIPE_HOLDS, id="before a long text"),
    ],
)
def test_a_pair_is_presented(certificate, key):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)

    load_key_pair(context, certificate, key)

    assert presented(context) == CERTIFICATE


@pytest.mark.parametrize(
    ("certificate", "key"),
    [
        pytest.param(CERTIFICATE, OTHER_KEY, id="another's key"),
        pytest.param(CERTIFICATE, ENCRYPTED_KEY, id="an encrypted key"),
        pytest.param(CERTIFICATE, b"", id="no key"),
        pytest.param(MORE_THAN_A_PIPE_HOLDS, KEY, id="no certificate"),
    ],
)
def test_anything_else_is_an_ssl_error(certificate, key):
    with pytest.raises(ssl.SSLError):
        load_key_pair(ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), certificate, key)
