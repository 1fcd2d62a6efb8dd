"""Finds the cluster: `--kubeconfig`, then KUBECONFIG, then the pod, then ~/.kube/config."""

import os
import ssl
from dataclasses import replace
from pathlib import Path

from controller.kube.credentials import Credentials, read_file, token_file
from controller.kube.endpoint import Endpoint, proxy_from_environment
from controller.kube.errors import ConfigError
from controller.kube.tls import client_context

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
DEFAULT_KUBECONFIG = "~/.kube/config"


def find_endpoint(kubeconfig: str = "", service_account: Path = SERVICE_ACCOUNT) -> Endpoint:
    named = kubeconfig or os.environ.get("KUBECONFIG", "")
    if not named and os.environ.get("KUBERNETES_SERVICE_HOST"):
        endpoint = _in_cluster(service_account)
    else:
        endpoint = _from_kubeconfig(named)
    return replace(
        endpoint,
        namespace=_pod_namespace(service_account) or endpoint.namespace or "default",
        proxy=endpoint.proxy or proxy_from_environment(endpoint.server),
    )


def _from_kubeconfig(named: str) -> Endpoint:
    paths = [Path(p).expanduser() for p in (named or DEFAULT_KUBECONFIG).split(os.pathsep) if p]
    if not (present := [path for path in paths if path.exists()]):
        raise ConfigError(
            f"the kubeconfig {named} does not exist"
            if named
            else "no cluster is configured: pass --kubeconfig, set KUBECONFIG, "
            f"create {DEFAULT_KUBECONFIG} or run in a pod"
        )
    # Imported here because the `kubernetes` package takes 24 MiB, and a pod does not need it.
    from controller.kube.kubeconfig import read_kubeconfig

    return read_kubeconfig(present)


def _in_cluster(service_account: Path) -> Endpoint:
    host = os.environ["KUBERNETES_SERVICE_HOST"]
    port = os.environ.get("KUBERNETES_SERVICE_PORT") or "443"
    authority = service_account / "ca.crt"
    try:
        tls = client_context(read_file(authority, "service account's authority"))
    except (ssl.SSLError, ValueError):
        raise ConfigError(f"{authority} does not hold a PEM certificate") from None
    return Endpoint(
        server=f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}",
        tls=tls,
        credentials=Credentials(token_file(service_account / "token")),
    )


def _pod_namespace(service_account: Path) -> str:
    try:
        return (service_account / "namespace").read_text().strip()
    except OSError:
        return ""
