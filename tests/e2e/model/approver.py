"""Approves and cancels holds by annotation, and remembers what was shown with each digest."""

import contextlib
import time
from typing import NamedTuple

from sandbox.manager import GROUP
from tests.e2e.model.fleet import patiently

# The annotation, and the field of the status that answers it.
APPROVAL = f"{GROUP}/approved-removals", "lastHandledApproval"
CANCELLATION = f"{GROUP}/cancelled-removals", "lastHandledCancellation"
LONGEST_WAIT = 3.0


class Shown(NamedTuple):
    digest: str
    at: float
    # Each as its kind, namespace and name. A script never has more than the provider lists.
    objects: set

    def covers(self, life):
        kind, metadata = life.obj.manifest["kind"], life.obj.manifest["metadata"]
        listed = (kind, metadata["namespace"], metadata["name"]) in self.objects
        return listed and life.ended < self.at


class Approver:
    def __init__(self, world):
        self._world = world
        # What a script's Git would hold, and a restore brings back.
        self.annotations = {}
        # Each approval that may count: when it was given, and for what.
        self.approvals = []
        self._shown = {}
        self._used = []

    def look(self):
        """The hold that the provider shows now, if any."""
        held = self._status().get("heldRemovals")
        if held is None:
            return None
        objects = {(it["kind"], it["namespace"], it["name"]) for it in held["items"]}
        return self._shown.setdefault(held["digest"], Shown(held["digest"], time.time(), objects))

    def choose(self, which):
        """A hold of the age that is asked for, or the nearest to that."""
        fresh = self.look()
        stale = [it for it in self._shown.values() if it is not fresh and it not in self._used]
        preferred = {"fresh": [], "stale": stale or self._used, "used": self._used[::-1]}[which]
        return next(iter(preferred), fresh)

    def decide(self, shown, *, approve):
        annotation, answer = APPROVAL if approve else CANCELLATION
        if approve and shown not in self._used:
            self.approvals.append((time.time(), shown))
        self.annotations[annotation] = shown.digest
        self._world.kube.patch(
            self._world.provider, {"metadata": {"annotations": {annotation: shown.digest}}}
        )

        def answered():
            assert self._status().get(answer) == shown.digest

        # One that the operator never saw, because the next replaced it, has not been used.
        with contextlib.suppress(AssertionError):
            patiently(answered, LONGEST_WAIT)
            self._used.append(shown)

    def _status(self):
        return self._world.kube.get(self._world.provider).get("status", {})
