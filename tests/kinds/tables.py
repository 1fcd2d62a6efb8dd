"""For table tests of a kind's pure half: from a spec and what was observed, to the requests."""

import msgspec
import pytest

from controller.api.base import Object
from controller.api.provider import ProviderSpec, ProviderStatus
from controller.github.state import Environment, Repository, Scope, Team, User
from controller.kube.objects import ObjectMeta
from controller.lifecycle import comparison
from controller.lifecycle.cluster import Cluster
from controller.lifecycle.decide.location import ParentChain
from controller.lifecycle.kind import Resolved
from tests.kinds.engine import empty_cache

ACME, ANN = User(1, "acme"), User(2, "ann")
API = Repository(10, "api", ACME)
CREW = Team(20, "crew", "Crew", privacy="closed", organization_id=ACME.id)
PRODUCTION = Environment(30, "production")
IN_ORGANIZATION = Scope("acme")
IN_API = Scope("acme", API)
IN_PRODUCTION = Scope("acme", API, PRODUCTION)
IN_CREW = Scope("acme", team=CREW)

_KEY = {"namespace": "n", "name": "s", "key": "k"}
_PROVIDER = Object(
    ObjectMeta(name="default"),
    msgspec.convert({"organization": "acme", "credentials": {"secretRef": _KEY}}, ProviderSpec),
    ProviderStatus(),
)


def rows(names, table):
    """Parametrises a test with `{what the row shows: its values}`."""
    return pytest.mark.parametrize(names, table.values(), ids=list(table))


def outcome(found):
    """The reason why nothing can be sent, or else each request as (method and path, body)."""
    if found.obstacle:
        return found.obstacle.reason
    requests = (change.request for change in found.changes)
    return [(f"{it.method} {it.path}", _as_sent(it.body)) for it in requests]


class Table:
    """One object of a kind. Each call lays a row's `spec` and `status` over it."""

    def __init__(self, kind, scope, **spec):
        self._kind, self._scope, self._spec = kind, scope, spec

    def diff(self, observed, **given):
        return outcome(self.compare(observed, **given))

    def delete(self, observed, **given):
        return outcome(self.compare(observed, deleting=True, **given))

    def spec(self, fields):
        merged = {name: it for name, it in (self._spec | fields).items() if it is not None}
        return msgspec.convert(merged, self._kind.model.spec)

    def compare(self, observed, spec=None, status=None, source=None, inputs=None, **flags):
        """`inputs` is a function that amends what `resolve` finds in an empty cluster.

        `source` is the value of the spec's source, or of each by its field.
        """
        scope = flags.pop("scope", self._scope)
        stored = msgspec.convert(status or {}, self._kind.model.status)
        obj = Object(ObjectMeta(name="object", namespace="n"), self.spec(spec or {}), stored)
        resolved = None
        if not flags.get("deleting"):
            fields = obj.spec.sources("n")
            sources = source if isinstance(source, dict) else dict.fromkeys(fields, source)
            cluster = Cluster(empty_cache(), ParentChain(_PROVIDER, ()), sources)
            resolved = self._kind.resolve(obj, cluster)
        resolved = inputs(resolved) if inputs else resolved
        whole = Resolved(obj.metadata, obj.spec, obj.status, scope, resolved, **flags)
        return comparison.diff(self._kind, whole, observed)


def _as_sent(body):
    return msgspec.json.decode(msgspec.json.encode(body))
