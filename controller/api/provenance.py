"""What lists and policies make of an object. `lifecycle/expansion/` works it out.

A `Provenance` is in memory only, so nobody who may write objects can forge one.
"""

from enum import Enum, IntEnum, auto
from typing import Annotated, NamedTuple

from controller.api.fields import Value, doc
from controller.api.references import POLICY, Ref, policy_ref
from controller.kube.objects import LabelledMeta

# The reason for Ready=True of a generated object that leaves its resource to another.
OVERRIDDEN = "Overridden"


class Rank(IntEnum):
    """Of two objects for one resource, the higher manages it."""

    # It stands in for a repository's own object, and so is nobody's rival.
    ASIDE = 0
    DEFAULT = 1
    LISTED = 2
    HAND_WRITTEN = 3
    ENFORCED = 4


class Need(Enum):
    """How the stored object differs from the one that is generated."""

    NOTHING = auto()
    CREATE = auto()
    REPAIR = auto()
    DELETE = auto()
    # Whether it is still generated cannot be told yet.
    WAIT = auto()


class Given(Value, frozen=True, kw_only=True):
    name: Annotated[str, doc("A GitHubRepositoryPolicy that selects this repository.")]
    enforced: Annotated[tuple[str, ...], doc("The fields that it enforces.")] = ()
    defaults: Annotated[tuple[str, ...], doc("The fields that take its default.")] = ()
    overruled: Annotated[
        tuple[str, ...], doc("The enforced fields for which this spec has another value.")
    ] = ()
    conflicts: Annotated[
        tuple[str, ...], doc("What is left alone, as a policy of the same priority disagrees.")
    ] = ()
    digest: Annotated[str, doc("Fingerprint of the values that it gives.")] = ""


class Generated(Value, frozen=True, kw_only=True):
    policy: Annotated[str, doc("The GitHubRepositoryPolicy that last yielded this object.")]
    entry: Annotated[str, doc("Fingerprint of its entry in `resources`.")] = ""
    enforced: Annotated[bool, doc("Whether that entry is enforced.")] = False
    deletion_policy: Annotated[str, doc("What that entry says of its removal.")] = ""


class PolicyVisibility(Value, frozen=True, kw_only=True):
    value: Annotated[str, doc("What policies give. Absent once they have ceased to.")] = ""
    enforced: Annotated[bool, doc("The spec's own value needs approval to take its place.")] = False
    reached: Annotated[bool, doc("GitHub has had it, so putting it back needs no approval.")] = (
        False
    )


class Provenance(NamedTuple):
    # The object whose list yields it, or the policy.
    maker: Ref | None = None
    rank: Rank = Rank.HAND_WRITTEN
    need: Need = Need.NOTHING
    # The value of its `generated` annotation.
    origin: str = ""
    # Of a policy's object: what status has to remember, and where its Secrets are.
    generated: Generated | None = None
    source_namespace: str = ""
    # The repository that policies have it for.
    subject: str = ""
    # Of an entry's object: the ID of that repository, or 0 while it is not known.
    subject_id: int = 0
    # Of a repository: what the policies give, and why that makes no valid spec.
    policies: tuple[Given, ...] = ()
    mistake: str = ""
    # Policies cannot be applied to it just now, so what they may enforce is left alone.
    withheld: bool = False
    # It only observes because the repository's own object says so.
    rests: bool = False
    # Its status speaks of another spec, though the generation is the same.
    behind: bool = False

    @property
    def trusted(self) -> bool:
        """Whether it needs no access rule, since only those who write providers write policies."""
        return self.maker is not None and self.maker.kind == POLICY

    @property
    def governors(self) -> set[Ref]:
        """The lists' objects and the policies whose status counts this object."""
        return {*filter(None, [self.maker]), *(policy_ref(each.name) for each in self.policies)}

    def gives(self, field: str) -> bool:
        """Whether the value at this dotted path is a policy's."""
        return any(field in each.enforced or field in each.defaults for each in self.policies)

    def enforces(self, field: str) -> bool:
        return any(field in each.enforced for each in self.policies)


HAND_WRITTEN = Provenance()


class ExpandedMeta(LabelledMeta, frozen=True, gc=False):
    provenance: Provenance = HAND_WRITTEN
