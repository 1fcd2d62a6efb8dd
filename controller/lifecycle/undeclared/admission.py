"""Says which collections an object may not watch, for want of an access rule for their kind."""

from collections.abc import Iterable, Sequence

from controller.api.base import Managed
from controller.api.reasons import Reason
from controller.lifecycle.decide import tenancy
from controller.lifecycle.decide.location import ParentChain
from controller.lifecycle.problems import Stalled
from controller.lifecycle.undeclared.listings import Listing


def not_admitted(listings: Iterable[Listing], obj: Managed, chain: ParentChain) -> list[Listing]:
    """What a policy has it watch needs no rule."""
    own = (it for it in listings if not obj.provenance.gives(f"undeclared.{it.collection}"))
    return [each for each in own if not tenancy.admitted(each.kind, obj, chain)]


def denial(denied: Sequence[Listing], chain: ParentChain) -> Stalled:
    fields = ", ".join(f"spec.undeclared.{each.collection}" for each in denied)
    kinds = " and ".join(dict.fromkeys(each.kind for each in denied))
    return Stalled(
        Reason.ACCESS_DENIED,
        f"{fields}: needs a rule in spec.access of the provider "
        f"{chain.provider.metadata.name} that admits {kinds} from this namespace",
    )
