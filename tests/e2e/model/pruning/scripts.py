"""Pruning scripts: what happens to one organisation, as data that JSON can hold."""

import random
from typing import Literal

import msgspec

from sandbox.github import effects
from tests.e2e.model.pruning import catalogue
from tests.e2e.model.pruning.catalogue import ANN, OUTSIDER, PAIRS, ROUTES, key
from tests.e2e.model.scripts import FAULTS, BaseStep, Decide, Fault, Wait

LISTS = (
    "/(collaborators|invitations|members|teams|users|repos|keys|hooks|rulesets|secrets|variables)$"
)
NESTED = (
    *("Repository.collaborators", "Repository.deployKeys", "Repository.branchProtectionRules"),
    *("Repository.labels", "Repository.environments", "Team.members", "Team.repositories"),
)
# Answers that are less than the whole: the simulator's settings, or else what a list is met with.
PARTIAL_ANSWERS = {
    "forbidden fields": {"graphql_forbidden_fields": NESTED},
    "resource limits": {"graphql_resource_limit_above": 0},
    "queries time out": {"graphql_timeout_above": 0, "graphql_timeout_status": 200},
    "no GraphQL": {"graphql": "forbidden"},
    "lists are forbidden": effects.Respond(403),
    "lists are not found": effects.Respond(404),
    "lists are cut short": effects.Truncate(clean=True),
}


class Declare(BaseStep, frozen=True):
    """Create an object for the thing, unless it has one."""

    thing: str
    # Only an active object is meant to write.
    how: Literal["active", "suspended", "observing"] = "active"


class Withdraw(BaseStep, frozen=True):
    """Delete the object. Its policy is Orphan, so any removal is a pruning."""

    thing: str


class Replace(BaseStep, frozen=True):
    """Put an object of another name in its place."""

    thing: str
    new_first: bool


class Switch(BaseStep, frozen=True):
    """Give the object the script's `spec.undeclared`, or only `Report`."""

    thing: str
    on: bool


class Make(BaseStep, frozen=True):
    """A person creates the thing in GitHub."""

    thing: str


class Unmake(BaseStep, frozen=True):
    """A person removes a grant in GitHub."""

    thing: str


class Look(BaseStep, frozen=True):
    """Request a reconcile, as a drift check would come, and give the operator time to answer."""

    thing: str


class AnswerInPart(BaseStep, frozen=True):
    """From now until the next such step. None: answer in full again."""

    how: str | None


class Settle(BaseStep, frozen=True):
    """Give every object that may write the time to become Ready."""


class Outlast(BaseStep, frozen=True):
    """Give the operator the time to remove the thing, before anything else sets it right."""

    thing: str


class Pause(BaseStep, frozen=True):
    """For longer than a removal is delayed."""


Step = (
    Declare
    | Withdraw
    | Replace
    | Switch
    | Make
    | Unmake
    | Look
    | AnswerInPart
    | Pause
    | Decide
    | Fault
    | Wait
    | Settle
    | Outlast
)


class Script(msgspec.Struct, frozen=True):
    app: bool
    lag: bool
    limit: int
    cast: list[str]
    # The collections that are only ever set to `Report`, each by one of its things.
    reported: list[str]
    # What is in GitHub before the first step.
    present: list[str]
    # The operator is killed at the end of each act but the last.
    acts: list[list[Step]]
    # Before this act every object vanishes, and the act's steps bring some of them back.
    restore: int | None

    def __str__(self):
        return msgspec.json.encode(self).decode()


def draw_script(seed, number, *, acts, scenes):
    """Every other script is about access. The rest take the other collections in turn."""
    chance = random.Random(f"{seed}/{number}")
    if number % 2:
        start = number // 2 * 4
        pairs = [PAIRS[(start + each) % len(PAIRS)] for each in range(4)]
        return _Author(chance, [it for pair in pairs for it in pair], []).write(acts, scenes)
    turn, at = divmod(number // 2, len(ROUTES))
    routes = [ROUTES[at], ROUTES[at - 1 - turn % (len(ROUTES) - 1)]]
    extras = [[ANN], [OUTSIDER], [], [ANN, OUTSIDER]][(number // 2 + number // 24) % 4]
    cast = [*dict.fromkeys(it for route in routes for it in route), *extras]
    return _Author(chance, cast, chance.sample(routes, 2)).write(acts, scenes)


class _Author:
    """Keeps track of what is declared, so that most steps have something to act on."""

    def __init__(self, chance, cast, routes):
        self.chance, self.cast, self.routes = chance, cast, routes
        watchers = (catalogue.place(each)[0] for each in cast)
        self.watchers = list(dict.fromkeys(watchers))
        above = (it for each in cast for it in catalogue.parents(each))
        self.frame = [it for it in dict.fromkeys([*self.watchers, *above]) if it not in cast]
        self.declared = []

    def write(self, acts, scenes):
        chance = self.chance
        present = self._some(self.cast, 0.6)
        if self.routes:
            had, other = self.routes
            present = [*had, *(it for it in present if it in (ANN, OUTSIDER, *other[:-1]))]
            wanted = chance.choice([*[had] * 6, other, other[1:]])
            wanted = [*wanted, *self._some([it for it in self.cast if it in (ANN, OUTSIDER)], 0.5)]
        else:
            wanted = self._some(self.cast, 0.5)
        restore = chance.randrange(1, acts) if chance.random() < 0.4 else None
        written = []
        for act in range(acts):
            steps = self._arrival([*self.frame, *wanted]) if act == 0 else []
            steps += self._arrival(self.declared) if act == restore else []
            if self.routes and act == 0:
                # Later scenes find less of her access in a state that they can put at stake.
                scene = chance.choice([self._swap_by_hand, self._swap_by_hand, self._handover])
                steps += [AnswerInPart(None), Settle(), *scene()]
            count = scenes - bool(self.routes and act == 0)
            written.append(steps + [step for _ in range(count) for step in self._scene()])
        return Script(
            app=chance.random() < 0.25,
            lag=chance.random() < 0.3,
            limit=chance.choice([25, 25, 25, 2, 1]),
            cast=[*map(key, self.cast)],
            reported=[*map(key, self._some(self.cast, 0.07))],
            present=[*map(key, dict.fromkeys(present))],
            acts=written,
            restore=restore,
        )

    def _some(self, things, share):
        return [each for each in things if self.chance.random() < share]

    def _shuffled(self, items):
        return self.chance.sample(list(items), len(items))

    def _arrival(self, things):
        """In any order, with some so late that the operator has looked without them."""
        steps = [self._declare(each) for each in self._shuffled(list(dict.fromkeys(things)))]
        for step in self._some([self._look(), Pause(), self._look(), self._trouble()], 0.5):
            steps.insert(self.chance.randint(0, len(steps)), step)
        return [*steps, *self._some([AnswerInPart(None)], 0.7), Wait()]

    def _declare(self, thing):
        self.declared = list(dict.fromkeys([*self.declared, thing]))
        leaf = thing not in (*self.frame, *catalogue.TEAMS)
        idle = leaf and self.chance.random() < (0.05 if self.routes else 0.3)
        return Declare(
            key(thing), self.chance.choice(["suspended", "observing"]) if idle else "active"
        )

    def _withdraw(self, thing):
        self.declared = [each for each in self.declared if each != thing]
        return Withdraw(key(thing))

    def _look(self, thing=None):
        return Look(key(catalogue.place(thing)[0] if thing else self.chance.choice(self.watchers)))

    def _trouble(self):
        chance = self.chance
        if chance.random() < 0.5:
            return AnswerInPart(chance.choice(list(PARTIAL_ANSWERS)))
        effect, on = chance.choice(list(FAULTS)), chance.choice(["reads", "writes"])
        return Fault(effect, on, chance.randint(1, 3))

    def _scene(self):
        chance, thing = self.chance, self.chance.choice(self.cast)
        name, approve = key(thing), Decide(True, "fresh")
        scenes = [
            *[lambda: [Make(name), self._look(thing), Pause()]] * 2,
            lambda: [Make(name), self._look(thing), self._declare(thing)],
            lambda: [self._withdraw(thing), Pause()],
            lambda: [self._declare(thing), approve],
            *[lambda: [Replace(key(chance.choice(self.declared)), chance.random() < 0.7)]] * 2,
            lambda: [approve, Pause()],
            lambda: [Decide(chance.random() < 0.5, chance.choice(["fresh", "stale", "used"]))],
            self._switch,
            *[self._handover, self._swap_by_hand] * 3 * bool(self.routes),
        ]
        steps = chance.choice(scenes)()
        if chance.random() < 0.5:
            return [self._trouble(), *steps, *self._some([AnswerInPart(None)], 0.8)]
        return steps

    def _switch(self):
        name, thing = key(self.chance.choice(self.watchers)), self.chance.choice(self.cast)
        return [Switch(name, False), Make(key(thing)), Switch(name, True)]

    def _from_and_to(self):
        """Her two routes, the one that is more nearly declared in front."""
        return sorted(self.routes, key=lambda it: sum(x not in self.declared for x in it))

    def _handover(self):
        """One commit declares her other route in place of this one."""
        old, new = self._from_and_to()
        coming = self._shuffled([self._declare(each) for each in new])
        going = [self._withdraw(each) for each in old if each not in new]
        steps = [*coming, *self._shuffled(going)]
        steps = self._shuffled(steps) if self.chance.random() < 0.5 else steps
        return [*steps, Outlast(key(old[-1]))]

    def _swap_by_hand(self):
        """A person gives her the other route, and takes away a part of the declared one."""
        old, new = self._from_and_to()
        grants = [it for it in old if it not in (*new, *catalogue.TEAMS)]
        taken = self.chance.choice([*grants, grants[-1]])
        steps = [*(Make(key(it)) for it in new), Unmake(key(taken)), self._look(new[-1])]
        return [*steps, Outlast(key(new[-1]))]
