"""Reads kubeconfig files with the `kubernetes` package, and works around its faults.

The package merges the files and runs exec plugins and auth providers. Its own loader is not
used for the rest, because it takes the current context from the last file where kubectl takes
the first, writes keys to temporary files, reads a token file only once, and carries on
anonymously when a plugin fails. A kubeconfig is never written to, or quoted in an error.
"""

# The package claims to be typed, but its config modules are not.
# mypy: allow-untyped-calls

import asyncio
import base64
import math
import os
import ssl
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml
from kubernetes.aio.client.configuration import Configuration
from kubernetes.aio.config.config_exception import ConfigException
from kubernetes.aio.config.exec_provider import ExecProvider
from kubernetes.aio.config.kube_config import KubeConfigLoader, KubeConfigMerger

from controller.kube.credentials import (
    REREAD_INTERVAL,
    Credential,
    Credentials,
    Source,
    bearer,
    fixed,
    read_file,
    token_file,
)
from controller.kube.endpoint import Endpoint
from controller.kube.errors import ConfigError
from controller.kube.tls import client_context, load_key_pair

PLUGIN_TIMEOUT = 120.0  # long enough for a person to finish a login in a browser
EXPIRY_MARGIN = 10.0  # so that a token does not expire on its way to the server

Node = Any  # the package's untyped ConfigNode: a mapping that knows which file it came from


def read_kubeconfig(paths: Sequence[Path]) -> Endpoint:
    names = os.pathsep.join(map(str, paths))
    try:
        return _endpoint(KubeConfigMerger(names))
    except yaml.MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = f"it is not valid YAML{line}"
    except ssl.SSLError:
        problem = "a certificate or key is not valid PEM, or the two do not match"
    except (ConfigError, ConfigException, OSError) as error:
        problem = str(error)
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError):
        problem = "it is empty or malformed"
    raise ConfigError(f"cannot use the kubeconfig {names}: {problem}")


def _endpoint(merged: Node) -> Endpoint:
    chosen = (file.get("current-context") for file in merged.config_files.values())
    if not (current := next(filter(None, chosen), None)):
        raise ConfigError("it sets no current-context")
    context = merged.config["contexts"].get_with_name(current)["context"]
    cluster = merged.config["clusters"].get_with_name(context["cluster"])["cluster"]
    server = urlsplit(cluster["server"])
    if server.scheme not in ("http", "https") or not server.hostname or server.port == 0:
        raise ConfigError("the cluster's server is not an http or https URL")
    tls = client_context(
        _pem(cluster, "certificate-authority"),
        verify=not cluster.safe_get("insecure-skip-tls-verify"),
    )
    source = fixed("")
    if name := context.safe_get("user"):
        user = merged.config["users"].get_with_name(name)
        if user.safe_get("user"):
            loader = KubeConfigLoader(merged.config, current, config_base_path=None)
            source = _user(user["user"], tls, loader)
    return Endpoint(
        server=server.geturl().rstrip("/"),
        tls=tls,
        credentials=Credentials(source),
        namespace=context.safe_get("namespace") or "",
        tls_server_name=cluster.safe_get("tls-server-name"),
        proxy=cluster.safe_get("proxy-url"),
    )


def _user(user: Node, tls: ssl.SSLContext, loader: KubeConfigLoader) -> Source:
    if user.safe_get("as"):
        # Refuse it: ignoring it would act with the real user's rights, which are usually wider.
        raise ConfigError("impersonation (`as`) is not supported")
    if certificate := _pem(user, "client-certificate"):
        load_key_pair(tls, certificate, _pem(user, "client-key") or b"")
    if user.safe_get("tokenFile"):
        return token_file(_path(user, "tokenFile"))
    if user.safe_get("token"):
        return fixed(bearer(user["token"], "the user's `token`"))
    if user.safe_get("exec"):
        return _exec_plugin(user["exec"], tls)
    if user.safe_get("auth-provider") or user.safe_get("username"):
        return _legacy_login(loader)
    return fixed("")


def _path(node: Node, field: str) -> Path:
    return Path(node.path).parent / str(node[field])


def _pem(node: Node, field: str) -> bytes | None:
    if inline := node.safe_get(f"{field}-data"):
        return base64.b64decode(inline)
    return read_file(_path(node, field), field) if node.safe_get(field) else None


def _exec_plugin(config: Node, tls: ssl.SSLContext) -> Source:
    plugin = ExecProvider(config)
    if os.sep in config["command"]:
        plugin.args[0] = str(_path(config, "command").absolute())
    origin = f"the credential plugin {config['command']}"

    async def source() -> Credential:
        try:
            async with asyncio.timeout(PLUGIN_TIMEOUT):
                return _plugin_credential(await plugin.run(), tls, origin)
        except TimeoutError:
            raise ConfigError(f"{origin} gave no answer in {PLUGIN_TIMEOUT:.0f}s") from None
        except (ConfigException, OSError) as error:
            raise ConfigError(f"{origin} failed: {error}") from None
        except (AttributeError, KeyError, TypeError, ValueError):
            raise ConfigError(f"{origin} printed a malformed ExecCredential") from None

    return source


def _plugin_credential(status: dict[str, str], tls: ssl.SSLContext, origin: str) -> Credential:
    lifetime = math.inf
    if expiry := status.get("expirationTimestamp"):
        left = datetime.fromisoformat(expiry) - datetime.now(UTC)
        lifetime = left.total_seconds() - EXPIRY_MARGIN
    if certificate := status.get("clientCertificateData"):
        load_key_pair(tls, certificate.encode(), status["clientKeyData"].encode())
        if not status.get("token"):
            return Credential("", lifetime)
    return Credential(bearer(status.get("token", ""), f"the output of {origin}"), lifetime)


def _legacy_login(loader: KubeConfigLoader) -> Source:
    """A source that logs in with an OIDC or GCP auth provider, or with a password."""

    async def source() -> Credential:
        configuration = Configuration()
        try:
            await loader.load_and_set(configuration)
            return Credential(configuration.api_key["BearerToken"], REREAD_INTERVAL)
        except Exception as error:  # each provider raises what it likes, and may quote a token
            kind = type(error).__name__
            raise ConfigError(f"the kubeconfig's user could not log in ({kind})") from None

    return source
