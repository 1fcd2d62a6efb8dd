"""Builds a release's organisation in the simulator, by sending again the writes that made it."""

import base64
import time
from datetime import datetime

from nacl.public import PublicKey, SealedBox

from benchmark.routes import by_route
from tests.kinds.branch_protection.rules import Rules
from tests.kinds.deploy_key.keys import public_key
from tests.support.waiting import eventually

TOKEN = "not-a-real-token"
# All that the first release asked of a classic token.
SCOPES = ("repo", "admin:org", "delete_repo")


class Organisation:
    """Needs a simulator of its own, which hands out the same IDs for the same requests."""

    def __init__(self, simulator, recorded):
        self.simulator = simulator
        self.org = simulator.seed(recorded["seed"], **recorded["settings"])
        self.login = self.org.login
        simulator.create_token(self.org, value=TOKEN, scopes=SCOPES)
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
                self.rest(method, path, write.get("body"))

    def add_what_came_later(self):
        """Things that the first release knew nothing of. They must make no difference to it.

        A Pages site is not among them: it brings an environment, which that release imports too.
        """
        hook = {"config": {"url": "https://example.invalid/hook"}}
        parts = {"security": ["secret_scanning"], "labels": {"own": "000000"}}
        parts["autolinks"] = {"TICKET-": "https://example.invalid/<num>"}
        everywhere = {"include": ["~ALL"], "exclude": []}
        conditions = {"repository_name": everywhere, "ref_name": everywhere}
        state = {
            "settings": {"description": "Has more than it declares"},
            "hooks": [hook, hook | {"repository": "api"}],
            "parts": {"api": parts},
            "repository_actions": {"api": {"allowed_actions": "local_only"}},
            "deploy_keys": {"api": [{"key": public_key("release")}]},
            "custom_properties": {"tier": {"value_type": "string"}},
            "property_values": {"api": {"tier": "gold"}},
            "rulesets": [
                {"name": "all", "conditions": conditions, "rules": [{"type": "deletion"}]}
            ],
        }
        self.simulator.seed(state, self.org)
        Rules(self, "api").add("main", isAdminEnforced=True)

    def state(self):
        """Every value in the organisation, and every mapping as `{}`, by its path."""
        return dict(_flat(self.simulator.state(self.org), ""))

    def ids(self):
        return {path: value for path, value in self.state().items() if path.endswith("/id")}

    def writes(self, since):
        return self.simulator.requests(self.org, since=since, write=True)

    def routes(self, since):
        """What has been asked for: REST's routes, and GraphQL's fields, which all share one."""
        log = self.simulator.requests(self.org, since=since)
        return {*by_route(log), *(field for each in log for field in each.selected)}

    def rest(self, method, path, body=None):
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
            self.rest(method, path, body)
            if not (in_time := self.rest("GET", item)["updated_at"] == write["at"]):
                self.rest("DELETE", item)  # The machine is so busy that the second has passed.
            return in_time

        eventually(store)
        self.simulator.configure(self.org, clock_skew=self._skew)

    def _sealed(self, path, value):
        key = self.rest("GET", f"{path.rpartition('/')[0]}/public-key")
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
