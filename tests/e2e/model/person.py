"""What people do in GitHub behind the operator's back, and what GitHub then shows.

Things keep their declared names in the model, so the state and the log are given back with every
rename and change of login taken out.
"""

import json
import time

from tests.e2e.model import things
from tests.e2e.model.things.parts import PROPERTY
from tests.e2e.model.things.thing import user
from tests.kinds.shared.properties import define

# Added to the name of a repository or a team, and to a login.
MOVED, ANEW = "-moved", "-anew"
# A secret overwritten within 2 s of an upload cannot be told from that upload.
NOTICEABLE = 3


class Person:
    def __init__(self, world):
        self._world = world
        self._simulator, self._org = world.github.simulator, world.github.org
        # Each login that a stranger has taken, and when.
        self._taken = {}
        self._spare_id = world.github.rest(*things.SPARE_TEAM.change(world, None, 0))["id"]
        define(world.github, PROPERTY)

    def state(self, *, as_declared=True):
        text = json.dumps(self._world.github.state())
        for login in self._taken:
            assert f'"{login}"' not in text, f"the stranger who took {login} has been let in"
        text = text.replace(ANEW, "")
        return json.loads(text.replace(MOVED, "") if as_declared else text)

    def operator_writes(self):
        for request in self._world.all_traffic.log(write=True):
            for login in self._taken.keys() & request.path.split("/"):
                assert request.started <= self._taken[login], f"{request} hit a stranger"
            path = request.path.replace(MOVED, "").replace(ANEW, "")
            request.path = path.replace(
                f"/team/{self._spare_id}/", f"/team/{things.SPARE_TEAM.name}/"
            )
            yield request

    def login(self, thing):
        """What the thing's user is called now."""
        login = user(self._world, thing.name)
        return login + ANEW if login in self._taken else login

    def change_login(self, thing):
        if not (login := self.login(thing)).endswith(ANEW):
            self._simulator.rename_user(login, login + ANEW, stranger=True)
            self._taken[login] = time.time()

    def change(self, thing, entry, value):
        if request := thing.change(self._world, entry, value):
            (self._overwrite if isinstance(thing, things.Secret) else self.send)(*request)

    def tamper(self, part, entry, value):
        path = f"/repos/{self._org.login}/{entry['name']}"

        def read(below):
            reply = self.send("GET", path + below)
            return reply.body if reply.status == 200 else None

        for method, below, *body in part.change(part.values[value], read):
            self.send(method, path + below, *body)

    def call_it(self, thing, name):
        if hasattr(thing, "path_by_id") and (entry := thing.entry(self._world, self.state())):
            self.send("PATCH", thing.path_by_id(self._world, entry), {"name": name})

    def send(self, method, path, body=None):
        """GitHub may refuse: the operator could have just removed what this is aimed at."""
        path = "/".join(each + ANEW * (each in self._taken) for each in path.split("/"))
        return self._simulator.rest(self._org.token, method, path, body, check=False)

    def _overwrite(self, method, path, body):
        while True:
            traffic = self._world.github_traffic()
            self._simulator.advance_clock(self._org, NOTICEABLE)
            self.send(method, path, body)
            if f"PUT {path}" not in traffic.writes():
                return
