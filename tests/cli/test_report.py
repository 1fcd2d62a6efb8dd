"""Rows in each format, read back by a parser of that format."""

import asyncio
import csv
import json
from itertools import count, islice

import pytest
from markdown_it import MarkdownIt
from rich.console import Console
from rich.progress import Progress

from controller.cli import github_access
from controller.cli.report import FORMATS, MEASURED_ROWS, Report, show
from tests.support.clock import virtual_time

HOSTILE = ["a|b", "a\\|b", "`x` @all", "``", "<img src=x>", "[a](b)", "**b**", 'a,"b"', "日本"]


def report(rows, unread=()):
    columns = ("name", "via")
    return Report(name="things", columns=columns, rows=iter(rows), if_empty="None.", unread=unread)


def printed(output, rows, unread=()):
    return "\n".join(FORMATS[output](report(rows, unread)))


def test_a_table_lines_up_and_cannot_steer_the_terminal():
    rows = [("日本", ("a", "b")), ("\x1b[2J\n", None)]
    assert printed("text", rows).splitlines() == [
        "NAME         VIA",
        "日本         a; b",
        "\\u001b[2J\\n",
    ]


def test_every_markdown_cell_is_one_code_span():
    text = printed("markdown", [(each, None) for each in HOSTILE], unread=["`a`\n# b"])
    inline = [it for it in MarkdownIt().enable("table").parse(text) if it.type == "inline"]
    cells = [[(it.type, it.content) for it in each.children] for each in inline]
    assert cells[1] == [("code_inline", "`a`\\n# b")]
    assert cells[4::2] == [[("code_inline", each)] for each in HOSTILE]


@pytest.mark.parametrize("rows", [[], [("\x1b\u202e", ("a", "b"))], [("a", None), ("b", ())]])
def test_json_keeps_every_value(rows):
    things = [{"name": name, "via": via if via is None else list(via)} for name, via in rows]
    assert printed("json", rows).isascii()
    assert json.loads(printed("json", rows)) == {"things": things}
    assert json.loads(printed("json", rows, ["x"])) == {"things": things, "unread": ["x"]}


@pytest.mark.parametrize(
    ("cell", "read"),
    [
        *((each, each) for each in HOSTILE),
        *((each, f"'{each}") for each in ("=1+1", "+1", "-1", "@SUM(A1)", " =1", '"=1', "\uff1d1")),
        ("\t=1", "\\t=1"),
        ("a\r\n=1", "a\\r\\n=1"),
        ("a;=1", "a;'=1"),
        ("a-b=c", "a-b=c"),
    ],
)
def test_a_spreadsheet_runs_no_cell(cell, read):
    lines = printed("csv", [(cell, (cell,))]).splitlines()
    assert list(csv.reader(lines)) == [["name", "via"], [read, read]]


@pytest.mark.parametrize("output", FORMATS)
def test_rows_are_printed_as_they_come(output):
    numbers = count()
    lines = FORMATS[output](report((str(each), None) for each in numbers))
    assert len(list(islice(lines, 5))) == 5
    assert next(numbers) <= MEASURED_ROWS


@pytest.mark.parametrize("output", ["text", "markdown"])
def test_there_is_no_all_clear_while_something_is_unread(output, capsys):
    show(report([]), output)
    assert capsys.readouterr() == ("None.\n", "")
    show(report([], unread=["teams of \x1bweb"]), output)
    out, err = capsys.readouterr()
    assert "None." not in out
    assert err == "This is incomplete. 1 thing could not be read:\n  teams of \\u001bweb\n"


@virtual_time
async def test_a_long_step_shows_its_progress_in_a_log(monkeypatch, capsys):
    monkeypatch.setenv("GITHUB_TOKEN", "unused")
    unset = dict.fromkeys(("ca_bundle", "app_id", "installation_id", "private_key"))
    options = github_access.Options(api_url="http://127.0.0.1:1", reads_per_minute=0, **unset)
    access = github_access.Access(options, None, Progress(console=Console(), disable=True))
    access.begin("Reading", 7)
    for _ in range(7):
        await asyncio.sleep(github_access.LOG_INTERVAL / 2.5)
        access.advance()
    assert capsys.readouterr().out == "Reading (7)\nReading: 3 of 7\nReading: 6 of 7\n"
