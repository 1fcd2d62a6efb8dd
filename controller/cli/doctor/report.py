"""Prints what `doctor` has found: for people, or as JSON that holds no name."""

import json
import platform
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import click
from yarl import URL

from controller import __version__
from controller.cli.plan.lines import counted, printable
from controller.offline.doctor.examination import Examination
from controller.offline.doctor.findings import Check, Finding, Outcome

_COLORS = {Outcome.OK: "green", Outcome.WARNING: "yellow", Outcome.FAILURE: "red"}
# Each goes from this check to the next heading's.
_HEADINGS = {
    Check.INPUT: "Input",
    Check.CONNECTION: "Credential",
    Check.PERMISSION: "Permissions and plan",
    Check.RESPONSE_TIME: "Speed",
    Check.ETAGS: "Assumptions",
}


@dataclass
class Report:
    # What concerns no one organisation.
    general: list[Finding] = field(default_factory=list)
    organizations: list[Examination] = field(default_factory=list)
    address: str = ""

    @property
    def outcomes(self) -> Counter[Outcome]:
        found = (finding for each in self.organizations for finding in each.findings)
        return Counter(each.outcome for each in (*self.general, *found))

    @property
    def fails(self) -> bool:
        return Outcome.FAILURE in self.outcomes


def as_json(report: Report) -> str:
    """Leaves out all that came from the user or from GitHub as text."""
    document = {
        "version": __version__,
        "python": platform.python_version(),
        "passed": not report.fails,
        "findings": [*map(_public, report.general)],
        "organizations": [
            {
                "host": _host(report.address, each),
                "requests": each.requests,
                "findings": [*map(_public, each.findings)],
            }
            for each in report.organizations
        ],
    }
    return json.dumps(document, indent=2)


def _public(finding: Finding) -> dict[str, Any]:
    fields = {"check": finding.check, "outcome": finding.outcome, "summary": finding.summary}
    return fields | ({"figures": dict(finding.figures)} if finding.figures else {})


def _host(address: str, examined: Examination) -> str:
    """Which GitHub it is, and never whose."""
    host = URL(address).host or ""
    if examined.server_version:
        return f"Enterprise Server {examined.server_version}"
    if host == "api.github.com":
        return "github.com"
    return "GHE.com" if host.endswith(".ghe.com") else "other"


def as_text(report: Report) -> str:
    blocks = list(_sections(report.general))
    for each in report.organizations:
        title = f"{each.organization} at {report.address}, in {counted(each.requests, 'request')}"
        blocks += (click.style(printable(title), bold=True), *_sections(each.findings))
    return "\n\n".join([*blocks, click.style(_headline(report), bold=True)])


def as_markdown(report: Report) -> str:
    """The text in a fence. Each line is indented, so that no name can close it."""
    lines = click.unstyle(as_text(report)).splitlines()
    return "\n".join(["```text", *(f"    {each}".rstrip() for each in lines), "```"])


def _sections(findings: Iterable[Finding]) -> Iterator[str]:
    for heading, members in groupby(findings, _heading):
        yield "\n".join([heading, *(line for each in members for line in _lines(each))])


def _heading(finding: Finding) -> str:
    checks = list(Check)
    before = checks[: checks.index(finding.check) + 1]
    return next(_HEADINGS[each] for each in reversed(before) if each in _HEADINGS)


def _lines(finding: Finding) -> Iterator[str]:
    mark = click.style(f"{finding.outcome:<8}", fg=_COLORS.get(finding.outcome))
    yield f"  {mark} {finding.summary}"
    if finding.private:
        yield click.style(f"{'':11}{printable(finding.private)}", dim=True)


def _headline(report: Report) -> str:
    counts = report.outcomes
    verdict = "Something would fail" if report.fails else "Nothing was found that would fail"
    tally = [counted(counts[each], each) for each in (Outcome.FAILURE, Outcome.WARNING)]
    return f"{verdict}: {', '.join(tally)}, {counts[Outcome.UNKNOWN]} unknown."


FORMATS = {"text": as_text, "markdown": as_markdown, "json": as_json}
