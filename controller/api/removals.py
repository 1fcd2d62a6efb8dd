"""The provider's fields for removal limits: the limits, what is held, and the operator's ledger."""

from typing import Annotated

from msgspec import Meta

from controller.api.durations import DURATION_PATTERN
from controller.api.fields import Time, Value, doc

Duration = Annotated[str, Meta(max_length=32, pattern=DURATION_PATTERN)]


class RemovalLimits(Value, frozen=True, kw_only=True):
    limit: Annotated[
        int,
        Meta(ge=0, extra_json_schema={"default": 25}),
        doc("How many removals may go without approval within the window."),
    ] = 25
    repository_limit: Annotated[
        int,
        Meta(ge=0, extra_json_schema={"default": 3}),
        doc("How many of them may delete or archive a repository."),
    ] = 3
    window: Annotated[Duration, doc("For how long a removal counts after it has gone.")] = "1h"
    delay: Annotated[
        Duration, doc("How long each removal waits first, so that a burst is seen whole.")
    ] = "1m"


class HeldRemoval(Value, frozen=True, kw_only=True):
    kind: Annotated[str, doc("The object's kind.")]
    namespace: Annotated[str, doc("Its namespace.")]
    name: Annotated[str, doc("Its name.")]
    policy: Annotated[
        str, doc("The deletion policy that would be applied, `Edit`, `Prune` or `Offboard`.")
    ]
    subject: Annotated[str, doc("To what, by its name in GitHub.")]


class HeldRemovals(Value, frozen=True, kw_only=True):
    count: Annotated[int, doc("How many removals are held in the organisation.")]
    repositories: Annotated[int, doc("How many of them delete or archive a repository.")] = 0
    digest: Annotated[str, doc("Stands for these removals, in an approval or a cancellation.")]
    items: Annotated[tuple[HeldRemoval, ...], doc("The first 20, repositories first.")] = ()


class Decision(Value, frozen=True, kw_only=True):
    through: Annotated[int, doc("It covers the tickets up to this that no earlier one does.")]
    approved: Annotated[bool, doc("Otherwise they are cancelled.")] = False


class RecentRemovals(Value, frozen=True, kw_only=True):
    until: Annotated[Time, doc("When they stop counting.")]
    count: Annotated[int, doc("How many went without approval.")]
    repositories: Annotated[int, doc("How many of them were repositories.")] = 0


class Ledger(Value, frozen=True, kw_only=True):
    revision: Annotated[int, doc("Rises with each change. The highest copy is the true one.")] = 0
    held_through: Annotated[int, doc("Removals with a ticket up to this need a decision.")] = 0
    decided_through: Annotated[int, doc("A digest for the tickets up to this has been used.")] = 0
    cancelled_through: Annotated[
        int, doc("The last cancellation that let objects go, and left their things undeclared.")
    ] = 0
    salt: Annotated[str, doc("Random for each hold, so that no digest recurs.")] = ""
    decisions: Annotated[
        tuple[Decision, ...], doc("Approvals and cancellations that are still being carried out.")
    ] = ()
    recent: Annotated[tuple[RecentRemovals, ...], doc("What counts against the limits.")] = ()
