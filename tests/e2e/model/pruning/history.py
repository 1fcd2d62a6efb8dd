"""What a pruning script has done, and when. Times are `time.time()`, as in GitHub's request log."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

NEVER = math.inf


@dataclass(eq=False)
class Declaration:
    """One object's word for one thing."""

    thing: object
    manifest: dict
    active: bool
    # Just after the API server took it, and just before it was asked to delete it.
    stored: float
    ended: float = NEVER


@dataclass
class Loss:
    """A fork that was there at one time and gone at another, and the request that deleted it."""

    request: str
    after: float
    before: float


@dataclass
class History:
    declarations: list = field(default_factory=list)
    # What was in GitHub before the first step.
    present: set = field(default_factory=set)
    # For each thing, just before a person created it, and just after it was there.
    made: dict = field(default_factory=lambda: defaultdict(list))
    # For each thing, just after a person removed it.
    unmade: dict = field(default_factory=lambda: defaultdict(list))
    # For each place, just before an object set it to `Remove`.
    switched_on: dict = field(default_factory=lambda: defaultdict(list))
    # When every object vanished.
    restored: float = NEVER
    # The thing that each ID has been seen to name.
    marks: dict = field(default_factory=dict)
    losses: list = field(default_factory=list)

    def living(self, thing=None):
        return [it for it in self.declarations if it.ended == NEVER and thing in (None, it.thing)]

    def may_have_existed(self, thing, by):
        declared = (it.stored - 1 for it in self.declarations if it.thing == thing)
        made = (began for began, _ in self.made[thing])
        return thing in self.present or any(at < by for at in (*declared, *made))

    def epoch(self, at):
        """Since when the operator may remember anything."""
        return self.restored if self.restored < at else 0.0


def covered_since(declarations, at):
    """Since when one or another has been there without a break, or NEVER if none is there now."""
    since = min((it.stored for it in declarations if it.stored < at < it.ended), default=NEVER)
    return since if since == NEVER else min(since, covered_since(declarations, since))
