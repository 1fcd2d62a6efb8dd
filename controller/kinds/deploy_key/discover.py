"""Lists a repository's deploy keys, and writes each as a spec."""

import hashlib
from functools import partial

from controller.api.references import RepositoryRef
from controller.kinds.deploy_key.model import DeployKeySpec
from controller.kinds.deploy_key.remote import KEYS, DeployKey
from controller.lifecycle.discovery import Discovered, Discovery, Search


async def find(search: Search) -> list[Discovered]:
    repository, found = search.scope.in_repository, []
    listed = await search.github.read(KEYS, repository)
    for each in sorted(listed, key=lambda each: (each.name.lower(), each.key)):
        # Titles need not be unique, so something of the key itself tells the objects apart.
        name = f"{each.name}-{hashlib.sha256(each.fingerprint.encode()).hexdigest()[:6]}"
        label = f"deploy key {each.name or each.fingerprint} of {repository.name}"
        found.append(Discovered(name, each.id, label, partial(_spec, each), held=each))
    return found


async def _spec(held: DeployKey, search: Search) -> DeployKeySpec:
    return DeployKeySpec(
        repository_ref=RepositoryRef(name=search.parent_name),
        title=held.name,
        key=held.key,
        read_only=held.read_only,
    )


DISCOVERY = Discovery("deploy keys", find)
