"""A report for people: on a terminal, or as Markdown for a pull request.

Text from manifests and from GitHub stays text. It never begins a line, what cannot be printed is
escaped, and in Markdown it is inside a fence that it cannot close.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import click

from controller.api.references import Ref
from controller.cli.plan.report import Report
from controller.lifecycle.change import Difference, Verb
from controller.offline.planning.entries import Entry, Mode

# A variable can hold 48 KB. The JSON output shortens nothing.
MAX_VALUE = 500
MAX_LINE = 2000
MAX_LISTED = 10
# GitHub refuses a comment of over 65,536 characters.
MAX_MARKDOWN = 60_000

_MARKS = {Verb.CREATE: ("+", "green"), Verb.UPDATE: ("~", "yellow"), Verb.DELETE: ("-", "red")}


class Line(NamedTuple):
    text: str
    color: str | None = None
    # Follows the text, in a quieter style.
    aside: str = ""


class Section(NamedTuple):
    title: str
    lines: list[Line]


def as_text(report: Report) -> str:
    def styled(line: Line) -> str:
        text = printable(line.text)
        aside = click.style(f"  {printable(line.aside)}", dim=True) if line.aside else ""
        return (click.style(text, fg=line.color) if line.color else text) + aside

    blocks = [
        "\n".join([click.style(title, bold=True), *map(styled, lines)])
        for title, lines in _sections(report)
    ]
    return "\n\n".join([*blocks, click.style(_headline(report), bold=True)])


def as_markdown(report: Report) -> str:
    blocks, room, left_out = [f"### {_headline(report)}"], MAX_MARKDOWN, 0
    for title, lines in sorted(_sections(report), key=lambda section: section.title != "Errors"):
        shown = []
        for line in lines:
            # `!` is how the diff syntax marks a line that has changed.
            text = re.sub("^~", "!", printable(f"{line.text}  {line.aside}".rstrip()))
            room -= len(text.encode()) + 1
            shown += [text] if room > 0 else []
        left_out += len(lines) - len(shown)
        if body := "\n".join(shown):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("^ *(`+)", body, re.M))])
            blocks.append(f"**{title}**\n\n{fence}diff\n{body}\n{fence}")
    if left_out:
        blocks.append(f"**{left_out:,} more lines do not fit in a comment.** Use `-o text`.")
    return "\n\n".join(blocks)


def printable(text: str) -> str:
    escaped = (c if c.isprintable() else json.dumps(c).strip('"') for c in text[:MAX_LINE])
    return "".join(escaped).replace("\x7f", "\\u007f") + ("..." if len(text) > MAX_LINE else "")


def _headline(report: Report) -> str:
    counts = report.summary
    if report.failures:
        return f"No plan: {_counted(counts['errors'], 'error')}."
    parts = [f"{counts[verb]:,} to {verb}" for verb in Verb if counts[verb]]
    known = "known " if counts["unknown"] or counts["errors"] else ""
    extras = {"drifted": "drifted", "unknown": "with unknowns", "errors": "with errors"}
    besides = [f"{counts[name]:,} {words}" for name, words in extras.items() if counts[name]]
    objects = ", ".join([_counted(counts["objects"], "object"), *besides])
    return f"Plan: {', '.join(parts) or f'no {known}changes'} ({objects})."


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _sections(report: Report) -> list[Section]:
    entries = report.entries
    drift = _steps(entry for entry in entries if entry.mode is Mode.OBSERVED)
    sections = (
        ("Changes", _steps(entry for entry in entries if entry.mode is not Mode.OBSERVED)),
        ("Drift of observed objects, which managing them would put right", drift),
        ("Unknown", _grouped("?", "cyan", entries, lambda entry: entry.unknowns)),
        ("Notes", _grouped("#", None, entries, _notes)),
        ("Warnings", (Line(f"warning: {each}", "yellow") for each in report.all_warnings)),
        ("Errors", (Line(f"error: {each}", "red") for each in report.errors)),
    )
    return [Section(title, lines) for title, each in sections if (lines := list(each))]


def _notes(entry: Entry) -> Iterable[str]:
    return (f"removed, and {note}" if entry.mode is Mode.REMOVED else note for note in entry.notes)


def _steps(entries: Iterable[Entry]) -> Iterator[Line]:
    for entry in entries:
        aside = f"({entry.ref}{', removed' if entry.mode is Mode.REMOVED else ''})"
        for step in entry.steps:
            mark, color = _MARKS[step.verb]
            yield Line(f"{mark} {step.verb} {step.subject}", color, aside)
            yield from (Line(f"    {each.field}: {_values(each)}") for each in step.differences)


def _values(difference: Difference) -> str:
    if difference.unknown or difference.hidden:
        return "(unknown)" if difference.unknown else "(hidden)"
    old = "" if difference.old is None else f"{_value(difference.old)} -> "
    return old + _value(difference.new)


def _value(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    extra = len(text) - MAX_VALUE
    return f"{text[:MAX_VALUE]}... ({extra:,} more characters)" if extra > 0 else text


def _grouped(
    mark: str, color: str | None, entries: Iterable[Entry], texts: Callable[[Entry], Iterable[str]]
) -> Iterator[Line]:
    groups: dict[str, list[Ref]] = defaultdict(list)
    for entry in entries:
        for text in texts(entry):
            groups[text].append(entry.ref)
    for text, refs in groups.items():
        yield Line(f"{mark} {text}", color)
        yield from (Line(f"    {ref}") for ref in refs[:MAX_LISTED])
        if len(refs) > MAX_LISTED:
            yield Line(f"    and {len(refs) - MAX_LISTED:,} more, which -o json lists")
