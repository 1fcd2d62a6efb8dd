"""The `access` command: reads everything, and then prints the rows as they are worked out."""

import asyncio
from collections.abc import Sequence

import click

from controller.cli import github_access
from controller.cli.report import Report, show
from controller.github.state import role_named
from controller.kinds import KINDS
from controller.offline.entitlements.facts import Facts, Question
from controller.offline.entitlements.rows import Row, rows
from controller.offline.entitlements.survey import Survey

NOBODY = "No such access was found. What a repository's visibility allows is not listed."


def run(
    options: github_access.Options,
    *,
    org: str,
    users: Sequence[str],
    repositories: Sequence[str],
    min_role: str,
    output: str,
) -> int:
    github_access.check_organization(org)
    question = Question(
        users=frozenset(
            _name("--user", each.strip().removeprefix("@")).casefold() for each in users
        ),
        repositories=tuple(_name("--repository", each) for each in repositories),
        min_role=role_named(_name("--min-role", min_role)),
    )
    facts = asyncio.run(_read(options, org, question))
    found = rows(facts, question)
    report = Report(
        name="access", columns=Row._fields, rows=found, if_empty=NOBODY, unread=facts.unread
    )
    show(report, output)
    return 1 if facts.unread else 0


def _name(flag: str, given: str) -> str:
    if not (name := given.strip()):
        raise click.ClickException(f"{flag} is empty; is a shell variable unset?")
    if not name.isprintable() or name in (".", ".."):
        raise click.ClickException(f"{flag}: {given!r} is not a name")
    return name


async def _read(options: github_access.Options, org: str, question: Question) -> Facts:
    async with github_access.access(options) as access:
        return await Survey(KINDS, access, org, question).read()
