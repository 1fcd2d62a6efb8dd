"""Builds a release's organisation in the simulator, by sending again the writes that made it."""

import base64
import time
from datetime import datetime

from nacl.public import PublicKey, SealedBox

from sandbox.github import rest  # noqa: F401  (it adds the routes)
from sandbox.github.router import ROUTES
from tests.support.waiting import eventually

TOKEN = "not-a-real-token"


class Organisation:
    """Needs a simulator of its own, which hands out the same IDs for the same requests."""

    def __init__(self, simulator, recorded):
        self.simulator = simulator
        self.org = simulator.seed(recorded["seed"], **recorded["settings"])
        simulator.create_token(self.org, value=TOKEN)
        for login in recorded["outsiders"]:
            simulator.create_user(login)
        # What has no recorded time happens today, or open invitations would have expired. Nor may
        # the recorded times expire them, on a machine whose clock is behind the recorder's.
        self._skew = max([0, *(_skew_to(it["at"]) for it in recorded["writes"] if "at" in it)])
        simulator.configure(self.org, clock_skew=self._skew)
        for write in recorded["writes"]:
            method, path = write["request"].split()
            if "at" in write:
                self._store_value(method, path, write)
            else:
                self._rest(method, path, write.get("body"))

    def state(self):
        """Every value in the organisation, and every mapping as `{}`, by its path."""
        return dict(_flat(self.simulator.state(self.org), ""))

    def ids(self):
        return {path: value for path, value in self.state().items() if path.endswith("/id")}

    def writes(self, since):
        return self.simulator.requests(self.org, since=since, write=True)

    def routes(self, since):
        """What has been asked for, as GitHub's description names it. By ID or by name is alike."""
        asked = {(it.method, it.path) for it in self.simulator.requests(self.org, since=since)}
        return {f"{method} {_template(method, path)}" for method, path in asked}

    def _rest(self, method, path, body=None):
        return self.simulator.rest(TOKEN, method, path, body).body

    def _store_value(self, method, path, write):
        """A secret or variable, at the second on GitHub's clock that its object has recorded."""
        body = write["body"]
        if method == "PUT":
            body, item = body | self._sealed(path, write["secret"]), path
        else:
            item = f"{path}/{body['name']}"

        def store():
            self.simulator.configure(self.org, clock_skew=_skew_to(write["at"]))
            self._rest(method, path, body)
            if not (in_time := self._rest("GET", item)["updated_at"] == write["at"]):
                self._rest("DELETE", item)  # The machine is so busy that the second has passed.
            return in_time

        eventually(store)
        self.simulator.configure(self.org, clock_skew=self._skew)

    def _sealed(self, path, value):
        key = self._rest("GET", f"{path.rpartition('/')[0]}/public-key")
        sealed = SealedBox(PublicKey(base64.b64decode(key["key"]))).encrypt(value.encode())
        return {"encrypted_value": base64.b64encode(sealed).decode(), "key_id": key["key_id"]}


def _skew_to(moment):
    return datetime.fromisoformat(moment).timestamp() - time.time()


def _flat(mapping, path):
    for key, value in mapping.items():
        yield f"{path}/{key}", {} if isinstance(value, dict) else value
        if isinstance(value, dict):
            yield from _flat(value, f"{path}/{key}")


def differences(before, after):
    """What became of each path that differs between two states, leaving out what was in it."""
    gone = before.keys() - after.keys()
    outermost = {path: "gone" for path in gone if path.rpartition("/")[0] not in gone}
    changed = {path: value for path, value in after.items() if before.get(path, "") != value}
    return dict(sorted((outermost | changed).items()))


def _template(method, path):
    found = ROUTES.find(method, path)
    return found[0].template if found else path
