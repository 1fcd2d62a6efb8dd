"""Lists the organisation's repositories, and writes each as a spec.

An empty text or list is left out, and so stays unmanaged.
"""

from functools import partial
from typing import Any

from msgspec.structs import replace

from controller.github import state
from controller.github.directory.repositories import Listed
from controller.kinds.repository import advisories, settings
from controller.kinds.repository.model import Features, MergeOptions, RepositorySpec
from controller.kinds.repository.parts import together
from controller.kinds.repository.parts.registry import PARTS
from controller.kinds.repository.remote import ALERTS
from controller.lifecycle.discovery import Discovered, Discovery, Extra, Search, Why


async def find(search: Search) -> list[Discovered]:
    listed = await search.github.repositories.listed()
    with search.reading("repositories"):
        if not await search.github.repositories.sees_all():
            search.skip(Why.UNREADABLE, "any repository that it has not been given")
    return [
        Discovered(
            each.name,
            each.id,
            f"repository {each.name}",
            partial(_spec, each),
            RepositorySpec(provider_config_ref=search.parent_name, name=each.name),
        )
        for each in advisories.without_forks(listed, search)
    ]


async def _spec(listed: Listed, search: Search) -> RepositorySpec | None:
    held, alerts = await search.github.repositories.by_id(listed.id), None
    if held is None:
        return None
    # Archiving turns alerts off, and can hide the merge settings.
    if not held.archived:
        with search.reading(f"vulnerability alerts of {held.name}"):
            alerts = await search.github.read(ALERTS, held)
        if held.allow_merge_commit is None:
            needs = "they take the Contents permission, to read and write"
            search.skip(Why.UNREADABLE, f"merge settings of {held.name}: {needs}")
    spec = _as_spec(held, alerts, search.parent_name)
    return replace(spec, **await together.described(held, search))


def _as_spec(held: state.Repository, alerts: bool | None, provider: str) -> RepositorySpec:
    visibility: Any = held.visibility or ("private" if held.private else "public")
    return RepositorySpec(
        provider_config_ref=provider,
        name=held.name,
        visibility=visibility,
        description=_text(held.description),
        homepage=_text(held.homepage),
        topics=tuple(sorted(set(held.topics or ()))) or None,
        features=Features(
            issues=held.has_issues,
            projects=held.has_projects,
            wiki=held.has_wiki,
            discussions=held.has_discussions,
        ),
        delete_branch_on_merge=held.delete_branch_on_merge,
        is_template=held.is_template,
        vulnerability_alerts=alerts,
        merge_options=_merge_options(held),
        default_branch=held.default_branch,
        # Anyone may fork a public repository.
        allow_forking=None if visibility == "public" else held.allow_forking,
        web_commit_signoff_required=held.web_commit_signoff_required,
        archived=held.archived or None,
    )


def _merge_options(held: state.Repository) -> MergeOptions | None:
    actual = settings.observed(held)
    values = {
        settings.GITHUB_NAMES[name]: value
        for name, value in settings.applicable(actual, actual).items()
        if name.startswith("mergeOptions.") and value is not None
    }
    return MergeOptions(**values) if values else None


def _text(value: str | None) -> str | None:
    return (value or "").strip() or None


DISCOVERY = Discovery(
    "repositories",
    find,
    "repositories",
    extras=tuple(Extra(part.attribute, part.noun) for part in PARTS),
)
