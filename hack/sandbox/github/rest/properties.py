"""The definitions of custom properties, and their values on repositories."""

from collections.abc import Mapping

import msgspec

from sandbox.github import properties
from sandbox.github.call import Answer, Call, found, no_content
from sandbox.github.errors import ApiError, archived
from sandbox.github.model import Json, Repo
from sandbox.github.properties import Value, definitions, refused, values_of
from sandbox.github.router import ORG, REPO, route

PERMISSION = "organization_custom_properties"
DEFINITION = ORG + "/properties/schema/{custom_property_name}"
MOST_DEFINITIONS = 100
MOST_IN_A_BATCH = 30

Values = Mapping[str, Value | None]


class _Sent(msgspec.Struct):
    property_name: str
    value: Value | None


def _spelling(call: Call, name: str) -> str:
    """The name under which GitHub files what is sent as `name`."""
    folds = call.org.settings.property_names == "folded"
    return next((it for it in definitions(call.org) if folds and it.lower() == name.lower()), name)


def _own_name(call: Call) -> str:
    """The name in the path, for a write."""
    call.credential.require(call.org, PERMISSION, "admin")
    name = _spelling(call, call.params["custom_property_name"])
    if name in call.org.settings.enterprise_properties:
        raise refused(f"Property '{name}' is defined by the enterprise and cannot be changed")
    return name


@route("GET", ORG + "/properties/schema", PERMISSION)
def list_definitions(call: Call) -> Answer:
    return Answer(200, list(definitions(call.org).values()))


@route("GET", DEFINITION, PERMISSION)
def get_definition(call: Call) -> Answer:
    name = _spelling(call, call.params["custom_property_name"])
    return Answer(200, found(definitions(call.org).get(name)))


@route("PUT", DEFINITION)
def put_definition(call: Call) -> Answer:
    org, name = call.org, _own_name(call)
    sent = {key: value for key, value in call.body.items() if not call.ignores(key)}
    old, new = org.properties.get(name), properties.stored(name, sent)
    if old and old["value_type"] != new["value_type"]:
        raise refused("Value type cannot be changed")
    if not old and len(org.properties) >= MOST_DEFINITIONS:
        raise refused(f"An organization can have at most {MOST_DEFINITIONS} custom properties")
    properties.check_definition(org, new)
    holders = (repo for repo in org.repos.values() if name in repo.custom_properties)
    orphaned = [it for it in holders if not properties.fits(new, it.custom_properties[name])]
    if orphaned and org.settings.dropped_values_in_use == "refuse":
        raise refused("Allowed values that are in use cannot be removed")
    for repo in orphaned:
        del repo.custom_properties[name]
    org.properties[name] = new
    if new != old:
        call.emit("custom_property", "updated" if old else "created", definition=new)
    return Answer(200, new)


@route("DELETE", DEFINITION)
def delete_definition(call: Call) -> Answer:
    name = _own_name(call)
    found(call.org.properties.pop(name, None))
    for repo in call.org.repos.values():
        repo.custom_properties.pop(name, None)
    call.emit("custom_property", "deleted", definition={"property_name": name})
    return no_content()


def _shown(values: Values) -> list[Json]:
    return [{"property_name": name, "value": value} for name, value in values.items()]


@route("GET", ORG + "/properties/values", PERMISSION)
def list_values(call: Call) -> Answer:
    """An unset value is null here, and absent from the repository's own list."""

    def show(repo: Repo) -> Json:
        names = {"repository_name": repo.name, "repository_full_name": repo.full_name}
        return {"repository_id": repo.id, **names, "properties": _shown(values_of(repo))}

    return call.page(list(filter(call.credential.sees, call.org.repos.values())), show)


@route("GET", REPO + "/properties/values", "metadata")
def get_values(call: Call) -> Answer:
    return Answer(200, _shown({name: it for name, it in values_of(call.repo).items() if it}))


def _checked(call: Call, sent: Values) -> Values:
    """Values as they are stored. One that is refused fails the whole request."""
    known, checked = definitions(call.org), {}
    for given, value in sent.items():
        if (definition := known.get(name := _spelling(call, given))) is None:
            raise refused(f"Unexpected property '{given}'")
        for_org_actors = definition["values_editable_by"] == "org_actors"
        if for_org_actors and not call.credential.may(call.org, PERMISSION, "write"):
            raise ApiError(403, f"Actor doesn't have permissions to edit property '{name}'")
        if value is None and definition["require_explicit_values"]:
            raise refused(f"Property '{name}' requires an explicit value")
        if value is not None and not (value and properties.fits(definition, value)):
            raise refused(f"Value '{value}' is not allowed for property '{name}'")
        checked[name] = sorted(set(value)) if isinstance(value, list) else value
    return checked


def for_new_repository(call: Call) -> dict[str, Value]:
    """The values that a create gives."""
    values = _checked(call, call.value("custom_properties", dict[str, Value | None], {}))
    for name, definition in definitions(call.org).items():
        if definition["require_explicit_values"] and name not in values:
            raise refused(f"Property '{name}' requires an explicit value")
    return {name: value for name, value in values.items() if value}


def _set(call: Call, repos: list[Repo]) -> Answer:
    sent = call.value("properties", list[_Sent], stored=[])
    values = _checked(call, {each.property_name: each.value for each in sent})
    for repo in repos:
        before = values_of(repo)
        merged = {**repo.custom_properties, **values}
        repo.custom_properties = {name: value for name, value in merged.items() if value}
        if changed := {name: it for name, it in values_of(repo).items() if it != before[name]}:
            call.emit(
                "custom_property_values",
                "updated",
                repository=repo,
                new_property_values=_shown(changed),
                old_property_values=_shown({name: before[name] for name in changed}),
            )
    return no_content()


@route("PATCH", REPO + "/properties/values", "repository_custom_properties")
def set_values(call: Call) -> Answer:
    return _set(call, [call.repo])


@route("PATCH", ORG + "/properties/values", PERMISSION)
def set_values_of_many(call: Call) -> Answer:
    names = call.value("repository_names", list[str])
    if not 0 < len(names) <= MOST_IN_A_BATCH:
        raise refused(f"Give 1 to {MOST_IN_A_BATCH} repositories")
    named = (call.org.repos_by_name.get(name.lower()) for name in names)
    repos = [repo for repo in named if repo and call.credential.sees(repo)]
    if len(repos) < len(names):
        raise refused("Some repositories were not found")
    if any(repo.archived for repo in repos):
        raise archived()
    return _set(call, repos)
