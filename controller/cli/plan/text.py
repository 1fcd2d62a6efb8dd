"""A report for people: on a terminal, or as Markdown for a pull request."""

import click

from controller.cli.plan.lines import Line
from controller.cli.plan.markdown import as_markdown
from controller.cli.plan.report import Report
from controller.cli.plan.sections import headline, sections

__all__ = ["as_markdown", "as_text"]


def as_text(report: Report) -> str:
    blocks = [
        "\n".join([click.style(section.title, bold=True), *map(_styled, section.lines())])
        for section in sections(report)
    ]
    return "\n\n".join([*blocks, click.style(headline(report), bold=True)])


def _styled(line: Line) -> str:
    text, aside = line.printed
    coloured = click.style(text, fg=line.color) if line.color else text
    return coloured + (click.style(aside, dim=True) if aside else "")
