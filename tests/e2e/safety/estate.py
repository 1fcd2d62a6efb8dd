"""Every kind at once, in one namespace, so that a scenario is paid for once and not for each."""

import copy

from sandbox.kube import reference
from tests.support.cases import CASES, ONE_OF_EACH_KIND
from tests.support.manifests import Manifests, name_of
from tests.support.world import message

WAY_OUT = "set spec.deletionPolicy to Orphan"


class Estate:
    """The cases share their parents: the repository `parent`, its `production`, the team `crew`."""

    def __init__(self, world, wanted=lambda case: case in ONE_OF_EACH_KIND):
        self.world = world
        self.cases = [case(world) for case in CASES if wanted(case)]
        for case in self.cases:
            _name_after_case(case)
        needed = {(p["kind"], name_of(p)): p for case in self.cases for p in case.parents}
        self.sources = [p for p in needed.values() if p["kind"] == "Secret"]
        self.parents = [p for p in needed.values() if p["kind"] != "Secret"]
        self.manifests = [case.manifest for case in self.cases]

    def __iter__(self):
        return iter(self.cases)

    def __getitem__(self, case_id):
        return next(case for case in self.cases if case.id == case_id)

    def parent(self, kind):
        return next(each for each in self.parents if each["kind"] == kind)

    @property
    def everything(self):
        return [*self.parents, *self.manifests]

    def destructive(self, *, parents=False):
        for case in self.cases:
            case.manifest["spec"]["deletionPolicy"] = case.destructive_policy
        for parent in self.parents if parents else ():
            parent["spec"]["deletionPolicy"] = "Delete"
        return self

    def prepare(self):
        if self.parents or self.sources:
            self.world.establish(*self.sources, *self.parents)
        return self

    def create(self):
        self.prepare()
        self.world.apply(*self.manifests)
        return self.ready()

    def ready(self):
        for obj in self.everything:
            self.world.ready(obj)
        return self

    def reconcile(self):
        reconcile(self.world, *self.manifests)

    def reports(self, *reasons, saying=""):
        for obj in self.manifests:
            reports(self.world, obj, *reasons, saying=saying)

    def held(self):
        """What GitHub has of each case."""
        return {case.id: case.read() for case in self.cases}

    def declared(self):
        return {case.id: case.declared for case in self.cases}

    def nothing(self):
        return {case.id: None for case in self.cases}


def _name_after_case(case):
    case.manifest["metadata"]["name"] = case.id
    if source := getattr(case, "source", None):
        source["metadata"]["name"] = case.id
        case.manifest["spec"]["valueFrom"]["secretKeyRef"]["name"] = case.id


def in_repository(case):
    return case.parent_kind in ("GitHubRepository", "GitHubEnvironment")


def is_value(case):
    return case.kind.startswith("GitHubActions")


def is_secret(case):
    return case.kind == "GitHubActionsSecret"


def neighbour(world, suffix="b"):
    """Another namespace that uses the same provider. `world` checks and removes its objects."""
    other = copy.copy(world)
    other.namespace = f"{world.namespace}-{suffix}"
    other.new = Manifests(other.namespace, world.new.provider_name)
    world.kube.create(reference("v1", "Namespace", other.namespace))
    return other


def reconcile(world, *objects):
    """A fresh pass over each, side by side."""
    for obj, token in [(obj, world.request_pass(obj)) for obj in objects]:
        world.wait(obj, lambda o, t=token: o["status"].get("lastHandledReconcileAt") == t)


def reports(world, obj, *reasons, saying=""):
    """Wait for Ready=False with one of the reasons, and check its message."""
    stored = world.not_ready(obj, *reasons)
    assert saying in message(stored), f"{name_of(obj)} says: {message(stored)}"
    return stored


def start_deleting(world, *objects):
    for obj in objects:
        world.kube.delete(obj)


def change_token(world, **token):
    """Give the provider another token, made with these arguments."""
    made = world.github.simulator.create_token(world.github.org, **token)
    world.sensitive.add(made.value)
    world.set_data(world.credential, token=made.value)
    world.reconcile(world.provider)
    return made
