"""The model has every kind and every part, and the short profile plays them all."""

from controller.api.references import PROVIDER
from controller.kinds import KINDS
from controller.kinds.repository.parts.registry import PARTS
from tests.e2e.model import things
from tests.e2e.model.scripts import DECLARABLE, ROUND, Apply, draw_one, scripts


def scope_of(thing):
    parents = [it for it in thing.within if not (thing.names_its_team and it == things.TEAM)]
    return parents[-1].kind if parents else PROVIDER


def test_there_is_a_thing_of_each_kind_in_each_scope_that_it_lives_in():
    registered = {(kind.model.kind, scope) for kind in KINDS for scope in kind.lives_in}

    assert {(each.kind, scope_of(each)) for each in DECLARABLE.values()} == registered


def test_there_is_each_part_of_a_repository():
    registered = {part.attribute.replace("_", "") for part in PARTS}

    assert {field.lower() for field in things.PARTS} == registered


def test_one_round_of_scripts_declares_them_all():
    drawn = [draw_one(scripts(number, acts=2, steps=3), number) for number in range(ROUND)]

    applied = {it.thing for each in drawn for it in each.acts[0] if isinstance(it, Apply)}
    assert applied == DECLARABLE.keys()
    assert {part for each in drawn for part in each.parts} == things.PARTS.keys()
