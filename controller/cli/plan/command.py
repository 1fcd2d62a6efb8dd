"""Reads the manifests, plans and prints. GitHub is asked nothing while the input has a mistake."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

import click

from controller.api.admission import Fault, admit
from controller.cli import github_access
from controller.cli.manifests.files import STANDARD_INPUT
from controller.cli.manifests.mistakes import Mistake
from controller.cli.manifests.objects import NAMESPACE
from controller.cli.manifests.reader import Manifests, read
from controller.cli.plan import providers
from controller.cli.plan.report import Report, as_json
from controller.cli.plan.text import as_markdown, as_text
from controller.cli.registry import REGISTRY
from controller.cli.report import echo
from controller.github.errors import NotFound
from controller.offline.planning.entries import Entry
from controller.offline.planning.planner import plan
from controller.offline.planning.versions import Inputs

_FORMATS = {"text": as_text, "markdown": as_markdown, "json": as_json}


def run(
    options: github_access.Options,
    *,
    paths: Sequence[str],
    base: Sequence[str],
    org: str | None,
    namespace: str,
    output: str,
) -> int:
    try:
        check_usage(paths, base, namespace)
        if org is not None:
            github_access.check_organization(org)
        before = read(base, namespace) if base else None
        report = _report(options, read(paths, namespace), before, org)
    except click.ClickException as error:
        report = Report(failures=[Mistake(message=error.message)])
    if report.failures:
        echo(as_text(report), err=True)
    # Whatever takes in the Markdown or the JSON learns of a failure in that form too.
    if output != "text" or not report.failures:
        echo(_FORMATS[output](report), err=False)
    return report.exit_status


def check_usage(paths: Sequence[str], base: Sequence[str], namespace: str) -> None:
    if STANDARD_INPUT in paths and STANDARD_INPUT in base:
        raise click.ClickException("standard input can be -f or --base, not both")
    if "" in (*paths, *base):
        raise click.ClickException("a path is empty; is a shell variable unset?")
    faults: list[Fault] = []
    admit(namespace, NAMESPACE | {"minLength": 1}, (), faults)
    if faults:
        raise click.ClickException(f"--namespace: {faults[0].message}")


def _report(
    options: github_access.Options, head: Manifests, base: Manifests | None, org: str | None
) -> Report:
    failures, warnings = review(head, base, org, options.api_url)
    if failures:
        return Report(failures=failures, warnings=warnings)
    before = providers.inputs_of(base, head, org) if base else None
    entries = asyncio.run(_plan(options, providers.inputs_of(head, base, org), before))
    declared = (base.declared if base else {}) | head.declared
    origins = {ref: (each.file, each.document.line) for ref, each in declared.items()}
    return Report(entries=entries, origins=origins, warnings=warnings)


def review(
    head: Manifests, base: Manifests | None, org: str | None, api_url: str | None
) -> tuple[list[Mistake], list[Mistake]]:
    """The failures and the warnings."""
    failures, warnings = [*head.unread, *head.mistakes], list(head.warnings)
    if not (failures or head.ours or (base and base.ours)):
        failures.append(Mistake(message="the files hold no object of this operator's kinds"))
    if base:
        failures += [*base.unread, *head.edits_of_fixed_fields(base)]
        # Otherwise no pull request could ever put a mistake right.
        warnings += (replace(it, message=f"in the base: {it.message}") for it in base.mistakes)
    for one, other in ((head, base), (base, head)) if base else ((head, None),):
        (warnings if api_url else failures).extend(providers.elsewhere(one, api_url))
        if not (org or one.unread):
            failures += providers.missing(one, other)
    warnings += providers.without_effect(head, base, org)
    if org:
        warnings += providers.overruling(head, org)
        warnings += providers.assumed(head, base)
    return sorted(set(failures)), sorted(set(warnings))


async def _plan(options: github_access.Options, head: Inputs, base: Inputs | None) -> list[Entry]:
    async with github_access.access(options) as access:
        try:
            return await plan(REGISTRY, access, head, base)
        except NotFound as error:
            message = f"{access.endpoint.root} does not show the organisation: {error}"
            raise click.ClickException(message) from None
