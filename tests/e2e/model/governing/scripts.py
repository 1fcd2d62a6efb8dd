"""Scripts of edits to lists and policies, as data that a seed draws and JSON can hold."""

import random

import msgspec
from msgspec.structs import replace

from tests.e2e.model.governing.oracle import ORGANIZATION, TEAM, Cell, Parent, Policy, Rule, Single
from tests.e2e.model.pruning.scripts import Pause
from tests.e2e.model.scripts import FAULTS, BaseStep, Fault

# A person makes the late one. No object declares the loose one, which a person renames or deletes.
EARLY, LATE, LOOSE = ("svc-a", "lib-b"), "svc-late", "svc-loose"
GLOBS = ("*", "*", "svc-*", "svc-*", "svc-a", "lib-*")
ROLES = ("pull", "push", "admin")
# The names and the values of each sort of cell. Nobody has two ways into a repository, since
# GitHub hides a direct grant that another outranks.
SORTS = {
    "member": (("dee", "eve"), ("member", "admin")),
    "membership": (("ann", "bob"), ("member", "maintainer")),
    "grant": ((TEAM, "other"), ROLES),
    "collaborator": (("cy",), ROLES),
    "ruleset": (("main",), ("active", "disabled")),
}
SETTINGS = {
    "homepage": ("https://a.test", "https://b.test", "https://c.test"),
    "deleteBranchOnMerge": (True, False),
}
LISTS = {ORGANIZATION: ("member",), TEAM: ("membership",)}
LISTS_OF_A_REPOSITORY = ("grant", "collaborator")


class Apply(BaseStep, frozen=True):
    document: Parent | Single | Policy


class Delete(BaseStep, frozen=True):
    key: str


class Make(BaseStep, frozen=True):
    place: str


class Rename(BaseStep, frozen=True):
    """To a name that the same selectors match."""

    place: str


class Unmake(BaseStep, frozen=True):
    place: str


class Drift(BaseStep, frozen=True):
    """A person changes a repository's home page."""

    place: str


class Tamper(BaseStep, frozen=True):
    """Edit or delete one of the generated objects."""

    which: int
    delete: bool


class Settle(BaseStep, frozen=True):
    """Faults stop, and GitHub and the cluster have to become what the oracle says."""


Step = Apply | Delete | Make | Rename | Unmake | Drift | Tamper | Fault | Pause | Settle


class Script(msgspec.Struct, frozen=True):
    app: bool
    lag: bool
    acts: list[list[Step]]

    def __str__(self):
        return msgspec.json.encode(self).decode()


def draw_script(seed, number, *, acts, scenes):
    chance = random.Random(f"{seed}/{number}")
    author = _Author(chance)
    return Script(
        app=chance.random() < 0.25,
        lag=chance.random() < 0.3,
        acts=[author.act(scenes, opening=not act) for act in range(acts)],
    )


class _Author:
    """Each scene adds steps, or none if it does not fit what is declared by then."""

    def __init__(self, chance):
        self._chance, self._steps = chance, []
        self._documents, self._settled = {}, {}
        self._repositories, self._serial = [*EARLY, LOOSE], 0
        # The places in which an object written by hand has come or gone since all was settled.
        self._busy = set()

    def act(self, scenes, *, opening):
        chance, self._steps = self._chance, []
        if opening:
            for place in (chance.choice([ORGANIZATION, TEAM]), chance.choice(EARLY)):
                self._apply(self._new_parent(place))
            self._apply(self._new_policy("one"))
            self._settle()
        choices = [
            *[self._edit_list, self._drop, self._edit_policy, self._let_go] * 3,
            *[self._switch_form, self._come_or_go, self._toggle_policy, self._tamper] * 2,
            *[self._single, self._suspend, self._act_in_github] * 2,
            self._edit_setting,
        ]
        for left in reversed(range(scenes)):
            if chance.random() < 0.25:
                effect, on = chance.choice(list(FAULTS)), chance.choice(["reads", "writes"])
                self._steps.append(Fault(effect, on, chance.randint(1, 3)))
            count = len(self._steps)
            while len(self._steps) == count:
                chance.choice(choices)()
            # The last scenes are under way when the operator is killed.
            if left > 1 and chance.random() < 0.4:
                chance.choice([self._settle, self._settle, lambda: self._steps.append(Pause())])()
        return self._steps

    def _apply(self, document):
        if self._documents.get(document.key) != document:
            self._documents[document.key] = document
            self._steps.append(Apply(document))
            self._note(document)

    def _delete(self, document):
        del self._documents[document.key]
        self._settled.pop(document.key, None)
        self._steps.append(Delete(document.key))
        self._note(document)

    def _note(self, document):
        if isinstance(document, Single):
            self._busy.add(document.cell.place)

    def _settle(self):
        self._steps.append(Settle())
        self._settled, self._busy = dict(self._documents), set()

    def _all(self, sort):
        return [each for each in self._documents.values() if isinstance(each, sort)]

    def _any(self, items):
        return self._chance.choice(items) if items else None

    def _awake(self):
        return self._any([each for each in self._all(Parent) if not each.suspended])

    # Lists, and objects written by hand

    def _entries(self, sort):
        names, values = SORTS[sort]
        return {it: self._any(values) for it in names if self._chance.random() < 0.7}

    def _new_parent(self, place):
        lists = {it: self._entries(it) for it in LISTS.get(place, LISTS_OF_A_REPOSITORY)}
        chosen = (it for it in SETTINGS if place not in LISTS and self._chance.random() < 0.6)
        return Parent(place, {it: self._any(SETTINGS[it]) for it in chosen}, lists)

    def _cell_in(self, parent, *more):
        sort = self._any(LISTS.get(parent.key, (*LISTS_OF_A_REPOSITORY, *more)))
        return Cell(parent.key, sort, self._any(SORTS[sort][0]))

    def _list(self, cell, role):
        parent = self._documents[cell.place]
        entries = _with(parent.lists.get(cell.sort, {}), cell.name, role)
        self._apply(replace(parent, lists=_with(parent.lists, cell.sort, entries)))

    def _edit_list(self):
        if parent := self._any(self._all(Parent)):
            cell, dice = self._cell_in(parent), self._chance.random()
            if dice < 0.3:
                entries = self._any([None, None, {}])
                self._apply(replace(parent, lists=_with(parent.lists, cell.sort, entries)))
            else:
                self._list(cell, self._any(SORTS[cell.sort][1]) if dice < 0.65 else None)

    def _listed(self):
        return [
            (Cell(parent.key, sort, name), role)
            for parent in self._all(Parent)
            for sort, entries in parent.lists.items()
            for name, role in entries.items()
        ]

    def _drop(self):
        """Sometimes it is put back, before its removal is due or just about then."""
        if entry := self._any(self._listed()):
            self._list(entry[0], None)
            if self._chance.random() < 0.3:
                self._steps += self._any([[], [Pause()]])
                self._list(*entry)

    def _single_for(self, cell):
        return next((each for each in self._all(Single) if each.cell == cell), None)

    def _new_single(self, cell, value):
        self._serial += 1
        return Single(f"single-{self._serial}", cell, value, self._chance.random() < 0.7)

    def _single(self):
        if parent := self._awake():
            cell = self._cell_in(parent, "ruleset", "ruleset")
            if single := self._single_for(cell):
                self._delete(single)
            else:
                self._apply(self._new_single(cell, self._any(SORTS[cell.sort][1])))

    def _switch_form(self):
        """One commit, whose two parts arrive in either order."""
        written = [(it.cell, it.value) for it in self._all(Single) if it.cell.sort != "ruleset"]
        cell, role = self._any([*self._listed(), *written * 3]) or (None, None)
        if cell is None or self._documents[cell.place].suspended:
            return
        if single := self._single_for(cell):
            parts = [lambda: self._delete(single), lambda: self._list(cell, role)]
        else:
            single = self._new_single(cell, role)
            parts = [lambda: self._apply(single), lambda: self._list(cell, None)]
        for part in self._chance.sample(parts, len(parts)):
            part()

    # Own objects

    def _edit_setting(self):
        if parent := self._any([it for it in self._all(Parent) if it.key not in LISTS]):
            name = self._any(list(SETTINGS))
            value = self._any([*SETTINGS[name], None])
            self._apply(replace(parent, settings=_with(parent.settings, name, value)))

    def _come_or_go(self):
        """An object written by hand needs its parent for its removal, so it goes first."""
        place = self._any([*LISTS, *[it for it in self._repositories if it != LOOSE] * 2])
        singles = [each for each in self._all(Single) if each.cell.place == place]
        if not (parent := self._documents.get(place)):
            self._apply(self._new_parent(place))
        elif not (singles and parent.suspended):
            for each in singles:
                self._delete(each)
            if place in self._busy:
                self._settle()
            self._delete(parent)

    def _suspend(self):
        """Only an object that has found its repository has anything to be enforced through."""
        known = (it for it in self._all(Parent) if it.key in self._settled)
        if parent := self._any([it for it in known if it.key not in self._busy]):
            self._apply(replace(parent, suspended=not parent.suspended))

    # Policies

    def _rules(self):
        chance = self._chance
        sorts = {**dict.fromkeys(SETTINGS, "setting"), TEAM: "grant", "main": "ruleset"}
        return {
            name: Rule(
                sort,
                self._any(SETTINGS.get(name) or SORTS[sort][1]),
                enforced=chance.random() < 0.5,
                removes=sort == "ruleset" and chance.random() < 0.6,
            )
            for name, sort in sorts.items()
        }

    def _new_policy(self, key):
        chance = self._chance
        rules = {name: it for name, it in self._rules().items() if chance.random() < 0.75}
        return Policy(key, self._any(GLOBS), chance.random() < 0.6, chance.randrange(2), rules)

    def _toggle_policy(self):
        key = self._any(["one", "two", "two"])
        if key in self._documents:
            self._delete(self._documents[key])
        else:
            self._apply(self._new_policy(key))

    def _edit_policy(self):
        if policy := self._any(self._all(Policy)):
            name, rule = self._any(list(self._rules().items()))
            edits = [
                *[{"rules": _with(policy.rules, name, rule)}] * 2,
                *[{"glob": self._any(GLOBS)}] * 2,
                {"rules": _with(policy.rules, name, None)},
                {"adopt": not policy.adopt},
                {"priority": 1 - policy.priority},
            ]
            self._apply(replace(policy, **self._any(edits)))

    def _let_go(self):
        """Of a ruleset, the one entry that can ask to be removed."""
        if policy := self._any([it for it in self._all(Policy) if "main" in it.rules]):
            edits = [{"rules": _with(policy.rules, "main", None)}, {"glob": self._any(GLOBS[-2:])}]
            self._apply(replace(policy, **self._any(edits)))

    # Behind the operator's back

    def _tamper(self):
        self._steps.append(Tamper(self._chance.randrange(100), self._chance.random() < 0.5))

    def _act_in_github(self):
        steps = [Drift(self._any(self._repositories))]
        steps += [Make(LATE)] * 2 * (LATE not in self._repositories)
        steps += [Rename(LOOSE), Unmake(LOOSE)] * (LOOSE in self._repositories)
        self._steps.append(step := self._any(steps))
        if isinstance(step, Make):
            self._repositories.append(LATE)
        elif isinstance(step, Unmake):
            self._repositories.remove(LOOSE)


def _with(mapping, key, value):
    """None takes the key out."""
    return {k: v for k, v in {**mapping, key: value}.items() if v is not None}
