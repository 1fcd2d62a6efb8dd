"""The repositories that something of the organisation's applies to, given as references.

While one reference cannot be resolved, no repository is dropped: it may stand for any of them.
"""

from dataclasses import dataclass, replace

from controller.api.base import Managed
from controller.api.references import (
    REPOSITORY,
)
from controller.github.reader import Reader
from controller.lifecycle.change import Difference
from controller.lifecycle.cluster import Cluster, Selection


@dataclass(frozen=True, slots=True)
class Selected:
    """What a spec's list of repositories comes to in the cluster."""

    selection: Selection
    cluster: Cluster

    async def wanted(
        self, github: Reader, current: frozenset[int]
    ) -> tuple[frozenset[int], tuple[str, ...]]:
        """The IDs to have in place of `current`, and why each other reference is not among them."""
        ids, faults = set(), list(self.selection.faults)
        for number, name in self.selection.found:
            if number in current or await github.repositories.is_here(number):
                ids.add(number)
            else:
                faults.append(f"GitHub does not show the repository {name}")
        return frozenset(ids | current if faults else ids), tuple(faults)

    def with_names(self, difference: Difference) -> Difference:
        """Shows objects' names in place of IDs, which say little to a person and may be made up."""
        old, new = (
            side and sorted(map(self._name, side), key=str)
            for side in (difference.old, difference.new)
        )
        return replace(difference, display=(old, new))

    def _name(self, number: int) -> str | int:
        objects = self.cluster.recording(REPOSITORY, number)
        return min((each.metadata.name for each in objects), default=number)


def selected(obj: Managed, cluster: Cluster) -> Selected:
    """Resolves the repositories among what the spec `uses`."""
    refs = (ref for ref in obj.spec.uses(obj.metadata.namespace) if ref.kind == REPOSITORY)
    return Selected(cluster.select(refs), cluster)
