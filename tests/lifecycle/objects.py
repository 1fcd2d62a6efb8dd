"""Objects as the operator's cache holds them, for tests that need no cluster.

A builder gives an object that has never been reconciled. With `number`, it has recorded that ID in
the organisation acme and is Ready. Other keyword arguments are laid over the spec.
"""

import json

from msgspec.structs import replace

from controller.api.base import Condition, Named
from controller.api.references import Ref
from controller.cli.crds import MODELS
from controller.lifecycle.object_cache import ObjectCache
from controller.runtime.store import Store

API_URL = "http://127.0.0.1"
HOME = {"providerConfigRef": "default", "organization": "acme", "apiURL": API_URL}
# The ID that `in_repository` gives.
REPOSITORY_ID = 1

_BY_KIND = {model.kind: model for model in MODELS}
_BY_STATUS = {model.status: model for model in MODELS}


def model_of(obj):
    return _BY_STATUS[type(obj.status)]


def kind_of(obj):
    return model_of(obj).kind


def ref_of(obj):
    return Ref(kind_of(obj), obj.metadata.key)


def cache_of(*objects):
    """A cache with the default provider in it. An object replaces an earlier one of its name."""
    cache = ObjectCache({kind: Store() for kind in _BY_KIND})
    for obj in (provider(), *objects):
        put(cache, obj)
    return cache


def put(cache, obj):
    cache.stores[kind_of(obj)].watched_change(obj.metadata.key, obj)


def remove(cache, obj):
    cache.stores[kind_of(obj)].watched_change(obj.metadata.key, None)


def build(kind, meta, spec, recorded=None):
    """`meta` is the object's name, or `namespace/name`."""
    model = _BY_KIND[kind]
    namespace, _, name = meta.rpartition("/")
    metadata = {
        "name": name,
        "namespace": (namespace or "default") if model.namespaced else "",
        "uid": f"{kind}/{meta}",
        "generation": 1,
        "creationTimestamp": "2030-01-01T00:00:00Z",
        "finalizers": [model.finalizer],
    }
    status = HOME | recorded if recorded else {}
    obj = model.decode(json.dumps({"metadata": metadata, "spec": spec, "status": status}))
    return ready(obj) if recorded else obj


def provider(meta="default", **spec):
    token = {"namespace": "default", "name": "credential", "key": "token"}
    usual = {"organization": "acme", "apiURL": API_URL, "credentials": {"secretRef": token}}
    return ready(build("GitHubProviderConfig", meta, usual | spec))


def repository(name="api", number=0, *, meta=None, **spec):
    recorded = number and {"repositoryId": number, "name": name, "declaredName": name}
    usual = {"providerConfigRef": "default", "name": name}
    return build("GitHubRepository", meta or name, usual | spec, recorded)


def team(name="crew", number=0, *, meta=None, **spec):
    usual = {"providerConfigRef": "default", "name": name}
    recorded = number and {"teamId": number, "slug": name}
    return build("GitHubTeam", meta or name, usual | spec, recorded)


def member(login="ann", number=0, **spec):
    usual = {"providerConfigRef": "default", "username": login, "role": "member"}
    recorded = number and {"userId": number, "username": login, "role": "member"}
    return build("GitHubOrganizationMember", login, usual | spec, recorded)


def membership(parent, login="ann", number=0, **spec):
    usual = {"teamRef": {"name": parent.metadata.name}, "username": login, "role": "member"}
    within = {"teamId": parent.status.team_id, "teamSlug": parent.status.slug}
    recorded = number and {"userId": number, "username": login, "role": "member", **within}
    return build("GitHubTeamMembership", login, usual | spec, recorded)


def in_repository(kind, meta, spec, recorded):
    """An object whose parent is `repository("api", REPOSITORY_ID)`."""
    within = {"repository": "api", "repositoryId": REPOSITORY_ID}
    usual = {"repositoryRef": {"name": "api"}}
    return build(kind, meta, usual | spec, recorded and within | recorded)


def environment(name="production", number=0, *, meta=None, **spec):
    recorded = number and {"environmentId": number, "environment": name}
    return in_repository("GitHubEnvironment", meta or name, {"name": name} | spec, recorded)


def grant(slug="crew", number=0, *, meta=None, **spec):
    recorded = number and {"teamId": number, "teamSlug": slug, "permission": "push"}
    usual = {"teamSlug": slug, "permission": "push"}
    return in_repository("GitHubRepositoryTeamAccess", meta or slug, usual | spec, recorded)


def variable(parent, meta="region", *, recorded=False, **spec):
    """The variable REGION in a repository or an environment."""
    field = kind_of(parent).removeprefix("GitHub").lower() + "Ref"
    value = {} if "valueFrom" in spec else {"value": "eu"}
    usual = {"name": "REGION", "target": {field: {"name": parent.metadata.name}}, **value}
    if not recorded:
        return build("GitHubActionsVariable", meta, usual | spec)
    obj = build("GitHubActionsVariable", meta, usual | spec, {"variableName": "REGION"})
    own = Named(parent.status.external_id, parent.status.scope_name)
    scope_ref = parent.status.scope_ref.inside(kind_of(parent), own)
    return replace(obj, status=obj.status.in_scope(scope_ref))


def with_status(obj, **fields):
    return replace(obj, status=replace(obj.status, **fields))


def with_metadata(obj, **fields):
    return replace(obj, metadata=replace(obj.metadata, **fields))


def edited(obj, **fields):
    """The next generation, which status does not speak of yet. Fields have their Python names."""
    newer = with_metadata(obj, generation=obj.metadata.generation + 1)
    return replace(newer, spec=replace(obj.spec, **fields))


def older(obj):
    return with_metadata(obj, creation_timestamp="2020-01-01T00:00:00Z")


def deleting(obj):
    return with_metadata(obj, deletion_timestamp="2030-01-02T00:00:00Z")


def observing(obj):
    return with_status(obj, observing=True)


def ready(obj):
    return _concluded(obj, "Ready", _condition("Ready", "True", "Available"))


def not_ready(obj, reason, *, stalled=False):
    second = _condition("Stalled" if stalled else "Reconciling", "True", reason)
    return _concluded(obj, "Degraded", _condition("Ready", "False", reason), second)


def _condition(kind, status, reason):
    return Condition(type=kind, status=status, reason=reason, message="", last_transition_time="")


def _concluded(obj, phase, *conditions):
    generation = obj.metadata.generation
    return with_status(obj, conditions=conditions, phase=phase, observed_generation=generation)
