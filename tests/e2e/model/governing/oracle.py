"""What lists and policies ask of GitHub, by the manual's rules, without the operator's code.

A *document* is an object that somebody writes. A *cell* is one value in GitHub, and a *claim* is
one document's word on one cell.
"""

from collections import defaultdict
from fnmatch import fnmatchcase
from typing import NamedTuple

import msgspec

ORGANIZATION, TEAM = "settings", "core"
ENFORCED, WRITTEN, LISTED, DEFAULT = 4, 3, 2, 1


class Cell(NamedTuple):
    # The organisation, the team, or a repository by its first name.
    place: str
    sort: str
    name: str


class _Document(msgspec.Struct, frozen=True, tag=True, tag_field="is"):
    pass


class Parent(_Document, frozen=True):
    """The own object of a place."""

    key: str
    settings: dict[str, str | bool] = {}
    # A role for each name, for each sort whose list is not omitted.
    lists: dict[str, dict[str, str]] = {}
    suspended: bool = False


class Single(_Document, frozen=True):
    """An object written by hand for one cell."""

    key: str
    cell: Cell
    value: str
    removes: bool


class Rule(msgspec.Struct, frozen=True):
    sort: str
    value: str | bool
    enforced: bool
    removes: bool = False


class Policy(_Document, frozen=True):
    key: str
    glob: str
    adopt: bool
    priority: int
    # By the name of the cell in each repository.
    rules: dict[str, Rule]


class Claim(NamedTuple):
    source: str
    rank: int
    value: str | bool
    removes: bool = False
    priority: int = 0


class Declared(NamedTuple):
    """All documents at one time, and the repositories that GitHub has then."""

    documents: dict
    repositories: frozenset

    def all(self, sort):
        return [each for each in self.documents.values() if isinstance(each, sort)]

    def rests(self, place):
        return place in self.documents and self.documents[place].suspended

    def covered(self, policy):
        reached = (it for it in self.repositories if policy.adopt or it in self.documents)
        return [each for each in reached if fnmatchcase(each, policy.glob)]

    def claims(self):
        found = defaultdict(list)
        for parent in self.all(Parent):
            for name, value in parent.settings.items():
                found[Cell(parent.key, "setting", name)].append(Claim(parent.key, WRITTEN, value))
            for sort, entries in parent.lists.items():
                for name, role in entries.items():
                    found[Cell(parent.key, sort, name)].append(Claim(parent.key, LISTED, role))
        for each in self.all(Single):
            found[each.cell].append(Claim(each.key, WRITTEN, each.value, each.removes))
        for policy in self.all(Policy):
            for name, rule in policy.rules.items():
                rank = ENFORCED if rule.enforced else DEFAULT
                claim = Claim(policy.key, rank, rule.value, rule.removes, policy.priority)
                for place in self.covered(policy):
                    found[Cell(place, rule.sort, name)].append(claim)
        return dict(found)

    def wanted(self):
        """The value of each cell that is neither tied nor at rest."""
        found = {}
        for cell, claims in self.claims().items():
            first = winner(claims)
            if first and (first.rank == ENFORCED or not self.rests(cell.place)):
                found[cell] = first.value
        return found

    def stand_ins(self):
        """The repositories that have a generated object."""

        def needs_one(place, policy):
            enforces = any(it.enforced and it.sort == "setting" for it in policy.rules.values())
            return place not in self.documents or (enforces and self.rests(place))

        covered = ((place, each) for each in self.all(Policy) for place in self.covered(each))
        return {place for place, policy in covered if needs_one(place, policy)}

    def revokes(self, cell, former):
        """Whether the end of a former claim is a request to remove the cell."""
        source = self.documents.get(former.source)
        if former.rank == LISTED:
            listed = source.lists.get(cell.sort) if source and not source.suspended else None
            return listed is not None and cell.name not in listed
        if source is None or not former.removes:
            return former.removes
        if isinstance(source, Single):
            return False
        unmatched = cell.place not in self.covered(source)
        return cell.name not in source.rules or (unmatched and former.rank != ENFORCED)


def winner(claims):
    """None in a tie."""
    top = max((each.rank, each.priority) for each in claims)
    first, *others = (each for each in claims if (each.rank, each.priority) == top)
    agree = all((it.value, it.removes) == (first.value, first.removes) for it in others)
    return first if agree else None
