"""The things that connect GitHub with other systems: deploy keys and webhooks."""

from dataclasses import dataclass

from tests.e2e.model.things.places import REPOSITORY, holder, root
from tests.e2e.model.things.thing import Thing, find, named
from tests.kinds.deploy_key.keys import public_key


class DeployKey(Thing):
    kind, setting, within, remade_to_edit = "GitHubDeployKey", "title", (REPOSITORY,), True

    def _key(self, world):
        return public_key(world.github.login, self.name)

    def _manifest(self, world, **spec):
        return world.new.deploy_key(named(REPOSITORY), self._key(world), self.name, **spec)

    def _entry(self, world, state):
        keys, key = find(holder(state, self.within), "deploy_keys") or (), self._key(world)
        return next((each for each in keys if each["key"] == key), None)

    def writes(self, world):
        return rf"^{root(world, self.within)}/keys(/\d+)?$"

    def path(self, world, entry):
        return f"{root(world, self.within)}/keys/{entry['id']}"

    def change(self, world, entry, value):
        """GitHub refuses this while the key is there."""
        body = {"key": self._key(world), "title": self.values[value], "read_only": True}
        return "POST", f"{root(world, self.within)}/keys", body


@dataclass(frozen=True)
class Webhook(Thing):
    """It has a secret, which GitHub drops at any edit that does not send it again."""

    within: tuple = ()

    kind, destructive_policy, setting = "GitHubWebhook", "Delete", "events"
    values = (["push"], ["issues", "push"], ["release"])

    @property
    def url(self):
        return f"https://{self.name}.example.com/hook"

    def _secret(self, world):
        world.sensitive.add(marker := f"marker-of-{self.name}")
        return marker

    def _manifest(self, world, **spec):
        """Also makes the source Secret."""
        source = world.new.source(self.name, value=self._secret(world))
        if not world.kube.find(source):
            world.apply(source)
        target = named(REPOSITORY) if self.within else world.new.organization()
        return world.new.webhook(target, self.url, source, **spec)

    def _entry(self, world, state):
        hooks = find(holder(state, self.within), "hooks") or ()
        found = [each for each in hooks if each["url"] == self.url]
        assert len(found) < 2, f"{self} is there twice: {found}"
        return next(iter(found), None)

    def declared(self, world, value):
        return self.values[value], self._secret(world)

    def value(self, world, state):
        entry = self.entry(world, state)
        return entry and (entry["events"], entry.get("secret"))

    def writes(self, world):
        return rf"^{root(world, self.within)}/hooks(/\d+(/config)?)?$"

    def path(self, world, entry):
        return f"{root(world, self.within)}/hooks/{entry['id']}"

    def change(self, world, entry, value):
        body = {"config": {"url": self.url}, "events": self.values[value]}
        if entry:
            return "PATCH", self.path(world, entry), body
        return "POST", f"{root(world, self.within)}/hooks", {"name": "web", **body}
