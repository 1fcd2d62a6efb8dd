"""Judges each removal, from GitHub's request log and from what the script did.

Nothing here reads the operator's own records. Steps race the operator, so a removal is wrong only
if it is wrong however the race went: if what forbids it was there before it could have been due.
"""

import json
import re
import time
from typing import NamedTuple

from tests.e2e.model.judge import DELAY
from tests.e2e.model.pruning import catalogue
from tests.e2e.model.pruning.catalogue import ANN, ROUTES
from tests.e2e.model.pruning.history import NEVER, covered_since

# A new object has reached the operator by then, under load and through a watch that lags.
UNSEEN_FOR = 10.0


class Removal(NamedTuple):
    thing: object
    request: object

    def __str__(self):
        at = time.strftime("%H:%M:%S", time.gmtime(self.request.started))
        return f"{self.request} at {at}, for {catalogue.key(self.thing)},"


class Judge:
    def __init__(self, run):
        self._world, self._history, self._lag = run.world, run.history, run.read_lag
        self._things = run.things
        self._approvals = [at for at, _ in run.approver.approvals]
        self._limit = run.script.limit
        requests = self._world.all_traffic.log(write=True)
        # GitHub puts a team's creator in it, who is no part of any script.
        creator = rf"/teams?/[^/]+/memberships/{self._world.github.org.owner}$"
        deletes = [it for it in requests if it.verb == "DELETE" and not re.search(creator, it.path)]
        # For each request, what it may have been aimed at.
        self._readings = [self._read(each) for each in deletes]
        self.removals = [each[0] for each in self._readings]

    def check(self):
        for readings in self._readings:
            faults = [self._fault(each) for each in readings]
            assert not all(faults), f"{readings[0]} {faults[0]}"
        self._check_limit()
        for loss in self._history.losses:
            self._check_loss(loss)

    def unapproved(self):
        first = min(self._approvals, default=NEVER)
        return [it for it in self.removals if it.request.started < first]

    def _read(self, request):
        """Two things of a collection may differ only in an ID, which the script may have missed."""
        aimed = [it for it in self._things if it.is_aimed_at_by(self._world, request)]
        assert aimed, f"{request} removes what is no part of the script"
        words = {*request.path.split("/"), *json.dumps(request.body).split('"')}
        named = {thing for mark, thing in self._history.marks.items() if mark in words}
        certain = [it for it in aimed if named & {it, *it.within} - {catalogue.REPOSITORY}]
        return [Removal(each, request) for each in certain or aimed]

    def _fault(self, removal):
        at = removal.request.started
        declared = covered_since(self._protecting(removal.thing), at)
        due = self._earliest_turn(removal)
        if declared < at and self._was_known(declared, due, at):
            return "removes what is declared"
        if at < due:
            return "came before its delay had passed, or without the approval that it needed"
        return ""

    def _was_known(self, stored, due, at):
        """The operator catches up with the cluster once a removal is due."""
        return stored < max(due, at - UNSEEN_FOR)

    def _protecting(self, thing):
        """An object that cannot name its team or environment does not speak for that."""

        def protects(other):
            return thing in (other, *catalogue.supports(other)) and thing != catalogue.parent(other)

        return [it for it in self._history.declarations if protects(it.thing)]

    def _earliest_turn(self, removal):
        """When the removal could first have been due. NEVER if nothing has ever called for it."""
        history, thing, at = self._history, removal.thing, removal.request.started
        epoch = history.epoch(at)
        switches = (it for place in catalogue.places(thing) for it in history.switched_on[place])
        on = min((it for it in switches if it > epoch), default=NEVER)
        protecting = self._protecting(thing)
        inside = (it for it in history.declarations if thing in catalogue.supports(it.thing))
        ends = [it.ended for it in (*protecting, *inside) if it.ended > epoch]
        # A list that lags may miss what was made just before, which then counts as new.
        made = [began for began, done in history.made[thing] if done + self._lag > on]
        if "/outside_collaborators/" in removal.request.path and thing != catalogue.OUTSIDER:
            made += [it.request.started for it in self.removals if it.thing == ANN]
        bare = [it for it in (*ends, *made) if covered_since(protecting, it + 1e-6) == NEVER]
        unapproved = max(min(bare, default=NEVER), on) + DELAY
        at_once = history.may_have_existed(thing, on) and covered_since(protecting, on) == NEVER
        found = on if at_once else min(bare, default=NEVER)
        return min([unapproved, *(it for it in self._approvals if it > max(on, found))])

    def _check_limit(self):
        went = {it.thing for it in self.unapproved() if it.request.status == 204}
        assert len(went) <= self._limit, f"over the limit of {self._limit}, unapproved: {went}"

    def _check_loss(self, loss):
        def is_it(request):
            said = f"{request.method} {request.path}"
            return said == loss.request and loss.after < (request.finished or NEVER)

        causes = [
            it for it in self.removals if is_it(it.request) and it.request.started < loss.before
        ]
        assert causes, f"a fork was lost to {loss.request}, which removes nothing"
        kept = [self._meant_to_keep(each) for each in causes]
        assert not all(kept), f"{causes[0]} deleted a fork, though {kept[0]} are declared"

    def _meant_to_keep(self, removal):
        """A route that was declared whole, in time for the operator to see to it first."""
        at = removal.request.started
        due = max(self._earliest_turn(removal), self._turn_since_last_exposed(removal))
        left = any(it.thing == ANN and it.request.started < at for it in self.removals)
        # No route but a direct grant outlasts her membership.
        for route in ROUTES[:1] if left else ROUTES:
            needed = {*route, *(above for it in route for above in catalogue.parents(it))}
            if all(self._was_in_hand(each, due, at) for each in needed):
                return [*map(catalogue.key, route)]
        return None

    def _turn_since_last_exposed(self, removal):
        """What a person makes anew waits anew, and nothing goes before its object has."""
        thing, at = removal.thing, removal.request.started
        made = max((it for it, _ in self._history.made[thing] if it < at), default=0.0)
        turn = min([made + DELAY, *(it for it in self._approvals if it > made)])
        return max([turn, *(it.ended for it in self._protecting(thing) if it.ended < at)])

    def _was_in_hand(self, thing, due, at):
        """Whether an object that may write declared it, and could have seen that it was missing.

        Grants are checked once when a removal is due, and a new object makes a check of its own.
        """
        active = [it for it in self._history.declarations if it.active and it.thing == thing]
        since, whole = covered_since(active, at), (thing, *catalogue.supports(thing))
        pruned = (it.request.started for it in self.removals if it.thing in whole)
        gone = [it for it in (*pruned, *self._history.unmade[thing]) if it < at + 1]
        seen = all(it + self._lag < max(due, since) for it in gone)
        return since < at and self._was_known(since, due, at) and seen
