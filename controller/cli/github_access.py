"""How the offline commands reach GitHub: options, a client that cannot write, and patience."""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import click
from prometheus_client import CollectorRegistry
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from controller.cli import logs
from controller.clock import now
from controller.github.auth import App, Credential, Token
from controller.github.bulk.prefetch import PrefetchPlan
from controller.github.endpoint import Endpoint
from controller.github.errors import GitHubError, Paused
from controller.github.pacing import Rates
from controller.github.pool import ClientPool, OrgClient
from controller.github.transport import Watcher

T = TypeVar("T")

GITHUB_COM = "https://api.github.com"
TOKEN_VARIABLES = ("GITHUB_TOKEN", "GH_TOKEN")
# In a log, where a line cannot be redrawn.
LOG_INTERVAL = 30


def check_organization(login: str) -> None:
    if not re.fullmatch(r"[\w-]+", login, re.ASCII):
        raise click.ClickException(f"--org: {login!r} is not an organisation's login")


@dataclass(frozen=True, kw_only=True)
class Options:
    api_url: str | None
    ca_bundle: Path | None
    app_id: str | None
    installation_id: int | None
    private_key: Path | None
    reads_per_minute: int

    def credential(self) -> Credential:
        if self.app_id and self.installation_id and self.private_key:
            return App(self.app_id, self.installation_id, self.private_key.read_bytes())
        if self.app_id or self.installation_id or self.private_key:
            raise click.ClickException("an App needs --app-id, --installation-id and --private-key")
        for name in TOKEN_VARIABLES:
            if token := os.environ.get(name, "").strip():
                return Token(os.fsencode(token))
        raise click.ClickException(
            f"no credential: set {' or '.join(TOKEN_VARIABLES)}, or pass --app-id, "
            "--installation-id and --private-key"
        )

    def endpoint(self) -> Endpoint:
        bundle = self.ca_bundle.read_bytes() if self.ca_bundle else b""
        return Endpoint.parse(self.api_url or GITHUB_COM, bundle)


class Access:
    """Shows progress and waits on standard error, which leaves standard output to the result."""

    def __init__(self, options: Options, pool: ClientPool, progress: Progress) -> None:
        self.endpoint = options.endpoint()
        self._credential = options.credential()
        self._pool = pool
        self._progress = progress
        self._task = progress.add_task("", total=None)
        self._step = ""
        self._logged_at = now()
        self._pause = asyncio.Lock()

    def connect(
        self, organization: str, prefetch: Callable[[], PrefetchPlan] = PrefetchPlan
    ) -> OrgClient:
        name = organization.casefold()
        return self._pool.connect(name, self.endpoint, name, self._credential, prefetch)

    def begin(self, step: str, total: int | None = None) -> None:
        self._step, self._logged_at = step, now()
        self._progress.reset(self._task, description=step, total=total)
        if self._progress.disable:
            self._progress.console.print(step + (f" ({total})" if total else ""), markup=False)

    def advance(self) -> None:
        self._progress.advance(self._task)
        if self._progress.disable and now() - self._logged_at >= LOG_INTERVAL:
            self._logged_at, task = now(), self._progress.tasks[0]
            done = f"{task.completed:.0f}" + (f" of {task.total:.0f}" if task.total else "")
            self._progress.console.print(f"{self._step}: {done}", markup=False)

    async def patiently(self, read: Callable[[], Awaitable[T]]) -> T:
        while True:
            try:
                return await read()
            except Paused as pause:
                await self._wait_until(now() + pause.seconds)

    async def _wait_until(self, end: float) -> None:
        async with self._pause:
            while (left := end - now()) > 0.1:
                minutes, seconds = divmod(round(left), 60)
                text = f"GitHub's rate limit is reached; going on in {minutes}:{seconds:02}"
                self._progress.update(self._task, description=text)
                if self._progress.disable:
                    self._progress.console.print(text)
                await asyncio.sleep(min(left, LOG_INTERVAL if self._progress.disable else 1))
            await asyncio.sleep(max(end - now(), 0))
            self._progress.update(self._task, description=self._step)


@asynccontextmanager
async def access(options: Options, watcher: Watcher | None = None) -> AsyncIterator[Access]:
    """Turns any failure to read GitHub into a one-line error."""
    logs.configure("error", "console")
    console = Console(stderr=True, highlight=False)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    progress = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    rates = Rates(reads=options.reads_per_minute)
    pool = ClientPool(rates, CollectorRegistry(), read_only=True, watcher=watcher)
    try:
        async with aclosing(pool):
            with progress:
                yield Access(options, pool, progress)
    except GitHubError as error:
        raise click.ClickException(str(error)) from None
