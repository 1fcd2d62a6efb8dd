"""Deliveries made by hand, as GitHub would make them."""

import hmac
import http.client
import json
import socket
from contextlib import closing

from sandbox.process import LOOPBACK, free_port
from tests.e2e.scale.estate import WEBHOOK_SECRET
from tests.support.waiting import PATIENCE


def signed(body, secret=WEBHOOK_SECRET):
    return "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()


def head(*headers, signature="sha256=" + "0" * 64):
    """The start of a delivery, up to its body."""
    first = "POST /webhook HTTP/1.1", "Host: a", "X-GitHub-Event: ping"
    return "\r\n".join((*first, f"X-Hub-Signature-256: {signature}", *headers, "", "")).encode()


class Hook:
    def __init__(self):
        self.port = free_port()
        self.address = f"{LOOPBACK}:{self.port}"
        self.flag = f"--github-webhook-bind-address={self.address}"
        self.url = f"http://{self.address}/webhook"

    def deliver(self, event, **payload):
        body = json.dumps(payload).encode()
        return self.post(body, signed(body), event)

    def post(self, body, signature, event="repository", **headers):
        """The status and the text of the answer."""
        headers = {"Content-Type": "application/json", "X-GitHub-Event": event, **headers}
        headers |= {"X-Hub-Signature-256": signature} if signature else {}
        with closing(http.client.HTTPConnection(self.address, timeout=PATIENCE)) as connection:
            connection.request("POST", "/webhook", body, headers)
            response = connection.getresponse()
            return response.status, response.read().decode().strip()

    def send(self, raw):
        """The status of the answer to bytes that are sent as they are."""
        with socket.create_connection((LOOPBACK, self.port), PATIENCE) as connection:
            connection.sendall(raw)
            return int(connection.recv(12)[-3:])
