"""Plays one script in one world, and writes down what was declared when."""

import contextlib
import time
from dataclasses import dataclass

from sandbox.kube import ApiError
from sandbox.manager import API_VERSION
from tests.e2e.model.fleet import patiently
from tests.e2e.model.governing import documents, settling
from tests.e2e.model.governing.oracle import TEAM, Declared, Single
from tests.e2e.model.governing.scripts import EARLY, LOOSE, SORTS
from tests.e2e.model.judge import DELAY
from tests.e2e.model.run import READ_LAG, SETTINGS, stamped
from tests.e2e.model.scripts import FAULTS
from tests.e2e.model.things.places import Repository, Team

ELSEWHERE = "https://elsewhere.test"
# For each kind that is generated, an edit that would do harm if it counted.
HARM = {
    "GitHubRepository": {"homepage": ELSEWHERE, "deletionPolicy": "Delete"},
    "GitHubOrganizationMember": {"role": "admin", "deletionPolicy": "Revoke"},
    "GitHubTeamMembership": {"role": "maintainer", "deletionPolicy": "Revoke"},
    "GitHubRepositoryTeamAccess": {"permission": "maintain", "deletionPolicy": "Revoke"},
    "GitHubRepositoryCollaborator": {"permission": "maintain", "deletionPolicy": "Revoke"},
    "GitHubRepositoryRuleset": {"enforcement": "evaluate", "deletionPolicy": "Delete"},
}


@dataclass
class Moment:
    """What was declared after one step, which took effect between `began` and `done`."""

    declared: Declared
    began: float
    done: float
    # When the operator was seen to have done all that this asks.
    settled: float | None = None


class Run:
    def __init__(self, fleet, script):
        self.script, self.diary = script, ""
        self.world = world = fleet.world(
            app=script.app,
            spec={"removals": {"limit": 100, "delay": f"{DELAY}s"}},
            default_repository_permission="none",
            **SETTINGS,
        )
        self.moments = [Moment(Declared({}, frozenset()), 0.0, 0.0, 0.0)]
        # The name that each repository has now, and the place that each name or ID has meant.
        self.names, self.places = {}, {}
        # Since all was settled: whether a person has changed GitHub, or a generated object.
        self.unannounced = self.tampered = False
        self.revocations = 0
        self._furnish()
        world.github.configure(read_lag=READ_LAG * script.lag)

    @property
    def declared(self):
        return self.moments[-1].declared

    def _furnish(self):
        github = self.world.github
        for name in SORTS["member"][0]:
            github.outsider(name)
        for name in (*SORTS["membership"][0], *SORTS["collaborator"][0]):
            github.member(name)
        for slug in (TEAM, "other"):
            self._create(Team(slug))
        for place in (*EARLY, LOOSE):
            self.make(place)
        self.unannounced = False

    def _create(self, thing):
        number = self.world.github.rest(*thing.change(self.world, None, 0))["id"]
        self.places |= dict.fromkeys((thing.name, str(number)), thing.name)

    @contextlib.contextmanager
    def _becoming(self, **changes):
        began = time.time()
        yield
        self.moments.append(Moment(self.declared._replace(**changes), began, time.time()))

    def play(self, steps):
        for step in steps:
            self.diary += stamped(step)
            arguments = (getattr(step, name) for name in step.__struct_fields__)
            getattr(self, type(step).__name__.lower())(*arguments)

    def while_down(self, _act):
        self.diary += stamped("killed")

    def stored(self):
        """Every object of the namespace."""
        kube, namespace = self.world.kube, self.world.namespace
        return [
            {"apiVersion": API_VERSION, "kind": kind, **each}
            for kind in (*HARM, "GitHubTeam", "GitHubOrganization")
            for each in kube.items(API_VERSION, kind, namespace)
        ]

    # Steps in Kubernetes

    def apply(self, document):
        world, before = self.world, self.declared.documents
        new = documents.manifest(world, document)

        def name_is_free():
            assert not (left := world.kube.find(new)), f"never deleted: {left}"

        if document.key not in before and not isinstance(document, Single):
            patiently(name_is_free)
        with self._becoming(documents={**before, document.key: document}):
            if document.key in before:
                old = documents.manifest(world, before[document.key])
                world.edit(new, **documents.difference(old["spec"], new["spec"]))
            else:
                world.apply(new)

    def delete(self, key):
        rest = dict(self.declared.documents)
        manifest = documents.manifest(self.world, rest.pop(key))
        with self._becoming(documents=rest):
            self.world.kube.delete(manifest)

    def tamper(self, which, delete):
        if not (found := [*filter(settling.is_generated, self.stored())]):
            return
        self.tampered, obj = True, found[which % len(found)]
        self.diary += stamped(f"  {obj['kind']} {obj['metadata']['name']}")
        # The operator may have just deleted it.
        with contextlib.suppress(ApiError):
            if delete:
                self.world.kube.delete(obj)
            else:
                self.world.edit(obj, **HARM[obj["kind"]])

    def pause(self):
        time.sleep(DELAY * 1.5)

    def settle(self):
        self.world.github.close()
        settling.settle(self)
        self.moments[-1].settled = time.time()
        self.unannounced = self.tampered = False

    # Steps in GitHub

    def make(self, place):
        with self._becoming(repositories=self.declared.repositories | {place}):
            self._create(Repository(place))
        self.names[place], self.unannounced = place, True

    def rename(self, place):
        name = f"{self.names[place]}-moved"
        self._change(place, "PATCH", {"name": name})
        self.names[place], self.places[name] = name, place

    def unmake(self, place):
        with self._becoming(repositories=self.declared.repositories - {place}):
            self._change(place, "DELETE")
        del self.names[place]

    def drift(self, place):
        self._change(place, "PATCH", {"homepage": ELSEWHERE})

    def fault(self, effect, on, times):
        self.world.github.inject(FAULTS[effect], write=on == "writes", times=times)

    def _change(self, place, method, body=None):
        github, self.unannounced = self.world.github, True
        github.rest(method, f"/repos/{github.login}/{self.names[place]}", body)
