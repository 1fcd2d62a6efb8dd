"""Lists the names of a scope's secrets. None can be written as a spec, which needs the value."""

from controller.kinds.secret.remote import SECRETS
from controller.lifecycle.discovery import Discovered, Discovery, Search, Why


async def find(search: Search) -> list[Discovered]:
    names, where = (
        sorted(await search.github.read(SECRETS.listing, search.scope)),
        search.scope.label,
    )
    if names:
        search.skip(Why.SECRET, f"{where}: {', '.join(names)}")
    return [Discovered(name, 0, f"secret {name} of {where}", _no_spec) for name in names]


async def _no_spec(_search: Search) -> None:
    return None


DISCOVERY = Discovery("secrets", find)
