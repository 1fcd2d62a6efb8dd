"""Prints rows as a table, Markdown, JSON or CSV, and names what could not be read.

Rows are printed as they come, so millions take no more memory than a few. Text from GitHub or from
manifests stays text: it cannot steer a terminal, mention someone or run in a spreadsheet.
Progress is shown by `github_access.Access`.
"""

import csv
import io
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import click
from rich.cells import cell_len

from controller.cli.plan.lines import counted
from controller.lifecycle.contrast import escaped

# A tuple is a list in JSON, and is joined elsewhere. `None` is null there, and otherwise empty.
Cell = str | tuple[str, ...] | None
Row = Sequence[Cell]

# So many of the first rows decide the widths of a table's columns.
MEASURED_ROWS = 10_000
# One long name must not push every other row off the screen.
WIDEST_COLUMN = 60
LINES_PER_WRITE = 1000

# Where a spreadsheet would see a formula begin. In many locales it also splits at a semicolon.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")


@dataclass(frozen=True, kw_only=True)
class Report:
    # The key of the rows in JSON.
    name: str
    # The key of each cell in JSON, and its heading elsewhere.
    columns: Sequence[str]
    # Gone through once.
    rows: Iterable[Row]
    # Said to people in place of a table without rows.
    if_empty: str
    # Each thing that the credential could not read, and why.
    unread: Sequence[str] = ()


def show(report: Report, output: str) -> None:
    """Prints the rows on standard output, and what was not read on standard error."""
    lines = FORMATS[output](report)
    while batch := list(islice(lines, LINES_PER_WRITE)):
        echo("\n".join(batch), err=False)
    if report.unread:
        named = (f"  {escaped(each)}" for each in report.unread)
        echo("\n".join([_incomplete(report), *named]), err=True)


def echo(text: str, *, err: bool) -> None:
    stream = sys.stderr if err else sys.stdout
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")
    forced = True if os.environ.get("FORCE_COLOR") else None
    click.echo(text, err=err, color=False if os.environ.get("NO_COLOR") else forced)


def as_text(report: Report) -> Iterator[str]:
    rows = ([*map(_printable, row)] for row in report.rows)
    first = list(islice(rows, MEASURED_ROWS))
    if not first:
        yield from _without_rows(report)
        return
    first.insert(0, [each.upper() for each in report.columns])
    widths = [min(max(map(cell_len, each)), WIDEST_COLUMN) for each in zip(*first, strict=True)]
    for row in chain(first, rows):
        cells = zip(row, widths, strict=True)
        yield "  ".join(text + " " * (width - cell_len(text)) for text, width in cells).rstrip()


def as_markdown(report: Report) -> Iterator[str]:
    if report.unread:
        yield f"**{_incomplete(report)}**\n"
        yield from (f"- {_code(escaped(each))}" for each in report.unread)
        yield ""
    rows = iter(report.rows)
    if (first := next(rows, None)) is None:
        yield from _without_rows(report)
        return
    yield _markdown_row(each.capitalize() for each in report.columns)
    yield _markdown_row("---" for _ in report.columns)
    for row in chain([first], rows):
        yield _markdown_row(_code(_printable(cell)).replace("|", "\\|") for cell in row)


def as_json(report: Report) -> Iterator[str]:
    """One row to a line. `unread` is there only if something was not read."""
    yield f"{{{json.dumps(report.name)}: ["
    waiting = ""
    for row in report.rows:
        if waiting:
            yield waiting + ","
        waiting = "  " + json.dumps(dict(zip(report.columns, row, strict=True)))
    if waiting:
        yield waiting
    yield f'], "unread": {json.dumps(list(report.unread))}}}' if report.unread else "]}"


def as_csv(report: Report) -> Iterator[str]:
    writer = csv.writer(_Returning(), lineterminator="")
    yield writer.writerow(report.columns)
    for row in report.rows:
        yield writer.writerow(_FORMULA.sub(r"\1'", _printable(cell)) for cell in row)


class _Returning:
    """A file for `csv.writer`, whose `writerow` returns what `write` does."""

    def write(self, line: str) -> str:
        return line


def _without_rows(report: Report) -> Iterator[str]:
    # An all-clear would not be true of what was not read.
    yield "Nothing was found in what could be read." if report.unread else escaped(report.if_empty)


def _incomplete(report: Report) -> str:
    return f"This is incomplete. {counted(len(report.unread), 'thing')} could not be read:"


def _printable(cell: Cell) -> str:
    return escaped("; ".join(cell) if isinstance(cell, tuple) else cell or "")


def _markdown_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _code(text: str) -> str:
    """A code span that the text cannot close. Nothing else stops mentions and bare links."""
    if "`" not in text:
        return text and f"`{text}`"
    fence = "`" * (max(map(len, re.findall("`+", text))) + 1)
    return f"{fence} {text} {fence}"


FORMATS: dict[str, Callable[[Report], Iterator[str]]] = {
    "text": as_text,
    "markdown": as_markdown,
    "json": as_json,
    "csv": as_csv,
}
