"""Plays one script in one world, and keeps the model of what must be true afterwards.

Steps race the operator, so the model holds only what is true however a race ends.
"""

import contextlib
import json
from dataclasses import dataclass
from functools import partial

from sandbox.kube import ApiError
from tests.e2e.model import things
from tests.e2e.model.fleet import patiently
from tests.e2e.model.scripts import DECLARABLE, FAULTS, NEIGHBOURS, Apply, Delete
from tests.support.invariants import condition
from tests.support.world import is_answered

THINGS = DECLARABLE | NEIGHBOURS
READ_LAG = 0.4
LONGEST_WAIT = 6.0
MOVED = "-moved"
# A secret overwritten within 2 s of an upload cannot be told from that upload.
NOTICEABLE = 3
UNMANAGED = {"homepage": "https://example.com/kept"}


@dataclass
class Life:
    """One object, from its creation until it is seen to be gone."""

    thing: things.Thing
    manifest: dict
    value: int
    orphan: bool
    # Marks in GitHub's request log.
    applied_at: int
    deleted_at: int | None = None
    gone_at: int | None = None
    suspended: bool = False
    policy_generation: int = 1
    # The thing was absent at first and the policy never Orphan, so any that exists is its doing.
    sole_maker: bool = False
    # A person has made the thing, perhaps unseen, so the object may rightly leave it.
    made_by_person: bool = False
    must_go: bool = False
    must_stay_in: list | None = None

    def allows(self, request, *, removes):
        since = self.deleted_at if removes else self.applied_at
        if since is None or (removes and self.orphan):
            return False
        return since < request.cursor <= (self.gone_at or request.cursor)


class Run:
    def __init__(self, fleet, script):
        self.script = script
        self.world = world = fleet.world(app=script.app, invitations=False)
        self._simulator, self._org = fleet.simulator, world.github.org
        things.register_users(world, THINGS.values())
        world.github.configure(read_lag=READ_LAG * script.lag)
        self._lives = {}
        self._past = []
        self._unanswered = []
        # Each thing that has no object, as it was left, and the IDs of what it was in.
        self._left = {}
        self._unmanaged_on = None
        self._provider_suspended = False

    def play(self, steps):
        for step in steps:
            arguments = [getattr(step, name) for name in step.__struct_fields__]
            if hasattr(step, "thing"):
                arguments[0] = THINGS.get(step.thing)
                self._notice_if_gone(arguments[0])
            getattr(self, f"_{type(step).__name__.lower()}")(*arguments)
            if isinstance(step, Apply | Delete) and (life := self._lives.get(arguments[0])):
                self._unanswered.append(life.manifest)

    def finish(self):
        self._stop_faults()
        patiently(self._check_deletions_end)
        for thing in list(self._lives):
            self._notice_if_gone(thing)
        self._supply_parents()
        self._await_declared_state()
        self._check_another_pass_writes_nothing()
        self._check_the_rest_is_untouched()
        self._check_every_write_was_called_for()

    # Steps in Kubernetes

    def _apply(self, thing, value, orphan):
        policy = {"deletionPolicy": "Orphan" if orphan else thing.destructive_policy}
        life = self._lives.get(thing)
        if life is None:
            self._check_untouched(thing, state := self._state())
            self._left.pop(thing, None)
            manifest = thing.manifest(self.world, value, **policy)
            life = Life(thing, manifest, value, orphan, self._simulator.cursor())
            life.sole_maker = not orphan and thing.entry(self.world, state) is None
            self._lives[thing] = life
            self.world.apply(manifest)
        elif life.deleted_at is None:
            stored = thing.edit(self.world, life.manifest, value, **policy)
            if orphan != life.orphan:
                life.sole_maker, life.policy_generation = False, stored["metadata"]["generation"]
            life.value, life.orphan = value, orphan

    def _delete(self, thing):
        life = self._lives.get(thing)
        if life is None or life.deleted_at is not None:
            return
        self._call_it(thing, thing.name)
        stored, state = self.world.kube.get(life.manifest), self._state()
        ready = condition(stored)
        has_seen_it = ready.get("status") == "True" and (
            ready["observedGeneration"] >= life.policy_generation
        )
        if not life.orphan:
            life.must_go = life.sole_maker or has_seen_it
        elif thing.entry(self.world, state) is not None:
            life.must_stay_in = self._containers(thing, state)
        life.deleted_at = self._simulator.cursor()
        self.world.kube.delete(life.manifest)

    def _suspend(self, thing):
        if thing is None:
            self._provider_suspended = not self._provider_suspended
            self.world.edit(self.world.provider, suspended=self._provider_suspended)
        elif life := self._lives.get(thing):
            life.suspended = not life.suspended
            with contextlib.suppress(*(() if life.deleted_at is None else (ApiError,))):
                self.world.edit(life.manifest, suspended=life.suspended)

    def _wait(self):
        def answered():
            while self._unanswered:
                stored = self.world.kube.find(self._unanswered[-1])
                assert stored is None or is_answered(stored)
                self._unanswered.pop()

        with contextlib.suppress(AssertionError):
            patiently(answered, LONGEST_WAIT)

    # Steps in GitHub

    def _change(self, thing, value):
        life, state = self._lives.get(thing), self._state()
        entry = thing.entry(self.world, state)
        # A namesake of a recorded repository is never adopted, so the object would stall for good.
        if life and entry is None and thing == things.REPOSITORY:
            return
        self._check_untouched(thing, state)
        if life and (entry is None or life.deleted_at is not None):
            life.made_by_person = True
        if request := thing.change(self.world, entry, value):
            send = self._overwrite if isinstance(thing, things.Secret) else self._as_person
            send(*request)
        self._note_left(thing)

    def _decorate(self):
        repository, state = things.REPOSITORY, self._state()
        if entry := repository.entry(self.world, state):
            self._check_untouched(repository, state)
            self._as_person("PATCH", repository.path_by_id(self.world, entry), UNMANAGED)
            self._unmanaged_on = entry["id"]
            self._note_left(repository)

    def _overwrite(self, method, path, body):
        while True:
            traffic = self.world.github_traffic()
            self._simulator.advance_clock(self._org, NOTICEABLE)
            self._as_person(method, path, body)
            if f"PUT {path}" not in traffic.writes():
                return

    def _remove(self, thing):
        state = self._state(as_declared=False)
        if (entry := thing.entry(self.world, state)) is not None:
            self._check_untouched(thing, self._state())
            if life := self._lives.get(thing):
                life.must_stay_in = None
            self._as_person(*thing.removal(self.world, entry))
            self._note_left(thing)

    def _rename(self, thing):
        life, entry = self._lives.get(thing), thing.entry(self.world, self._state())
        if life and entry and life.deleted_at is None:
            status = self.world.kube.get(life.manifest)["status"]
            if entry["id"] == status.get("teamId", status.get("repositoryId")):
                self._call_it(thing, thing.name + MOVED)

    def _call_it(self, thing, name):
        """Only a recorded ID can follow a rename, so it is undone before the object goes."""
        if hasattr(thing, "path_by_id") and (entry := thing.entry(self.world, self._state())):
            self._as_person("PATCH", thing.path_by_id(self.world, entry), {"name": name})

    def _as_person(self, method, path, body=None):
        """GitHub may refuse: the operator could have just removed what this is aimed at."""
        self._simulator.rest(self._org.token, method, path, body, check=False)

    def _fault(self, effect, on, times):
        self.world.github.inject(FAULTS[effect], write=on == "writes", times=times)

    def _revoketokens(self):
        if self.script.app:
            self._simulator.revoke_installation_tokens(self.world.signer)

    # Making the declared state reachable

    def _stop_faults(self):
        self._simulator.clear_faults(self._org)
        self.world.github.configure(read_lag=0)
        if self._provider_suspended:
            self._suspend(None)
        for thing, life in list(self._lives.items()):
            if life.suspended:
                self._suspend(thing)
            # What lives in a team or an environment holds its deletion.
            holder = self._lives.get(thing.within[-1]) if thing.within else None
            held = holder and holder.deleted_at is not None and not holder.orphan
            if held and holder.thing != things.REPOSITORY:
                self._delete(thing)

    def _supply_parents(self):
        for thing in list(self._lives):
            for parent in thing.within:
                if parent not in self._lives:
                    self._apply(parent, 0, orphan=True)

    # The model

    def _state(self, *, as_declared=True):
        state = self.world.github.state()
        return json.loads(json.dumps(state).replace(MOVED, "")) if as_declared else state

    def _containers(self, thing, state):
        return [(parent.entry(self.world, state) or {}).get("id") for parent in thing.within]

    def _note_left(self, thing):
        if thing not in self._lives:
            state = self._state()
            self._left[thing] = thing.entry(self.world, state), self._containers(thing, state)

    def _notice_if_gone(self, thing):
        life = self._lives.get(thing)
        if life is None or life.deleted_at is None or self.world.kube.find(life.manifest):
            return
        life.gone_at = self._simulator.cursor()
        self._past.append(self._lives.pop(thing))
        self._note_left(thing)
        entry, containers = self._left[thing]
        if life.must_go and not life.made_by_person:
            assert entry is None, f"{thing} has leaked: its object is gone"
        if life.must_stay_in == containers:
            assert entry is not None, f"{thing} was removed under Orphan"

    def _check_deletions_end(self):
        deleted = [thing for thing, life in self._lives.items() if life.deleted_at is not None]
        stuck = [found for t in deleted if (found := self.world.kube.find(self._lives[t].manifest))]
        assert not stuck, f"a finalizer is stuck: {stuck[0]['kind']} {stuck[0]['status']}"

    def _await_declared_state(self):
        patiently(self._check_github_is_as_declared)
        for life in self._lives.values():
            patiently(partial(self._check_ready, life))
        self._check_github_is_as_declared()

    def _check_github_is_as_declared(self):
        world, state = self.world, self._state(as_declared=False)
        assert MOVED not in json.dumps(state), "a rename was not set back"
        for thing, life in self._lives.items():
            actual, declared = thing.value(world, state), thing.declared(world, life.value)
            assert actual == declared, f"{thing} is {actual!r}, not {declared!r}"

    def _check_ready(self, life):
        stored = self.world.kube.get(life.manifest)
        ready = is_answered(stored) and condition(stored).get("status") == "True"
        assert ready, f"{life.thing} is not Ready: {stored['status']}"

    def _check_another_pass_writes_nothing(self):
        """GitHub never shows a secret, so an upload whose answer was lost may be due once more."""
        writes = self._writes_of_a_pass()
        if writes and all("/secrets/" in write for write in writes):
            writes = self._writes_of_a_pass()
        assert not writes, f"a pass over settled objects wrote {writes}"

    def _writes_of_a_pass(self):
        traffic = self.world.github_traffic()
        asked = [(x.manifest, self.world.request_pass(x.manifest)) for x in self._lives.values()]
        for manifest, token in asked:
            patiently(partial(self._check_handled, manifest, token))
        self._await_declared_state()
        return traffic.writes()

    def _check_handled(self, manifest, token):
        status = self.world.kube.get(manifest)["status"]
        assert status.get("lastHandledReconcileAt") == token, f"no pass was made: {status}"

    def _check_the_rest_is_untouched(self):
        state = self._state()
        for thing in THINGS.values():
            self._check_untouched(thing, state)
        api = things.REPOSITORY.entry(self.world, state)
        if api and api["id"] == self._unmanaged_on:
            assert UNMANAGED.items() <= api.items(), "a setting that no spec mentions has changed"

    def _check_untouched(self, thing, state):
        if thing in self._lives:
            return
        entry, containers = self._left.get(thing, (None, None))
        expected = entry if containers == self._containers(thing, state) else None
        actual = thing.entry(self.world, state)
        assert actual == expected, f"{thing} has no object, yet went from {expected} to {actual}"

    def _check_every_write_was_called_for(self):
        lives = [*self._past, *self._lives.values()]
        for request in self.world.all_traffic.log(write=True):
            request.path = request.path.replace(MOVED, "")
            removes = request.method == "DELETE" and not request.path.endswith(self._org.owner)
            assert any(
                life.thing.is_aimed_at_by(self.world, request)
                and life.allows(request, removes=removes)
                for life in lives
            ), f"nothing called for {request.method} {request.path}"
