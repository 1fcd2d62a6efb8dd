"""The requests that take a site from what it is to what is declared, in a safe order.

GitHub makes a site public, and only a later request can make it private. So a site that is to be
private starts with nothing to serve, and gets its source and its domain once it is seen to be
private. Each request carries one setting, as GitHub refuses some just for being named.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from controller.github.state import Repository
from controller.kinds.repository.parts.pages import remote
from controller.kinds.repository.parts.pages.model import Pages
from controller.kinds.repository.parts.pages.remote import Site, Source
from controller.kinds.repository.parts.part import update
from controller.lifecycle.change import Change, Difference, differences


def to_remove(repository: Repository) -> Change:
    drift = Difference("pages.enabled", True, False)
    return update(repository, remote.remove(repository), drift, irreversible=True)


def to_create(repository: Repository, pages: Pages, *, private: bool) -> Iterator[Change]:
    source = None if pages.public is False else _source(pages, None)
    body = _build(source)
    shown = {"pages.enabled": True, "pages.buildType": body["build_type"], **_fields(source)}
    drifts = differences(shown, {"pages.enabled": False})
    request = remote.create(repository, body)
    yield update(repository, request, *drifts, may_be_early=bool(source))
    public = None if private else True
    made = Site(build_type=body["build_type"], source=source, https_enforced=True, public=public)
    yield from foreseen(to_edit(repository, pages, made))


def to_edit(repository: Repository, pages: Pages, site: Site) -> Iterator[Change]:
    content = _content(repository, pages, site)
    if pages.public is None or pages.public == site.public:
        yield from content
        return
    drift = Difference("pages.public", site.public, pages.public)
    access = update(repository, remote.edit(repository, {"public": pages.public}), drift)
    if pages.public:
        yield from content
        yield replace(access, irreversible=True)
    else:
        # A site can be private only once its repository is.
        yield replace(access, foreseen=not repository.private)
        yield from foreseen(content)


def foreseen(changes: Iterator[Change]) -> Iterator[Change]:
    return (replace(change, foreseen=True) for change in changes)


def _content(repository: Repository, pages: Pages, site: Site) -> Iterator[Change]:
    source = _source(pages, site.built_from)
    wanted = {"pages.buildType": pages.built_by, **_fields(source)}
    if drifts := differences(
        wanted, {"pages.buildType": site.built_by, **_fields(site.built_from)}
    ):
        request = remote.edit(repository, _build(source))
        yield update(repository, request, *drifts, may_be_early=bool(source))
    moves = pages.domain not in (None, site.domain)
    if moves:
        drift = Difference("pages.cname", site.domain, pages.domain)
        yield update(repository, remote.edit(repository, {"cname": pages.domain or None}), drift)
    # A new domain starts without HTTPS, and GitHub's own always has it.
    enforced, https = not pages.domain if moves else site.https_enforced, pages.https_enforced
    if https not in (None, enforced) and (moves or site.can_enforce_https or not https):
        request = remote.edit(repository, {"https_enforced": https})
        drift = Difference("pages.httpsEnforced", enforced, https)
        yield update(repository, request, drift, foreseen=moves)


def _source(pages: Pages, held: Source | None) -> Source | None:
    if pages.source is None or pages.built_by != "legacy":
        return None
    return Source(pages.source.branch, pages.source.path or (held.path if held else "/"))


def _fields(source: Source | None) -> dict[str, str]:
    return (
        {"pages.source.branch": source.branch, "pages.source.path": source.path} if source else {}
    )


def _build(source: Source | None) -> dict[str, Any]:
    if source is None:
        return {"build_type": "workflow"}
    return {"build_type": "legacy", "source": {"branch": source.branch, "path": source.path}}
