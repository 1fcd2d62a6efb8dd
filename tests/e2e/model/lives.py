"""The model: which object has declared which thing, when, and what must follow from that.

Steps race the operator, so it holds only what is true however a race ends. Times are `time.time()`,
as in GitHub's request log.
"""

import math
import time
from dataclasses import dataclass

from tests.e2e.model.things.thing import Thing
from tests.support.invariants import condition
from tests.support.world import is_answered

NEVER = math.inf


@dataclass(eq=False)
class Object:
    manifest: dict
    value: int
    orphan: bool
    suspended: bool = False
    deleted: bool = False


@dataclass(eq=False)
class Life:
    """One object's hold on one thing. It ends with the object's deletion, or a new target."""

    thing: Thing
    obj: Object
    # Just before and just after the API server was told.
    began: float
    stored: float = NEVER
    ended: float = NEVER
    # When the operator was seen to have finished with it.
    gone: float = NEVER
    # The generation that brought the thing, or else its present deletion policy.
    generation: int = 1
    # The policy has been destructive at some time since the end.
    may_remove: bool = False
    # The thing was absent at first and the policy never Orphan, so any that exists is its doing.
    sole_maker: bool = False
    # Something may rightly have saved the thing: an heir, a cancellation, a person who made it.
    spared: bool = False
    # It may have had cause to remove the thing in order to add it again.
    remade: bool = False
    must_go: bool = False
    must_stay_in: list | None = None
    # When the operator was last killed between the end and `gone`.
    crashed: float = 0.0


def is_ready(stored):
    return is_answered(stored) and condition(stored).get("status") == "True"


class Lives:
    def __init__(self, world, person):
        self._world = world
        self._person = person
        self.all = []
        # Each thing that has no object, as it was left, and the IDs of what it was in.
        self._left = {}

    def open(self, thing=None):
        """Those that the operator may still act on."""
        return [it for it in self.all if it.gone == NEVER and thing in (None, it.thing)]

    def living(self, thing=None):
        return [it for it in self.open(thing) if it.ended == NEVER]

    def leaving(self, thing=None):
        return [it for it in self.open(thing) if it.ended != NEVER]

    def begin(self, thing, obj, store):
        """`store` tells the API server, and returns the object as stored."""
        self.check_untouched(thing, state := self._person.state())
        self._left.pop(thing, None)
        earlier = self.open(thing)
        for each in earlier:
            each.spared, each.must_stay_in = True, None
        life = Life(thing, obj, time.time())
        life.sole_maker = not (obj.orphan or earlier) and thing.entry(self._world, state) is None
        if thing.remade_to_edit:
            same = thing.value(self._world, state) in (None, thing.declared(self._world, obj.value))
            life.remade = not same or any(it.remade or it.obj.value != obj.value for it in earlier)
        self.all.append(life)
        life.generation, life.stored = store()["metadata"]["generation"], time.time()

    def end(self, life):
        """Call it just before the object is deleted, or gets a new target."""
        thing, alone = life.thing, self.open(life.thing) == [life]
        life.may_remove = not life.obj.orphan
        if alone and life.may_remove:
            ready = condition(self._world.kube.get(life.obj.manifest))
            seen = ready.get("status") == "True" and ready["observedGeneration"] >= life.generation
            life.must_go = life.sole_maker or seen
        elif alone and thing.entry(self._world, state := self._person.state()) is not None:
            life.must_stay_in = self._containers(thing, state)
        life.ended = time.time()

    def set_policy(self, obj, orphan, generation):
        """It also goes for an earlier target that the operator has not finished with."""
        obj.orphan = orphan
        for life in self.open():
            if life.obj is obj:
                life.sole_maker, life.generation = False, generation
                if life.ended != NEVER:
                    life.may_remove, life.spared, life.must_stay_in = True, True, None

    def lose(self, life):
        """Its object has vanished, and no deletion policy has been applied."""
        life.spared, life.must_stay_in = True, None
        life.ended = min(life.ended, time.time())
        self._close(life)

    def notice_gone(self, slot=None):
        for life in self.leaving():
            if slot in (None, life.thing.slot):
                stored = self._world.kube.find(life.obj.manifest)
                if stored is None or (not life.obj.deleted and is_ready(stored)):
                    self._close(life)

    def note_left(self, thing):
        if not self.open(thing):
            state = self._person.state()
            self._left[thing] = thing.entry(self._world, state), self._containers(thing, state)

    def check_untouched(self, thing, state):
        if self.open(thing):
            return
        entry, containers = self._left.get(thing, (None, None))
        expected = entry if containers == self._containers(thing, state) else None
        actual = thing.entry(self._world, state)
        assert actual == expected, f"{thing} has no object, yet went from {expected} to {actual}"

    def _close(self, life):
        life.gone, thing = time.time(), life.thing
        if self.open(thing):
            return
        self.note_left(thing)
        entry, containers = self._left[thing]
        if life.must_go and not life.spared:
            assert entry is None, f"{thing} has leaked: its object has finished with it"
        if life.must_stay_in == containers and not life.remade:
            assert entry is not None, f"{thing} was removed under Orphan"

    def _containers(self, thing, state):
        return [(parent.entry(self._world, state) or {}).get("id") for parent in thing.within]
