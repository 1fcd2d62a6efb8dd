"""The `audit` command: what GitHub has, and the manifests or the cluster do not declare."""

import asyncio
from collections.abc import Iterable, Sequence

import click

from controller.api.provider import Home, Provider, site_of
from controller.api.references import PROVIDER
from controller.cli import github_access, logs
from controller.cli.cluster import objects_of
from controller.cli.crds import MODELS
from controller.cli.manifests.reader import read
from controller.cli.plan import providers
from controller.cli.plan.command import check_usage, review
from controller.cli.plan.lines import printable
from controller.cli.registry import REGISTRY
from controller.cli.report import Report, Row, echo, show
from controller.github.errors import NotFound
from controller.kube.client import connect
from controller.kube.errors import ConfigError, KubeError
from controller.offline.applied import Applied
from controller.offline.audit import Audit, Audited, Stray
from controller.offline.planning.versions import in_use

CLEAN, FAILED, FOUND = 0, 1, 2

_COLUMNS = ("collection", "name", "parent")


def run(
    options: github_access.Options,
    *,
    paths: Sequence[str],
    org: str | None,
    namespace: str,
    kubeconfig: str,
    output: str,
) -> int:
    check_usage(paths, (), namespace)
    if paths and kubeconfig:
        raise click.ClickException("pass -f or --kubeconfig, not both")
    if org is not None:
        github_access.check_organization(org)
    applied = Applied(REGISTRY)
    if paths:
        homes = _from_manifests(applied, paths, namespace, org, options.api_url)
    else:
        homes = _from_cluster(applied, kubeconfig, org, options.api_url)
    found = asyncio.run(_audit(options, applied, homes, recorded=not paths))
    show(_report(found, output), output)
    return FAILED if found.unread else FOUND if found.undeclared else CLEAN


def _from_manifests(
    applied: Applied, paths: Sequence[str], namespace: str, org: str | None, api_url: str | None
) -> set[Home]:
    """Stores the objects as `plan` would, and returns the organisations to audit."""
    manifests = read(paths, namespace)
    failures, warnings = review(manifests, None, org, api_url)
    for label, mistakes in (("warning", warnings), ("error", failures)):
        for each in mistakes:
            _say(f"{label}: {each}")
    if failures:
        raise click.ClickException("no audit: what a faulty manifest declares would be listed")
    applied.store_with_a_past(providers.inputs_of(manifests, None, org).objects)
    if not (used := list(in_use(applied.cache))):
        return homes_among(applied.cache.providers(), org, api_url)
    return {each.spec.home for each in used}


def _from_cluster(
    applied: Applied, kubeconfig: str, org: str | None, api_url: str | None
) -> set[Home]:
    """Stores every namespace's objects. Without some, the findings would be false."""

    async def fill() -> None:
        async with connect(kubeconfig) as kube:
            applied.store([(it.kind, obj) for it in MODELS async for obj in objects_of(kube, it)])

    logs.configure("error", "console")
    try:
        asyncio.run(fill())
    except (ConfigError, KubeError) as error:
        raise click.ClickException(
            f"cannot read the cluster, and there is no -f: {error}"
        ) from None
    return homes_among(applied.cache.providers(), org, api_url)


def homes_among(known: Iterable[Provider], org: str | None, api_url: str | None) -> set[Home]:
    """The organisations at the address that requests go to, which no provider may choose."""
    address = api_url or github_access.GITHUB_COM
    named = [it for it in known if org is None or it.spec.home[1] == org.casefold()]
    if not named:
        raise click.ClickException(f"there is no {PROVIDER}" + (f" for {org}" if org else ""))
    here = [each for each in named if each.spec.home[0] == site_of(address)]
    others = {each.spec.home: each.spec.root for each in named if each not in here}
    if not here and (api_url is None or len({site for site, _ in others}) > 1):
        roots = " or ".join(sorted(set(others.values())))
        raise click.ClickException(
            printable(f"no provider is for {address}; pass --api-url {roots} if you trust it")
        )
    for (_, name), root in sorted(others.items()):
        fate = "is left out" if here else "is taken to be the same"
        _say(f"warning: requests go to {address}, and {name} at {root} {fate}")
    return {each.spec.home for each in here or named}


async def _audit(
    options: github_access.Options, applied: Applied, homes: set[Home], *, recorded: bool
) -> Audited:
    """The objects have `recorded` what they found in GitHub, if they come from a cluster."""
    result = Audited()
    async with github_access.access(options) as access:
        audits = {it: Audit(REGISTRY.kinds, access, applied.cache, it) for it in sorted(homes)}
        gaps = {home: await it.expand(applied, recorded=recorded) for home, it in audits.items()}
        if not recorded:
            applied.generate()
        for home, audit in audits.items():
            try:
                result.take(await audit.run())
                result.unread += gaps[home]
            except NotFound as error:
                cause = f"{access.endpoint.root} does not show it: {error}"
                result.unread.append(f"the organisation {home[1]}: {cause}")
    return result


def _report(found: Audited, output: str) -> Report:
    def row(each: Stray) -> Row:
        # Programs get the name alone.
        marked = each.invited and output in ("text", "markdown")
        return each.collection, f"{each.name} (invited)" if marked else each.name, each.parent

    return Report(
        name="undeclared",
        columns=_COLUMNS,
        rows=map(row, found.undeclared),
        if_empty="Nothing is undeclared.",
        unread=found.unread,
    )


def _say(line: str) -> None:
    echo(printable(line), err=True)
