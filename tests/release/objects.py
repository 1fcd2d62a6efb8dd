"""A release's objects: the short form that the scenario has, and putting stored ones back."""

import base64
import http.client
import json
from contextlib import closing
from urllib.parse import urlsplit

from sandbox.kube import reference
from sandbox.manager import API_VERSION
from tests.release.releases import API_URL, read
from tests.support.invariants import condition

NAMESPACE = "default"
PROVIDER = "GitHubProviderConfig"
OPERATOR_STATUS = reference(API_VERSION, "GitHubOperatorStatus", "cluster")
ETCD_TIMEOUT = 60


def label(obj):
    return f"{obj['kind']} {obj['metadata']['name']}"


def manifests(specs):
    """From `{"Kind name": spec}`."""
    return [_manifest(*name.split(), spec) for name, spec in specs.items()]


def _manifest(kind, name, spec):
    if kind in ("Secret", "ConfigMap"):
        field = "stringData" if kind == "Secret" else "data"
        return reference("v1", kind, name, NAMESPACE) | {field: spec}
    return reference(API_VERSION, kind, name, "" if kind == PROVIDER else NAMESPACE) | {
        "spec": spec
    }


def is_managed(obj):
    """Whether the operator holds it with a finalizer, and gives it a Ready condition."""
    return obj["apiVersion"] == API_VERSION and obj["kind"] != OPERATOR_STATUS["kind"]


def ready_reason(obj):
    return condition(obj).get("reason")


def readdressed(value, old, new):
    return json.loads(json.dumps(value).replace(old, new))


def stored(release, api_url):
    return readdressed(read(release, "objects"), API_URL, api_url)


def restore(cluster, objects):
    """Write the objects straight into etcd, as restoring a backup does.

    The API server would give each a new UID and generation. But `valueDigest` is salted with the
    UID, and a status counts only for the generation that it names.
    """
    address = urlsplit(cluster._etcd_url).netloc
    with closing(http.client.HTTPConnection(address, timeout=ETCD_TIMEOUT)) as etcd:
        for obj in objects:
            entry = {"key": _etcd_key(cluster, obj), "value": json.dumps(obj)}
            encoded = {name: base64.b64encode(it.encode()).decode() for name, it in entry.items()}
            etcd.request("POST", "/v3/kv/put", json.dumps(encoded))
            response = etcd.getresponse()
            answer = response.read()
            assert response.status == http.client.OK, answer


def _etcd_key(cluster, obj):
    group = obj["apiVersion"].rpartition("/")[0]
    plural = cluster.client.path(obj, collection=True).rpartition("/")[2]
    parts = (group, plural, obj["metadata"].get("namespace"), obj["metadata"]["name"])
    return "/".join(["/registry", *filter(None, parts)])
