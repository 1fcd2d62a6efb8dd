"""What a reviewer is shown of a plan, however large it is."""

import json
import random
import re

import click
import pytest
from markdown_it import MarkdownIt

from controller.api.references import Ref
from controller.cli.plan.report import Report, as_json
from controller.cli.plan.text import as_markdown, as_text
from controller.github.messages import Request
from controller.kube.objects import Key
from controller.lifecycle.change import Change, Difference, Verb
from controller.lifecycle.risks import exposes, grants_admin, maybe, weakens
from controller.offline.planning.entries import Entry, Mode, steps_of

COMMENT = 65_536
PUBLIC = Difference("visibility", "private", "public", risks=(exposes("anyone can read it"),))
WIKI = Difference("features.wiki", True, False)


def entry(name, *differences, verb=Verb.UPDATE, mode=Mode.MANAGED, **rest):
    change = Change(verb, f"repository {name}", Request("PATCH", "/"), differences)
    return Entry(Ref("GitHubRepository", Key("default", name)), mode, steps_of([change]), **rest)


def deleted(name):
    return entry(name, verb=Verb.DELETE, mode=Mode.REMOVED)


def report(*entries):
    return Report(entries=entries, origins={each.ref: ("a.yaml", 1) for each in entries})


def text(*entries):
    return click.unstyle(as_text(report(*entries)))


def markdown(*entries):
    result = as_markdown(report(*entries))
    assert len(result.encode()) < COMMENT
    return result


def names(number, stem="service"):
    return [f"{stem}-{n:05}" for n in range(number)]


def described(name):
    return Difference("description", "", f"{name} " + "does things " * 20)


def test_dangerous_fields_come_first_and_identical_changes_are_shown_once():
    assert text(entry("a", WIKI), entry("b", PUBLIC, WIKI), deleted("c")).splitlines() == [
        "Dangerous changes",
        "- delete repository c  (GitHubRepository default/c, removed)",
        "~ update repository b  (GitHubRepository default/b)",
        '    visibility: "private" -> "public"  [exposes: anyone can read it]',
        "",
        "Other changes",
        "~ update each of these 2",
        "    features.wiki: true -> false",
        "    for repository a  (GitHubRepository default/a)",
        "    for repository b  (GitHubRepository default/b, its other fields)",
        "",
        "Plan: 2 to update, 1 to delete (3 objects). Dangerous: 1 removal, 1 exposure.",
    ]


@pytest.mark.parametrize("shown", [text, markdown])
def test_many_identical_changes_name_every_resource(shown):
    result = shown(*(entry(name, WIKI) for name in names(700)))
    assert result.count("features.wiki") == 1
    assert re.findall(r"service-\d+", result) == names(700)


def test_thousands_of_dangerous_changes_are_packed_and_all_named():
    public = (entry(name, PUBLIC, described(name)) for name in names(1500, "open"))
    result = markdown(*public, *map(deleted, names(2000, "gone")))
    dangerous = result.split("**Other changes**")[0]
    assert "INCOMPLETE" not in result
    assert re.findall(r"(?:gone|open)-\d+", dangerous) == names(2000, "gone") + names(1500, "open")


def test_dangerous_changes_that_cannot_fit_are_counted_and_leave_room_for_other_sorts():
    admin = Difference("permission", "pull", "admin", risks=(grants_admin("all of it"),))
    result = markdown(*map(deleted, names(9000)), entry("leak", PUBLIC), entry("boss", admin))
    headline = result.splitlines()[0]
    assert headline.startswith("### INCOMPLETE")
    assert headline.endswith("Dangerous: 9,000 removals, 1 exposure, 1 admin grant.")
    assert {"leak", "boss"} <= set(result.split())


def test_a_dangerous_value_is_shown_whole_or_declared_left_out():
    def weakened(name, length):
        risks = (maybe(weakens("unsure")),)
        return entry(name, Difference("pattern", "a", "b" * length + name, risks=risks))

    for shown in (text, markdown):
        assert "b" * 5000 + "long" in shown(weakened("long", 5000))
    result = markdown(weakened("huge", 70_000), weakened("small", 5))
    assert result.startswith("### INCOMPLETE")
    assert "2 possible weakened protections" in result
    assert '"bbbbbsmall"' in result
    assert "repository huge\n    pattern: (left out)" in result


def test_errors_and_notes_on_policies_get_room_before_harmless_changes():
    many = (entry(name, described(name)) for name in names(4500))
    result = markdown(*many, entry("x", error="Broken: it is"), entry("y", policy_notes=("armed",)))
    assert all(each in result for each in ("Broken: it is", "# armed", "more lines do not fit"))
    assert "INCOMPLETE" not in result


def test_drift_of_an_observed_object_is_not_counted_as_dangerous():
    observed = entry("a", PUBLIC, mode=Mode.OBSERVED)
    assert "Dangerous" not in text(observed)
    assert json.loads(as_json(report(observed)))["summary"]["dangerous"] == 0


@pytest.mark.parametrize("number", [2, 500], ids=["in full", "packed"])
def test_hostile_names_stay_text_in_a_group(number):
    hostile = ["::error::", "```", "\n```\n@user <b>", "\x1b[2J"]
    entries = [entry(f"{each} {n}", PUBLIC) for each in hostile for n in range(number)]
    result = markdown(*entries)
    assert set(re.findall(r"<(\w+)", MarkdownIt().render(result))) == {
        *("h3", "p", "strong", "pre", "code")
    }
    lines = (result + text(*entries)).split("\n")
    assert all(it.isprintable() and not it.lstrip().startswith("::") for it in lines)


MANY = [f"item-{n}" for n in range(90)]
AROUND = '..."' + "a" * 20 + "{}" + "b" * 20 + '"...'
PROSE = " ".join(f"word{n}" for n in range(900))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (MANY, [*MANY[:-1], "new"], ["f:", '  - "item-89"', '  + "new"']),
        (["a"], [], ["f:", '  - "a"']),
        (
            {"include": MANY, "exclude": ["a"]},
            {"include": MANY[1:], "exclude": ["a"]},
            ["f.include:", '  - "item-0"'],
        ),
        (
            [{"name": "tier", "values": MANY}],
            [{"name": "tier", "values": MANY[:-1]}],
            ['f[{"name":"tier"}].values:', '  - "item-89"'],
        ),
        (["a", "b"], ["b", "a"], ['f: ["a", "b"] -> ["b", "a"]']),
        (
            "a" * 900 + "X" + "b" * 900,
            "a" * 900 + "Y" + "b" * 900,
            [f"f, from character 881: {AROUND.format('X')} -> {AROUND.format('Y')}"],
        ),
    ],
    ids=["list", "emptied", "in a mapping", "in an item", "reordered", "long text"],
)
def test_a_field_shows_only_what_differs(old, new, expected):
    lines = text(entry("a", Difference("f", old, new))).splitlines()[2:-2]
    assert [line.removeprefix("    ") for line in lines] == expected


def test_each_place_where_a_long_text_differs_is_shown():
    new = PROSE.replace("word200 ", "first ").replace("word450 ", "").replace("word700", "third")
    lines = text(entry("a", Difference("f", PROSE, new))).splitlines()[2:-2]
    sides = [line.split(" -> ") for line in lines]
    assert len(sides) == 3
    assert ["first" in sides[0][1], "word450" in sides[1][0], "third" in sides[2][1]] == [True] * 3


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a", "b", ('"a"', '"b"')),
        ("a  b", "a b", ('"a  b"', '"a b"')),
        (MANY, MANY[:-1], ('["item-89",...]', "[...]")),
        ({"a": MANY, "b": [1]}, {"a": MANY, "b": [2]}, ('{"b":[1],...}', '{"b":[2],...}')),
        ("a" * 99 + "X", "a" * 99 + "Y", (f'...{"a" * 20}X"', f'...{"a" * 20}Y"')),
    ],
    ids=["short", "spaces", "list", "mapping", "text"],
)
def test_status_and_events_show_where_values_differ(old, new, expected):
    difference = Difference("f", old, new)
    assert difference.brief == expected
    assert str(difference) == "f: {} -> {}".format(*expected)


def test_values_that_differ_never_read_the_same():
    dice = random.Random(1)
    wrappers = (lambda it: it, lambda it: [*MANY, it], lambda it: {"a": [{"b": [it, *MANY]}]})
    for _ in range(300):
        old = "".join(dice.choices("ab \n\u202e", k=dice.randrange(1, 900)))
        at = dice.randrange(len(old))
        new = old[:at] + dice.choice(["", "X", " " + old[at]]) + old[at + 1 :]
        difference = Difference("f", *map(dice.choice(wrappers), (old, new)))
        before, after = difference.brief
        assert before != after
        assert max(len(before), len(after)) <= 80
        lines = text(entry("a", difference)).splitlines()[2:-2]
        sides = lines[-1].split(": ", 1)[1].split(" -> ") if len(lines) == 1 else lines[-2:]
        assert sides[0].lstrip(" -") != sides[1].lstrip(" +")
