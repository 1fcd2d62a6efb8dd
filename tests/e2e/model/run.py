"""Plays one script in one world, and tells the model in `lives.py` of each step."""

import contextlib
import time
from dataclasses import replace
from functools import partial

from sandbox.kube import ApiError
from tests.e2e.model import things
from tests.e2e.model.approver import Approver
from tests.e2e.model.fleet import patiently
from tests.e2e.model.folder import Folder, policy
from tests.e2e.model.judge import DELAY
from tests.e2e.model.lives import NEVER, Lives, Object, is_ready
from tests.e2e.model.person import MOVED, Person
from tests.e2e.model.scripts import DECLARABLE, FAULTS, NEIGHBOURS, OTHER_TARGETS
from tests.support.readings import OTHER_READINGS
from tests.support.world import is_answered

READ_LAG = 0.4
LONGEST_WAIT = 6.0
SETTINGS = {"invitations": False, "keys_of_deleted_repositories": "freed"}
UNMANAGED = {"homepage": "https://example.com/kept"}


def _provider_spec(limits):
    if limits is None:
        return {}
    counts = {"limit": limits.removals, "repositoryLimit": limits.repositories}
    return {"removals": {**counts, "delay": f"{DELAY}s", "window": "24h"}}


def stamped(what):
    """A line of a diary, with the time as GitHub's request log shows it."""
    now = time.time()
    return f"{time.strftime('%H:%M:%S', time.gmtime(now))}.{int(now % 1 * 1e3):03} {what}\n"


class Run:
    def __init__(self, fleet, script):
        self.script = script
        spec = _provider_spec(script.limits)
        settings = SETTINGS | (OTHER_READINGS if script.other_readings else {})
        self.world = world = fleet.world(app=script.app, spec=spec, **settings)
        # What each slot's manifest declares, or last declared.
        self._things = DECLARABLE | NEIGHBOURS
        parts = tuple(things.PARTS[each] for each in script.parts)
        self._things[things.REPOSITORY.slot] = replace(things.REPOSITORY, parts=parts)
        things.register_users(world, self._things.values())
        self.person, self.approver = Person(world), Approver(world)
        self.lives = Lives(world, self.person)
        self.lives.note_left(things.SPARE_TEAM)
        self.lives.note_left(things.ORGANIZATION)
        self._folder = Folder(world, self.person, pinned=script.pinned)
        world.github.configure(read_lag=READ_LAG * script.lag)
        # Each step with its time, for the log of a script that has failed.
        self.diary = ""
        self.unmanaged_on = None
        self.ledger_lost_at = NEVER
        self._unanswered = []
        self._provider_suspended = False

    def play(self, steps):
        for step in steps:
            self._note(step)
            arguments = [getattr(step, name) for name in step.__struct_fields__]
            if hasattr(step, "thing"):
                arguments[0] = self._things.get(step.thing)
                self.lives.notice_gone(step.thing)
            getattr(self, type(step).__name__.lower())(*arguments)

    def while_down(self, act):
        """The operator has just been killed, and the next has not been started."""
        self._note("killed")
        self.lives.notice_gone()
        for life in self.lives.leaving():
            life.crashed = time.time()
        if (restore := self.script.restore) and restore.before_act == act:
            self._restore(restore.with_provider)

    def _note(self, what):
        self.diary += stamped(what)

    # Steps in Kubernetes

    def apply(self, thing, value, orphan):
        orphan |= thing.permanent
        if life := self._living(thing):
            life.remade |= thing.remade_to_edit and value != life.obj.value
            obj, site = life.obj, self._folder.site
            stored = thing.edit(site, obj.manifest, value, **policy(thing, orphan))
            obj.value = value
            if orphan != obj.orphan:
                self.lives.set_policy(obj, orphan, stored["metadata"]["generation"])
            self._unanswered.append(obj.manifest)
        elif not (leaving := [it for it in self.lives.leaving() if it.thing.slot == thing.slot]):
            self._create(thing, value, orphan)
        # Its name is taken by an object that is still being deleted, so it comes under another.
        elif self._keeps_identity([*leaving, *self._inside(thing)], handed_over=False):
            self._folder.rename(thing)
            self._create(thing, value, orphan, leaving[-1].obj.manifest["spec"].get("username"))
            self._follow(thing, new_first=True, pause=False)

    def delete(self, thing):
        if life := self._living(thing):
            self._delete(life)

    def burst(self, slots):
        for slot in slots:
            self.delete(self._things[slot])

    def retarget(self, thing):
        if (life := self._living(thing)) is None:
            return
        other = (OTHER_TARGETS if thing == DECLARABLE[thing.slot] else DECLARABLE)[thing.slot]
        if things.SPARE_TEAM in other.within and not self._living(things.SPARE_TEAM):
            self._create(things.SPARE_TEAM, 0, orphan=True)
        obj, self._things[thing.slot] = life.obj, other
        edit = partial(self.world.edit, obj.manifest, **self._folder.target(other, obj.value))
        self.lives.end(life)
        self.lives.begin(other, obj, edit)
        self._unanswered.append(obj.manifest)

    def renameobject(self, thing, new_first, pause):
        life = self._living(thing)
        if life and self._keeps_identity([life, *self._inside(thing)], handed_over=new_first):
            self._folder.rename(thing)
            self._follow(thing, new_first, pause, life)

    def move(self, new_first, pause):
        if self._keeps_identity(lives := self.lives.living(), handed_over=new_first):
            self._folder.move()
            self._replace(lives, new_first, pause)

    def decide(self, approve, digest):
        def shown():
            assert self.approver.look()

        self.lives.notice_gone()
        if any(life.may_remove for life in self.lives.leaving()):
            with contextlib.suppress(AssertionError):
                patiently(shown, DELAY + 1)
        if hold := self.approver.choose(digest):
            for life in () if approve else filter(hold.covers, self.lives.leaving()):
                life.spared = True
            self.approver.decide(hold, approve=approve)

    def suspend(self, thing):
        if thing is None:
            self._provider_suspended = not self._provider_suspended
            self.world.edit(self.world.provider, suspended=self._provider_suspended)
        elif lives := self.lives.open(thing):
            self._set_suspended(lives[-1].obj, not lives[-1].obj.suspended)

    def wait(self):
        def answered():
            while self._unanswered:
                stored = self.world.kube.find(self._unanswered[-1])
                assert stored is None or is_answered(stored)
                self._unanswered.pop()

        with contextlib.suppress(AssertionError):
            patiently(answered, LONGEST_WAIT)
        if self.script.limits:
            self.approver.look()  # so that a later step has a stale digest to try

    # Steps in GitHub

    def change(self, thing, value):
        lives, state = self.lives.open(thing), self.person.state()
        entry = thing.entry(self.world, state)
        # A namesake of a recorded repository or team is not adopted, so the object would stall.
        if lives and entry is None and thing in (things.REPOSITORY, things.TEAM):
            return
        self.lives.check_untouched(thing, state)
        for life in lives:
            life.spared |= entry is None or life.ended != NEVER
            life.remade |= thing.remade_to_edit
        self.person.change(thing, entry, value)
        self.lives.note_left(thing)

    def decorate(self):
        repository, state = things.REPOSITORY, self.person.state()
        if entry := repository.entry(self.world, state):
            self.lives.check_untouched(repository, state)
            self.person.send("PATCH", repository.path_by_id(self.world, entry), UNMANAGED)
            self.unmanaged_on = entry["id"]
            self.lives.note_left(repository)

    def tamper(self, part, value):
        repository = things.REPOSITORY
        if entry := repository.entry(self.world, self.person.state(as_declared=False)):
            self.lives.check_untouched(repository, self.person.state())
            self.person.tamper(things.PARTS[part], entry, value)
            self.lives.note_left(repository)

    def remove(self, thing):
        entry = thing.entry(self.world, self.person.state(as_declared=False))
        if entry is not None and not thing.permanent:
            self.lives.check_untouched(thing, self.person.state())
            for life in self.lives.open(thing):
                life.must_stay_in = None
            if request := thing.removal(self.world, entry):
                self.person.send(*request)
            self.lives.note_left(thing)

    def rename(self, thing):
        life, entry = self._living(thing), thing.entry(self.world, self.person.state())
        if life and entry:
            status = self.world.kube.get(life.obj.manifest).get("status", {})
            if entry["id"] == status.get("teamId", status.get("repositoryId")):
                self.person.call_it(thing, thing.name + MOVED)

    def changelogin(self, thing):
        """Only with no write on its way: GitHub cannot make one depend on who has the login."""
        self.wait()
        self.lives.notice_gone(thing.slot)
        life, lives = (
            self._living(thing),
            [x for x in self.lives.open() if x.thing.slot == thing.slot],
        )
        if lives != [life] or not is_ready(self.world.kube.get(life.obj.manifest)):
            return
        if thing.value(self.world, self.person.state()) == thing.declared(
            self.world, life.obj.value
        ):
            self.person.change_login(thing)
            time.sleep(READ_LAG * self.script.lag)

    def fault(self, effect, on, times):
        self.world.github.inject(FAULTS[effect], write=on == "writes", times=times)

    def revoketokens(self):
        if self.script.app:
            self.world.github.simulator.revoke_installation_tokens(self.world.signer)

    # Making the declared state reachable

    def stop_faults(self):
        self._note("faults stop")
        self.world.github.close()
        self.world.github.configure(read_lag=0)
        if self._provider_suspended:
            self.suspend(None)
        for life in self.lives.open():
            if life.obj.suspended:
                self._set_suspended(life.obj, False)

    def supply_parents(self):
        for life in self.lives.living():
            for parent in life.thing.within:
                if not self.lives.open(parent):
                    self._create(self._things[parent.slot], 0, orphan=True)

    # Making and replacing objects

    def _living(self, thing):
        return next(iter(self.lives.living(thing)), None)

    def _inside(self, thing):
        """The objects that refer to this thing's, directly or not. A grant gives only a slug."""
        lives = [life for life in self.lives.living() if thing in life.thing.within]
        return [it for it in lives if not (thing == things.TEAM and it.thing.names_its_team)]

    def _create(self, thing, value, orphan, login=None):
        manifest = self._folder.manifest(thing, value, orphan, login)
        self.lives.begin(
            thing, Object(manifest, value, orphan), partial(self.world.apply, manifest)
        )
        self._unanswered.append(manifest)

    def _create_like(self, life):
        obj = life.obj
        self._create(life.thing, obj.value, obj.orphan, obj.manifest["spec"].get("username"))

    def _delete(self, life):
        self._undo_renames([life])
        self.lives.end(life)
        life.obj.deleted = True
        self.world.kube.delete(life.obj.manifest)
        self._unanswered.append(life.obj.manifest)

    def _undo_renames(self, lives):
        """Only a recorded ID can follow a rename in GitHub, so it is undone before that is lost."""
        for life in lives:
            self.person.call_it(life.thing, life.thing.name)

    def _set_suspended(self, obj, suspended):
        obj.suspended = suspended
        with contextlib.suppress(*((ApiError,) if obj.deleted else ())):
            self.world.edit(obj.manifest, suspended=suspended)

    def _follow(self, parent, new_first, pause, *others):
        """Points all inside an object at its new name: by an edit, or else by a new object."""
        inside = self._inside(parent)
        fixed = [life for life in inside if not isinstance(life.thing, things.TeamMembership)]
        for life in fixed:
            self._folder.rename(life.thing)
        self._replace([*others, *fixed], new_first, pause)
        for life in inside:
            if life not in fixed:
                self.world.edit(
                    life.obj.manifest, **self._folder.target(life.thing, life.obj.value)
                )

    def _replace(self, lives, new_first, pause):
        self._undo_renames(lives)
        first, second = (self._create_like, self._delete)[:: 1 if new_first else -1]
        for life in lives:
            first(life)
        if pause:
            self.wait()
        for life in lives:
            second(life)

    def _restore(self, with_provider):
        lives, everything = self.lives.living(), self.lives.open()
        if not self._keeps_identity(lives, handed_over=False):
            return
        self._undo_renames(lives)
        for life in everything:
            self._vanish(life.obj.manifest)
            self.lives.lose(life)
        if with_provider:
            self.ledger_lost_at, self._provider_suspended = time.time(), False
            self._vanish(self.world.provider)
            self.world.provider["metadata"]["annotations"] = self.approver.annotations
            self.world.apply(self.world.provider)
        for life in lives:
            self._create_like(life)

    def _vanish(self, manifest):
        with contextlib.suppress(ApiError):
            self.world.kube.patch(manifest, {"metadata": {"finalizers": None}})
        self.world.kube.delete(manifest)

    def _keeps_identity(self, lives, *, handed_over):
        """Whether new objects in place of these can know who is meant by a login that is stale."""
        logins = [(life.obj.manifest["spec"].get("username"), life.thing) for life in lives]
        stale = any(login and login != self.person.login(thing) for login, thing in logins)
        return not stale or self._folder.pinned or handed_over
