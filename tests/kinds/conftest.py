import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from sandbox.process import LOOPBACK
from tests.kinds.engine import Engine
from tests.support.waiting import eventually


@pytest.fixture
def engine(github):
    with closing(Engine(github)) as made:
        yield made


class _Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append((self.headers["X-GitHub-Event"], body))
        self.send_response_only(204)
        self.end_headers()


@pytest.fixture
def deliveries_of(github):
    """Calls a function, and gives the event and the body of each webhook that it causes."""
    with ThreadingHTTPServer((LOOPBACK, 0), _Receiver) as server:

        def listen(act):
            server.received = []
            github.simulator.set_webhook(github.org, f"http://{LOOPBACK}:{server.server_port}/")
            act()
            sent = len(github.simulator.deliveries(github.org))
            eventually(lambda: len(server.received) == sent)
            return server.received

        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield listen
        server.shutdown()
