"""Makes each declared autolink exist as declared.

GitHub cannot edit one. So one that differs is deleted, and the next comparison adds it again.
"""

from dataclasses import replace

from controller.github import state
from controller.github.errors import Refused
from controller.github.reader import Reader
from controller.kinds.repository.parts.autolinks import remote
from controller.kinds.repository.parts.autolinks.model import Autolink
from controller.kinds.repository.parts.autolinks.remote import AUTOLINKS
from controller.kinds.repository.parts.part import Creation, Outcome, Part, Repository, update
from controller.kinds.shared.permissions import ADMINISTRATION, READ
from controller.lifecycle.change import Change, Difference, differences
from controller.lifecycle.contrast import shown
from controller.lifecycle.discovery import Search, Why
from controller.lifecycle.kind import Read
from controller.lifecycle.permissions import Feature, Need, Permissions, Plan, When
from controller.lifecycle.risks import harmless

Declared = tuple[Autolink, ...]
Held = tuple[remote.Autolink, ...]


async def observe(declared: Declared, repository: state.Repository, github: Reader) -> Held:
    return await github.read(AUTOLINKS, repository) if declared else ()


def compare(
    obj: Repository, declared: Declared, repository: state.Repository, held: Held
) -> Outcome:
    by_key = {each.key_prefix.lower(): each for each in held}
    additions: list[Change] = []
    deletions: list[Change] = []
    numeric = []
    for link in declared:
        theirs = by_key.get(link.key)
        # Status keeps an unmanaged `isAlphanumeric` while the autolink is being replaced.
        was = theirs.is_alphanumeric if theirs else link.key not in obj.status.numeric_autolinks
        numeric += [link.key] if link.is_alphanumeric is None and not was else []
        if theirs is None:
            now = was if link.is_alphanumeric is None else link.is_alphanumeric
            request = remote.create(
                repository, link.key_prefix, link.url_template, alphanumeric=now
            )
            additions.append(update(repository, request, _addition(link)))
        elif drifts := _drifts(link, theirs):
            deletions.append(update(repository, remote.remove(repository, theirs), *drifts))
    if deletions:
        # So that nothing else, least of all archiving, comes before they are added again.
        deletions[-1] = replace(deletions[-1], reobserve_after=True)
    return Outcome([*additions, *deletions], fields={"numeric_autolinks": tuple(sorted(numeric))})


def _wanted(link: Autolink) -> dict[str, object]:
    values = {"urlTemplate": link.url_template, "isAlphanumeric": link.is_alphanumeric}
    return {name: value for name, value in values.items() if value is not None}


def _addition(link: Autolink) -> Difference:
    return Difference(f"autolinks[{link.key_prefix}]", None, _wanted(link))


def _drifts(link: Autolink, theirs: remote.Autolink) -> list[Difference]:
    actual = {"urlTemplate": theirs.url_template, "isAlphanumeric": theirs.is_alphanumeric}
    return [
        replace(each, field=f"autolinks[{link.key_prefix}].{each.field}")
        for each in differences(_wanted(link), actual)
    ]


def create(_obj: Repository, declared: Declared) -> Creation:
    return Creation([_addition(link) for link in declared])


class _Lacking:
    """Set once an organisation on the free plan has been refused autolinks, to ask no further."""

    known = False


async def describe(repository: state.Repository, search: Search) -> Declared | None:
    links = []
    for held in sorted(await _unless_lacking(repository, search), key=lambda it: it.key_prefix):
        link = Autolink(
            key_prefix=held.key_prefix,
            url_template=held.url_template,
            is_alphanumeric=held.is_alphanumeric,
        )
        if link.problem():
            what = f"the autolink {shown(held.key_prefix)} of {repository.name}"
            search.skip(Why.INEXPRESSIBLE, what)
        else:
            links.append(link)
    return tuple(links) or None


async def _unless_lacking(repository: state.Repository, search: Search) -> Held:
    lacking = search.github.cache.memo(_Lacking)
    if not lacking.known:
        try:
            return await search.github.read(AUTOLINKS, repository)
        except Refused:
            # A private repository may lack what a public one has, but not the other way round.
            if repository.private or (await search.github.profile()).plan_name != "free":
                raise
            lacking.known = True
    search.skip(Why.UNREADABLE, "autolinks: GitHub refuses them, and the plan is GitHub Free")
    return ()


_DECLARED = When("`autolinks`", lambda spec: bool(spec.autolinks))

PART = Part(
    attribute="autolinks",
    noun="autolinks",
    observe=observe,
    compare=compare,
    create=create,
    describe=describe,
    judges=harmless("autolinks*"),
    permissions=Permissions(
        (Need(ADMINISTRATION, READ, READ, _DECLARED),),
        (Feature("Autolinks", Plan.TEAM, _DECLARED),),
    ),
    reads=(Read(AUTOLINKS, when=lambda obj: _DECLARED.holds(obj.spec)),),
    unmanaged={"numeric_autolinks": ()},
)
