"""Secrets and variables, at each scope."""

import base64
from dataclasses import dataclass

from nacl.public import PublicKey, SealedBox

from tests.e2e.model.things.places import ENVIRONMENT, REPOSITORY, holder, repository_path
from tests.e2e.model.things.thing import Thing, find, named


@dataclass(frozen=True)
class ActionsValue(Thing):
    within: tuple = ()

    setting, service = "value", "actions"
    scopes = ((), (REPOSITORY,), (REPOSITORY, ENVIRONMENT))

    @property
    def key(self):
        return self.name.upper().replace("-", "_")

    def manifest(self, world, value, **spec):
        """Also puts the value in the source Secret."""
        source = self._source(world, value)
        if world.kube.find(source):
            self._fill(world, value)
        else:
            world.apply(source)
        target = named(self.within[-1]) if self.within else world.new.organization()
        return world.new.actions_value(self.kind, target, source, self.key, meta=self.name, **spec)

    def declared(self, world, value):
        marker = f"marker-{self.values[value]}-of-{self.name}"
        world.sensitive.add(marker)
        return marker

    def edit(self, world, manifest, value, **spec):
        self._fill(world, value)
        return world.edit(manifest, **spec)

    def _source(self, world, value):
        return world.new.source(self.name, value=self.declared(world, value))

    def _fill(self, world, value):
        world.set_data(self._source(world, value), value=self.declared(world, value))

    def _entry(self, world, state):
        return find(holder(state, self.within), self.dumped_as, self.key)

    def writes(self, world):
        return f"^{self._root(world)}(/{self.key})?$"

    def path(self, world, entry):
        return f"{self._root(world)}/{self.key}"

    def _root(self, world):
        roots = (
            f"/orgs/{world.github.login}/{self.service}",
            f"{repository_path(world)}/{self.service}",
            f"{repository_path(world)}/environments/{ENVIRONMENT.name}",
        )
        return f"{roots[len(self.within)]}/{self.collection}"

    def _sharing(self):
        return {} if self.within else {"visibility": "private"}


class Secret(ActionsValue):
    kind, collection, dumped_as = "GitHubActionsSecret", "secrets", "secrets"

    def change(self, world, entry, value):
        github = world.github
        target = f"{self._root(world)}/public-key"
        reply = github.simulator.rest(github.org.token, "GET", target, check=False)
        if reply.status != 200:
            return None
        box = SealedBox(PublicKey(base64.b64decode(reply.body["key"])))
        sealed = base64.b64encode(box.encrypt(f"typed-{value}".encode())).decode()
        body = {"key_id": reply.body["key_id"], "encrypted_value": sealed}
        return "PUT", self.path(world, entry), body | self._sharing()


class DependabotSecret(Secret):
    kind, service, dumped_as = "GitHubDependabotSecret", "dependabot", "dependabot_secrets"
    scopes = Secret.scopes[:2]


class Variable(ActionsValue):
    kind, collection, dumped_as = "GitHubActionsVariable", "variables", "variables"

    def change(self, world, entry, value):
        body = {"name": self.key, "value": f"typed-{value}"} | self._sharing()
        if entry:
            return "PATCH", self.path(world, entry), body
        return "POST", self._root(world), body


def values_called(stem, kinds=(Secret, Variable, DependabotSecret)):
    return tuple(
        kind(f"{scope}-{stem}-{kind.dumped_as.replace('_', '-')}", within)
        for kind in kinds
        for scope, within in zip(("org", "repo", "env"), kind.scopes, strict=False)
    )
