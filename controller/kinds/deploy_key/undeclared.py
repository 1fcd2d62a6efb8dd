"""A repository's deploy keys, for `spec.undeclared.deployKeys`."""

from functools import partial

from controller.api.base import Object
from controller.api.reasons import Reason
from controller.github.reader import Reader
from controller.github.state import Repository
from controller.kinds.deploy_key import discover, remote
from controller.kinds.deploy_key.model import DeployKeySpec, DeployKeyStatus
from controller.lifecycle.discovery import Search
from controller.lifecycle.inventory import Among, Clue, Cut, Inventory, Thing
from controller.lifecycle.problems import Waiting

_Key = Object[DeployKeySpec, DeployKeyStatus]


async def _find(search: Search) -> list[Thing]:
    return [_key(search.scope.in_repository, each.held) for each in await discover.find(search)]


def _key(repository: Repository, held: remote.DeployKey) -> Thing:
    fingerprint = held.fingerprint

    def means_it(obj: _Key) -> bool:
        status = obj.status
        if fingerprint in (
            status.fingerprint,
            status.pending_create,
            *status.replaced_fingerprints,
        ):
            return True
        return _has_yet_to_tell(obj) and obj.spec.title.strip() == held.name

    unsure = Clue(Among.SIBLINGS, _has_yet_to_tell, "it may be the key in the source of {}")
    return Thing(
        name=held.name or fingerprint,
        # A bulk read has no ID, and titles need not be unique.
        key=fingerprint,
        declared_as=fingerprint,
        clues=(Clue(Among.SIBLINGS, means_it), unsure),
        removal=partial(_removal, repository, fingerprint),
    )


def _has_yet_to_tell(obj: _Key) -> bool:
    """Whether its key is in a Secret or ConfigMap, and status does not say which that is."""
    known = obj.status.has_identity and obj.status.applied_spec == obj.spec.fingerprint()
    return obj.spec.key_from is not None and not known


async def _removal(repository: Repository, fingerprint: str, github: Reader) -> Cut:
    for each in await github.read(remote.KEYS, repository):
        if each.fingerprint == fingerprint:
            return Cut(remote.remove(repository, each))
    raise Waiting(Reason.DEPENDENCY_UNAVAILABLE, "the key has just been removed")


KEYS = Inventory(collection="deployKeys", noun="deploy key", find=_find, bulk=(remote.KEYS.bulk,))
