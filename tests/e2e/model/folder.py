"""The manifests of one script: the namespace that they are in, and what each object is called."""

import itertools

from tests.e2e.model import things
from tests.e2e.safety.estate import neighbour

NO_TARGET = dict.fromkeys(("organization", "repositoryRef", "environmentRef"))


class Folder:
    def __init__(self, world, person, *, pinned):
        self.pinned = pinned
        # The world, as seen from the namespace that the manifests are in now.
        self.site = self._world = world
        self._person = person
        self._names = {}
        self._serial = itertools.count(1)

    def move(self):
        self.site = neighbour(self._world, next(self._serial))

    def rename(self, thing):
        self._names[thing.slot] = f"{thing.name}-{next(self._serial)}"

    def manifest(self, thing, value, orphan, login=None):
        """Unless `login` is given, it names the user as they are called now."""
        manifest = thing.manifest(self.site, value, **policy(thing, orphan))
        manifest["metadata"]["name"], spec = self._name(thing), manifest["spec"]
        for field in ("repositoryRef", "environmentRef", "teamRef"):
            if reference := spec.get("target", spec).get(field):
                reference["name"] = self._name(thing.within[-1])
        if isinstance(thing, things.PEOPLE):
            now = self._person.login(thing)
            spec["username"] = login or now
            if self.pinned:
                spec["userID"] = self._world.github.find(f"/users/{now}")["id"]
        return manifest

    def target(self, thing, value):
        """The edit that points a membership, a secret or a variable at this thing."""
        spec = self.manifest(thing, value, orphan=True)["spec"]
        if "teamRef" in spec:
            return {"teamRef": spec["teamRef"]}
        return {"target": NO_TARGET | spec["target"]}

    def _name(self, thing):
        return self._names.get(thing.slot, thing.name)


def policy(thing, orphan):
    if thing.permanent:
        return {}
    return {"deletionPolicy": "Orphan" if orphan else thing.destructive_policy}
