"""Writes a script's documents as manifests."""

from tests.e2e.expansion.generated import policy, ruleset_entry
from tests.e2e.model.governing.oracle import ORGANIZATION, TEAM, Parent, Single
from tests.e2e.model.things.thing import user

# The field that lists those with each role.
FIELDS = {
    "member": {"admin": "owners", "member": "members"},
    "membership": {"maintainer": "maintainers", "member": "members"},
}


def manifest(world, document):
    if isinstance(document, Parent):
        return _parent(world, document)
    return _single(world, document) if isinstance(document, Single) else _policy(world, document)


def difference(old, new):
    """As a merge patch."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return {key: difference(old.get(key), new.get(key)) for key in {*old, *new}}


def _parent(world, parent):
    spec = {**parent.settings, "suspended": parent.suspended}
    for sort, entries in parent.lists.items():
        if sort == "grant":
            spec["teams"] = entries
        elif sort == "collaborator":
            spec["collaborators"] = {user(world, name): role for name, role in entries.items()}
        else:
            for role, field in FIELDS[sort].items():
                spec[field] = [user(world, name) for name, it in entries.items() if it == role]
    if parent.key == ORGANIZATION:
        return world.new.organization_settings(**spec)
    return (world.new.team if parent.key == TEAM else world.new.repository)(parent.key, **spec)


def _single(world, single):
    new, (place, sort, name), value = world.new, single.cell, single.value
    removal = "Delete" if sort == "ruleset" else "Revoke"
    spec = {"meta": single.key, "deletionPolicy": removal if single.removes else "Orphan"}
    parent, login = {"metadata": {"name": place}}, user(world, name)
    return {
        "member": lambda: new.member(login, role=value, **spec),
        "membership": lambda: new.membership(parent, login, role=value, **spec),
        "grant": lambda: new.team_access(parent, name, permission=value, **spec),
        "collaborator": lambda: new.collaborator(parent, login, permission=value, **spec),
        "ruleset": lambda: new.ruleset(parent, name, enforcement=value, **spec),
    }[sort]()


def _policy(world, document):
    spec = {"selector": {"repositories": [document.glob]}, "priority": document.priority}
    if document.adopt:
        spec["adopt"] = {"namespace": world.namespace}
    for name, rule in document.rules.items():
        if rule.sort == "ruleset":
            fields = {"name": name, "enforcement": rule.value}
            fields["deletionPolicy"] = "Delete" if rule.removes else "Orphan"
            spec["resources"] = [ruleset_entry(enforced=rule.enforced, **fields)]
        else:
            given = {"teams": {name: rule.value}} if rule.sort == "grant" else {name: rule.value}
            spec.setdefault("enforced" if rule.enforced else "defaults", {}).update(given)
    return policy(world, document.key, **spec)
