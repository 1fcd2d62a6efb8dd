"""The `approve` command: lists the removals that are held, and approves or cancels them."""

import asyncio
from collections.abc import Iterator
from typing import NamedTuple, cast

import click

from controller.api import provider as providers
from controller.api.base import Managed
from controller.api.provider import Provider, ProviderSpec, ProviderStatus
from controller.api.removals import HeldRemovals, Ledger
from controller.cli import logs
from controller.cli.cluster import objects_of
from controller.cli.crds import MODELS
from controller.github.classify import readable
from controller.kube.client import KubeClient, connect
from controller.kube.errors import ConfigError, KubeError, NotFound
from controller.kube.objects import APPROVED_REMOVALS, CANCELLED_REMOVALS, Key
from controller.lifecycle.decide.limits import Fate, covered_by, fate, parts_of
from controller.lifecycle.decide.removals import Removal, may_remove, removals_of
from controller.lifecycle.expansion.effect import as_ticketed
from controller.lifecycle.object_cache import ObjectCache
from controller.runtime.store import Store

# How long to wait for the operator: to store each held object's ticket, and to answer.
PATIENCE = 30
POLL = 0.5


class _Hold(NamedTuple):
    provider: Provider
    held: HeldRemovals
    removals: list[Removal]


def run(kubeconfig: str, name: str | None, digest: str | None, *, cancel: bool) -> None:
    logs.configure("error", "console")
    try:
        if digest is None:
            hold = asyncio.run(_listed(kubeconfig, name))
            if hold is None:
                click.echo("No removals are held.")
                return
            _ask(hold, cancel=cancel)
            name, digest = hold.provider.metadata.name, hold.held.digest
        asyncio.run(_decide(kubeconfig, name, digest.strip(), cancel=cancel))
    except (ConfigError, KubeError) as error:
        raise click.ClickException(str(error)) from None


async def _listed(kubeconfig: str, name: str | None) -> _Hold | None:
    """The hold with all of its removals. Nobody is asked to approve a list that has gaps."""
    async with connect(kubeconfig) as kube:
        for _ in range(PATIENCE):
            everyone = await _providers(kube, None)
            provider = _holding(_named(everyone, name))
            if provider is None:
                return None
            held = provider.status.held_removals
            assert held
            twins = {it.metadata.name for it in everyone if it.spec.home == provider.spec.home}
            found = list(_held(await _removing(kube), twins, provider.status))
            if len(found) == held.count:
                return _Hold(provider, held, sorted(found, key=lambda each: each.order))
            await asyncio.sleep(2 * POLL)
    raise click.ClickException(
        "the objects do not yet show all the removals that the provider holds: the operator is "
        "still at work, or is not running; try again"
    )


def _holding(candidates: list[Provider]) -> Provider | None:
    by_home = {each.spec.home: each for each in candidates if each.status.held_removals}
    if len(by_home) > 1:
        names = ", ".join(sorted(each.metadata.name for each in by_home.values()))
        raise click.ClickException(f"several organisations hold removals; name one of: {names}")
    return next(iter(by_home.values()), None)


def _held(cache: ObjectCache, twins: set[str], status: ProviderStatus) -> Iterator[Removal]:
    for ref, obj in cache:
        for each in removals_of(cache, ref.kind, cast(Managed, obj)):
            ledger = (
                status.offboarding_ledger if each.offboards else status.removal_ledger
            ) or Ledger()
            if each.provider in twins and each.ticket and fate(ledger, each.ticket) is Fate.HELD:
                yield each


def _ask(hold: _Hold, *, cancel: bool) -> None:
    width = max(len(each.policy) for each in hold.removals)
    for each in hold.removals:
        click.echo(f"{each.policy:<{width}}  {readable(each.subject)}  ({each.ref})")
    held, organization = hold.held, readable(hold.provider.spec.organization)
    click.echo(
        f"\nHeld in {organization}: {held.count:,}, of which repositories: {held.repositories:,}. "
        f"Digest: {readable(held.digest)}"
    )
    question = "Cancel them, and leave GitHub as it is?" if cancel else "Carry them out in GitHub?"
    click.confirm(question, abort=True)


async def _decide(kubeconfig: str, name: str | None, digest: str, *, cancel: bool) -> None:
    resource = providers.MODEL.resource
    async with connect(kubeconfig) as kube:
        key = _knowing(await _providers(kube, name), digest).metadata.key
        annotations = {CANCELLED_REMOVALS if cancel else APPROVED_REMOVALS: digest}
        await kube.merge_patch(resource, key, {"metadata": {"annotations": annotations}})
        for _ in range(int(PATIENCE / POLL)):
            if await _is_answered(kube, key, digest, cancel=cancel):
                break
            await asyncio.sleep(POLL)
        else:
            raise click.ClickException(
                f"the provider {key.name} is annotated, and the operator has not answered; "
                "it will act on that once it runs"
            )
    click.echo(f"{'Cancelled' if cancel else 'Approved'} {digest}.")


async def _is_answered(kube: KubeClient, key: Key, digest: str, *, cancel: bool) -> bool:
    try:
        body = await kube.get(providers.MODEL.resource, key)
    except NotFound:
        return True  # It was being deleted, and only the held objects kept it.
    status = cast(Provider, providers.MODEL.decode(body)).status
    return digest == (status.last_handled_cancellation if cancel else status.last_handled_approval)


def _knowing(candidates: list[Provider], digest: str) -> Provider:
    for each in candidates:
        ledgers = filter(None, (each.status.removal_ledger, each.status.offboarding_ledger))
        if any(covered_by(it, part) is not None for it in ledgers for part in parts_of(digest)):
            return each
    raise click.ClickException(
        f"the digest {readable(digest)} stands for no held removals: it is mistyped, or has been "
        "used. Run this without --digest to see what is held"
    )


async def _providers(kube: KubeClient, name: str | None) -> list[Provider]:
    found = [each async for each in objects_of(kube, providers.MODEL)]
    return _named([cast(Provider, it) for it in found if isinstance(it.spec, ProviderSpec)], name)


def _named(found: list[Provider], name: str | None) -> list[Provider]:
    chosen = [each for each in found if name in (None, each.metadata.name)]
    if name is not None and not chosen:
        raise click.ClickException(f"there is no provider named {readable(name)}")
    return chosen


async def _removing(kube: KubeClient) -> ObjectCache:
    """The objects that may ask for a removal."""
    cache = ObjectCache({model.kind: Store() for model in MODELS})
    for model in MODELS:
        async for stored in objects_of(kube, model):
            obj = as_ticketed(stored)
            if may_remove(cast(Managed, obj)):
                cache.stores[model.kind].watched_change(obj.metadata.key, obj)
    return cache
