"""What the chart and the Kustomize base offer: values, and the names of what they install."""

import json
import os
import subprocess

from sandbox.manager import CHECKOUT, load_manifests
from sandbox.tools import KUBERNETES, tool
from tests.release.schemas import flattened

CHART = CHECKOUT / "manifests" / "chart"
BASE = CHECKOUT / "manifests" / "base"
ON = {"enabled": True}
SCRAPER = {"kind": "ServiceAccount", "name": "prometheus", "namespace": "monitoring"}
EVERYTHING = {
    "replicaCount": 2,
    "metrics": {"serviceMonitor": ON, "readerBinding": ON | {"subjects": [SCRAPER]}},
    "webhook": ON | {"ingress": ON | {"host": "hooks.example.com"}},
    "grafanaDashboard": ON,
    "prometheusRule": ON,
    "networkPolicy": ON,
}


def default_values():
    [values] = load_manifests((CHART / "values.yaml").read_bytes())
    return values


def values_schema():
    return flattened(json.loads((CHART / "values.schema.json").read_text()))


def installed(home):
    return {
        "chart, defaults": _helm(home, "github-platform-operator", {}),
        "chart, everything on": _helm(home, "ops", EVERYTHING),
        "chart, nameOverride": _helm(home, "ops", {"nameOverride": "short"}),
        "chart, fullnameOverride": _helm(home, "ops", {"fullnameOverride": "full"}),
        "kustomize": _identities(subprocess.check_output([tool("kustomize"), "build", BASE])),
    }


def _helm(home, release, values):
    flags = ("--namespace=operators", f"--kube-version={KUBERNETES}", "--values=-")
    rendered = subprocess.check_output(
        [tool("helm"), "template", release, CHART, *flags],
        input=json.dumps(values).encode(),
        env={"HOME": str(home), "KUBECONFIG": os.devnull},
    )
    return _identities(rendered)


def _identities(rendered):
    return {_name(each): _identity(each) for each in load_manifests(rendered)}


def _name(obj):
    parts = obj["metadata"].get("namespace"), obj["metadata"]["name"]
    return f"{obj['kind']} {'/'.join(filter(None, parts))}"


def _identity(obj):
    """What an upgrade cannot change, or others' manifests refer to."""
    spec = obj.get("spec", {})
    selector = spec.get("selector") or spec.get("podSelector")
    containers = spec.get("template", {}).get("spec", {}).get("containers", [])
    parts = {
        # As text, because a selector that gains a label is another selector.
        "selector": selector and json.dumps(selector, sort_keys=True),
        "role": obj.get("roleRef", {}).get("name"),
        "ports": {each["name"]: each["port"] for each in spec.get("ports", [])},
        "containers": {
            each["name"]: {port["name"]: port["containerPort"] for port in each["ports"]}
            for each in containers
        },
    }
    return {name: part for name, part in parts.items() if part}
