"""One object of every kind in one world, taken through its life together."""

from sandbox.kube import ApiError
from tests.e2e.model import things
from tests.e2e.model.fleet import patiently
from tests.support.invariants import condition
from tests.support.large import LARGE
from tests.support.world import is_answered, reason

VALUES = things.values_called("our", (things.Secret, things.Variable))
# None of these lives in another, so each can be created, edited and deleted on its own.
EVERY_KIND = (
    things.Repository("web"),
    things.Team("crew"),
    things.Environment("staging"),
    things.Guest("guest"),
    things.Member("joiner"),
    things.TeamMembership("teammate"),
    things.TeamAccess(things.TEAM.name),
    things.Collaborator("helper"),
    things.Ruleset("main"),
    # These two kinds share their scopes' code, so they can take the scopes in turn.
    *(VALUES if LARGE else VALUES[1::2]),
)


class Estate:
    """Its parents are there from the start, and Ready after `wait_for_parents`."""

    def __init__(self, world, members=EVERY_KIND):
        self.world = world
        self.things = members
        self.editable = [thing for thing in members if thing.setting]
        self.manifests = {}
        things.register_users(world, members)
        needed = [p for p in things.PARENTS if any(p in thing.within for thing in members)]
        self.parents = [parent.manifest(world, 0, deletionPolicy="Orphan") for parent in needed]
        for parent in self.parents:
            world.apply(parent)

    def wait_for_parents(self):
        for manifest in (self.world.provider, *self.parents):
            self.world.ready(manifest)

    def create(self, *, orphan=False):
        for thing in self.things:
            policy = "Orphan" if orphan else thing.destructive_policy
            self.manifests[thing] = thing.manifest(self.world, 0, deletionPolicy=policy)
            self.world.apply(self.manifests[thing])

    def edit(self):
        for thing in self.editable:
            thing.edit(self.world, self.manifests[thing], 1)

    def delete(self):
        for manifest in self.manifests.values():
            self.world.kube.delete(manifest)

    def put_in_github(self, value):
        for thing in self.things:
            self.world.github.rest(*thing.change(self.world, None, value))

    def inject(self, effect, among=None, **match):
        """A fault for the writes of each thing."""
        return [
            self.world.github.inject(effect, write=True, path=thing.writes(self.world), **match)
            for thing in among or self.things
        ]

    def wait_until_settled(self, value):
        def check():
            state = self.world.github.state()
            for thing, manifest in self.manifests.items():
                actual = thing.value(self.world, state)
                as_declared = actual == thing.declared(self.world, value)
                assert as_declared, f"{thing} is {actual!r}: {self._status(manifest)}"
            for thing, manifest in self.manifests.items():
                stored = self.world.kube.get(manifest)
                at_rest = condition(stored).get("status") == "True"
                at_rest |= reason(stored) == "InvitationPending"
                assert is_answered(stored) and at_rest, f"{thing}: {stored['status']}"  # noqa: PT018

        patiently(check)

    def wait_until_gone(self):
        """No finalizer is stuck, and nothing is left in GitHub."""

        def check():
            for thing, manifest in self.manifests.items():
                assert not self.world.kube.find(manifest), f"{thing}: {self._status(manifest)}"

        patiently(check)
        state = self.world.github.state()
        leaked = [thing for thing in self.things if thing.entry(self.world, state) is not None]
        assert not leaked, f"leaked: {leaked}"

    def ids(self):
        """Of the things, and of the invitations that stand in for some."""
        state = self.world.github.state()
        entries = {thing: thing.entry(self.world, state) for thing in self.things}
        return {t: e["id"] for t, e in entries.items() if isinstance(e, dict) and "id" in e}

    def _status(self, manifest):
        try:
            return self.world.kube.get(manifest)["status"]
        except ApiError as error:
            return error
