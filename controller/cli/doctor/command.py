"""Reads the manifests, if there are any, examines each organisation, and prints."""

import asyncio
from collections.abc import Mapping, Sequence

import click

from controller.api.provider import ProviderSpec
from controller.cli import github_access
from controller.cli.doctor.report import FORMATS, Report
from controller.cli.manifests.reader import read
from controller.cli.plan import providers
from controller.cli.plan.command import check_usage, review
from controller.cli.registry import REGISTRY
from controller.cli.report import echo
from controller.github.pacing import READS_PER_MINUTE, Rates
from controller.kinds import KINDS
from controller.offline.doctor.declared import Wanted, by_organization
from controller.offline.doctor.examination import Doctor
from controller.offline.doctor.findings import Check, Finding, Outcome

MOST_MISTAKES = 10


def run(
    options: github_access.Options,
    *,
    paths: Sequence[str],
    base: Sequence[str],
    org: str | None,
    namespace: str,
    output: str,
) -> int:
    report = Report()
    try:
        _check_usage(paths, base, org, namespace)
        wanted: Mapping[str, Wanted] = {org.casefold(): Wanted()} if org else {}
        if paths:
            wanted = _declared(report, options, paths, base, org, namespace)
        if wanted:
            asyncio.run(_examine(report, options, wanted))
    except click.ClickException as error:
        summary = "the flags or the credential cannot be used"
        report.general.append(Finding(Check.INPUT, Outcome.FAILURE, summary, error.message))
    echo(FORMATS[output](report), err=False)
    return int(report.fails)


def _check_usage(
    paths: Sequence[str], base: Sequence[str], org: str | None, namespace: str
) -> None:
    check_usage(paths, base, namespace)
    if not paths and (base or org is None):
        raise click.ClickException(
            "--base needs -f" if base else "pass --org, or -f with manifests"
        )
    if org is not None:
        github_access.check_organization(org)


def _declared(
    report: Report,
    options: github_access.Options,
    paths: Sequence[str],
    base: Sequence[str],
    org: str | None,
    namespace: str,
) -> Mapping[str, Wanted]:
    """The objects of each organisation. None while the files have a mistake, as in `plan`."""
    head, before = read(paths, namespace), read(base, namespace) if base else None
    if mistakes := review(head, before, org, options.api_url)[0]:
        summary = "the manifests have a mistake"
        report.general += (
            Finding(Check.INPUT, Outcome.FAILURE, summary, str(each))
            for each in mistakes[:MOST_MISTAKES]
        )
        return {}
    # What has left the manifests still has to be removed. The head's objects replace the others.
    earlier = providers.inputs_of(before, head, org).objects if before else ()
    objects = (*earlier, *providers.inputs_of(head, before, org).objects)
    declared, failures = by_organization(REGISTRY, objects)
    report.general += failures
    if declared or failures:
        return declared
    # There is nothing but providers.
    specs = (obj.spec for _, obj in objects)
    return {
        spec.organization.casefold(): Wanted() for spec in specs if isinstance(spec, ProviderSpec)
    }


async def _examine(
    report: Report, options: github_access.Options, wanted: Mapping[str, Wanted]
) -> None:
    # Without pacing there would be no limit to measure against.
    doctor = Doctor(KINDS, Rates(reads=options.reads_per_minute or READS_PER_MINUTE))
    async with github_access.access(options, doctor.watch) as access:
        report.address = access.endpoint.root
        for organization in sorted(wanted):
            examined = await doctor.examine(access, organization, wanted[organization])
            report.organizations.append(examined)
