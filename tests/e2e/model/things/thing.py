"""What every thing has.

A thing knows its manifest, where the simulator's state shows it, which of the operator's writes
are aimed at it, and how a person changes it. Its setting is one of `values`, picked by index.
"""

import re
from dataclasses import dataclass

ROLE_SPELLINGS = {"read": "pull", "write": "push"}
# What the state lists inside a repository, a team or an environment.
CONTENTS = {
    *("rulesets", "teams", "collaborators", "invitations", "environments"),
    *("secrets", "variables", "members", "repositories"),
    *("branch_protections", "deploy_keys", "hooks", "dependabot_secrets"),
}


def user(world, name):
    return f"{world.github.login}-{name}"


def named(thing):
    return {"kind": thing.kind, "metadata": {"name": thing.name}}


def find(state, *keys):
    for key in keys:
        state = (state or {}).get(key)
    return state


@dataclass(frozen=True)
class Thing:
    name: str

    destructive_policy = "Revoke"
    setting = None  # the field of the spec
    values = ("one", "two", "three")
    within = ()  # the things that it lives in, the nearest last
    permanent = False  # it is always there, and has no deletion policy
    remade_to_edit = False  # GitHub cannot edit one, so an edit removes it and adds it again
    names_its_team = False  # by slug, and not by a reference to the team's object

    @property
    def slot(self):
        """Its manifest, as scripts name it. A new target keeps the slot."""
        return f"{type(self).__name__}/{self.name}"

    def manifest(self, world, value, **spec):
        setting = {self.setting: self.values[value]} if self.setting else {}
        return self._manifest(world, meta=self.name, **setting, **spec)

    def entry(self, world, state):
        """What the state has on the thing itself, or None."""
        found = self._entry(world, state)
        if isinstance(found, dict):
            return {key: value for key, value in found.items() if key not in CONTENTS}
        return found

    def value(self, world, state):
        found = self.entry(world, state)
        if isinstance(found, dict):
            found = found.get(self.setting) or found.get("role") or ""
        return ROLE_SPELLINGS.get(found, found)

    def declared(self, world, value):
        return self.values[value] if self.setting else ""

    def edit(self, world, manifest, value, **spec):
        return world.edit(manifest, **({self.setting: self.values[value]} | spec))

    def is_aimed_at_by(self, world, request):
        return re.search(self.writes(world), request.path) is not None

    def mark(self, world, entry):
        """The ID by which a request can name it, if it has one."""
        return str(entry["id"]) if isinstance(entry, dict) and "id" in entry else None

    def is_removed_by(self, world, request):
        """For a request that is aimed at it."""
        return request.verb == "DELETE"

    def removal(self, world, entry):
        """The request with which a person removes it."""
        return "DELETE", self.path(world, entry)

    def change(self, world, entry, value):
        """The request with which a person creates or changes it."""
        return "PUT", self.path(world, entry), {self.setting: self.values[value]}
