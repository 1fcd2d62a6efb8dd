"""Plays one pruning script in one world, and writes down what it did in a `History`."""

import contextlib
import itertools
import time

from sandbox.github.handle import SimulatorError
from sandbox.github.settings import Settings
from sandbox.kube import ApiError
from tests.e2e.model.approver import Approver
from tests.e2e.model.fleet import patiently
from tests.e2e.model.judge import DELAY
from tests.e2e.model.lives import is_ready
from tests.e2e.model.pruning import catalogue
from tests.e2e.model.pruning.catalogue import ANN, OUTSIDER, THINGS, Listed
from tests.e2e.model.pruning.history import Declaration, History, Loss
from tests.e2e.model.pruning.scripts import LISTS, PARTIAL_ANSWERS
from tests.e2e.model.run import LONGEST_WAIT, READ_LAG, SETTINGS, stamped
from tests.e2e.model.scripts import FAULTS
from tests.e2e.model.things.places import ENVIRONMENT, REPOSITORY
from tests.e2e.model.things.thing import user
from tests.support.world import is_answered

HOW = {"active": {}, "suspended": {"suspended": True}, "observing": {"managementPolicy": "Observe"}}
IN_FULL = {
    name: getattr(Settings(), name)
    for each in PARTIAL_ANSWERS.values()
    if isinstance(each, dict)
    for name in each
}


class Run:
    def __init__(self, fleet, script):
        self.script, self.history, self.diary = script, History(), ""
        self.cast = [THINGS[each] for each in script.cast]
        # With her membership, which another thing's collection may hold.
        self.things = list(dict.fromkeys([*self.cast, *[ANN] * self._is_about_her()]))
        self.read_lag = READ_LAG * script.lag
        removals = {"limit": script.limit, "delay": f"{DELAY}s", "window": "24h"}
        self.world = world = fleet.world(
            app=script.app,
            spec={"removals": removals},
            alone=True,
            default_repository_permission="none",
            **SETTINGS,
        )
        self.approver = Approver(world)
        self._simulator, self._org = world.github.simulator, world.github.org
        self._serial = itertools.count()
        self._refusing = None
        self._marked = {}
        self.forks, self._forked_at = 0, None
        self._furnish()
        world.github.configure(read_lag=self.read_lag)

    def _is_about_her(self):
        return any(each.name == ANN.name for each in self.cast)

    def _furnish(self):
        github, present = self.world.github, [THINGS[each] for each in self.script.present]
        github.outsider(OUTSIDER.name)
        if self._is_about_her():
            github.member(ANN.name)
        frame = [REPOSITORY, *[ENVIRONMENT] * any(ENVIRONMENT in it.within for it in self.cast)]
        for thing in (*frame, *sorted(present, key=lambda it: len(it.within))):
            self._send(thing.change(self.world, None, 0))
        self.history.present = {it for it in self.things if self.exists(it)}
        self.notice()

    def play(self, steps):
        for step in steps:
            self.diary += stamped(step)
            arguments = [getattr(step, name) for name in step.__struct_fields__]
            if hasattr(step, "thing"):
                arguments[0] = THINGS[step.thing]
            getattr(self, type(step).__name__.lower())(*arguments)

    def while_down(self, act):
        self.diary += stamped("killed")
        self.notice()
        if self.script.restore == act:
            self.history.restored = now = time.time()
            for each in self.history.declarations:
                each.ended = min(each.ended, now)
                with contextlib.suppress(ApiError):
                    self.world.kube.patch(each.manifest, {"metadata": {"finalizers": None}})
                    self.world.kube.delete(each.manifest)

    # Steps in Kubernetes

    def declare(self, thing, how="active"):
        if not self.history.living(thing):
            self._create(thing, how)

    def withdraw(self, thing):
        for each in self.history.living(thing):
            self._delete(each)

    def replace(self, thing, new_first):
        """Others refer to a parent by its name, so that stays."""
        fixed = isinstance(thing, Listed) or thing in catalogue.PARENTS
        for old in () if fixed else self.history.living(thing):
            steps = [lambda: self._create(thing, "active"), lambda old=old: self._delete(old)]
            for step in steps if new_first else reversed(steps):
                step()

    def switch(self, thing, on):
        for each in self.history.living(thing):
            modes = self.modes(thing)
            self.world.edit(
                each.manifest, undeclared=modes if on else dict.fromkeys(modes, "Report")
            )

    def look(self, thing):
        for each in self.history.living(thing):
            token = self.world.request_pass(each.manifest)

            def answered(each=each, token=token):
                status = self.world.kube.get(each.manifest).get("status", {})
                assert status.get("lastHandledReconcileAt") == token

            with contextlib.suppress(AssertionError):
                patiently(answered, LONGEST_WAIT)
        self.notice()

    def wait(self):
        self._await(self.history.living(), is_answered, LONGEST_WAIT)

    def settle(self):
        active = [it for it in self.history.living() if it.active]
        rooted = [it for it in active if all(map(self.history.living, catalogue.parents(it.thing)))]
        self._await(rooted, is_ready, 3 * LONGEST_WAIT)

    def outlast(self, thing):
        def gone():
            assert not self.exists(thing) or self.approver.look()

        with contextlib.suppress(AssertionError):
            patiently(gone, LONGEST_WAIT)
        self.notice()

    def _await(self, declarations, holds, timeout):
        waiting = [it.manifest for it in declarations if not isinstance(it.thing, Listed)]

        def check():
            while waiting:
                assert holds(self.world.kube.get(waiting[-1]))
                waiting.pop()

        with contextlib.suppress(AssertionError):
            patiently(check, timeout)
        self.notice()

    def pause(self):
        time.sleep(DELAY * 1.5)
        self.notice()

    def decide(self, approve, digest):
        if hold := self.approver.choose(digest):
            self.approver.decide(hold, approve=approve)

    def modes(self, watcher):
        """The object's `spec.undeclared`."""
        reported = {catalogue.place(THINGS[each]) for each in self.script.reported}
        places = (it for it in map(catalogue.place, self.cast) if it[0] == watcher)
        return {it[1]: "Report" if it in reported else "Remove" for it in places}

    # Steps in GitHub

    def make(self, thing):
        """With all that it has to be in. A place in a team makes her a member, too."""
        missing = [it for it in (*catalogue.supports(thing), thing) if not self.exists(it)]
        for each in missing:
            began = time.time()
            self._send(each.change(self.world, None, 0))
            self.history.made[each].append((began, time.time()))
        self.notice()

    def unmake(self, thing):
        self.notice()
        request = thing.removal(self.world, None)
        self._send(request)
        self.history.unmade[thing].append(time.time())
        self.notice(own=" ".join(request))

    def fault(self, effect, on, times):
        self.world.github.inject(FAULTS[effect], write=on == "writes", times=times)

    def answerinpart(self, how):
        github, answer = self.world.github, PARTIAL_ANSWERS.get(how, {})
        if self._refusing:
            self._refusing.remove()
        settings = answer if isinstance(answer, dict) else {}
        self._simulator.configure(self._org, credential=self.world.signer, **IN_FULL | settings)
        if answer is not settings:
            self._refusing = github.inject(answer, method="GET", path=LISTS, times=None)

    # Looking at GitHub

    def exists(self, thing, state=None):
        return thing.entry(self.world, state or self.world.github.state()) is not None

    def notice(self, own=None):
        """Notes the IDs of things and the fate of her fork. She makes another if she can."""
        state = self.world.github.state()
        for thing in self.things:
            entry = thing.entry(self.world, state)
            if entry is not None and (
                entry != self._marked.get(thing) or isinstance(thing, Listed)
            ):
                self._marked[thing] = entry
                if mark := thing.mark(self.world, entry):
                    self.history.marks[mark] = thing
        if self._is_about_her():
            self._follow_fork(own)
        return state

    def _follow_fork(self, own):
        if self._forked_at and (cause := self._simulator.forks(self._org)[-1].lost_to):
            if cause != own:
                self.history.losses.append(Loss(cause, self._forked_at, time.time()))
            self._forked_at = None
        if not self._forked_at:
            with contextlib.suppress(SimulatorError):
                began = time.time()
                self._simulator.fork(self._org, REPOSITORY.name, user(self.world, ANN.name))
                self.forks, self._forked_at = self.forks + 1, began

    def _send(self, request):
        """GitHub may refuse: the operator could have just removed what this is aimed at."""
        if request:
            self._simulator.rest(self._org.token, *request, check=False)

    # Objects

    def _create(self, thing, how):
        if isinstance(thing, Listed):
            return self._list(thing)
        if thing in catalogue.PARENTS:
            self._free_name(thing)
        manifest = self._manifest(thing, how)
        for collection, mode in self.modes(thing).items():
            if mode == "Remove":
                self.history.switched_on[thing, collection].append(time.time())
        self.world.apply(manifest)
        self.history.declarations.append(Declaration(thing, manifest, how == "active", time.time()))
        return None

    def _manifest(self, thing, how):
        modes = self.modes(thing)
        manifest = thing.manifest(
            self.world, 0, **HOW[how], **({"undeclared": modes} if modes else {})
        )
        if thing == REPOSITORY:
            manifest["spec"] |= self._lists()
        elif thing not in catalogue.PARENTS:
            manifest["metadata"]["name"] = f"{catalogue.key(thing)}-{next(self._serial)}"
        return manifest

    def _free_name(self, thing):
        """The last object of that name may still be going, and the operator may be down."""
        for each in [it for it in self.history.declarations if it.thing == thing][-1:]:
            with contextlib.suppress(ApiError):
                self.world.kube.patch(each.manifest, {"metadata": {"finalizers": None}})

    def _delete(self, declaration):
        self.notice()
        declaration.ended = time.time()
        if isinstance(declaration.thing, Listed):
            self._edit_lists()
        else:
            self.world.kube.delete(declaration.manifest)

    def _list(self, thing):
        manifest = REPOSITORY.manifest(self.world, 0)
        self.history.declarations.append(made := Declaration(thing, manifest, True, time.time()))
        self._edit_lists()
        made.stored = time.time()

    def _edit_lists(self):
        for each in self.history.living(REPOSITORY):
            self.world.edit(each.manifest, **self._lists())

    def _lists(self):
        listed = [it for it in self.cast if isinstance(it, Listed)]
        declared = [it for it in listed if self.history.living(it)]
        return {
            each.collection: [it.listing for it in declared if type(it) is type(each)] or None
            for each in listed
        }
