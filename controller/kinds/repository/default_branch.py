"""Makes the declared branch the default, and finds out beforehand whether it exists.

GitHub names a new repository's first branch after the organisation's setting or the template's, and
a create cannot ask for another. So that branch is renamed, but only while it is still as GitHub
made it, in a repository that this object has created. No other branch is ever renamed.
"""

import re
from collections.abc import Iterator
from datetime import timedelta
from enum import Enum, auto
from typing import Any

from msgspec.structs import replace

from controller.github import state
from controller.github.errors import Refused
from controller.github.reader import Reader
from controller.kinds.repository import remote
from controller.kinds.repository.model import RepositorySpec, RepositoryStatus
from controller.lifecycle.change import Change, Verb, differences
from controller.lifecycle.contrast import shown
from controller.lifecycle.kind import Observation, Resolved

Repository = Resolved[RepositorySpec, RepositoryStatus, None]

# GitHub's own first commit comes within this time of the create. A later push is a person's.
FIRST_PUSH_WITHIN = timedelta(minutes=2)
# What a first branch is called, unless the organisation has chosen otherwise.
_USUAL = "main"
_NO_BRANCH_NAME = re.compile(
    r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|//|@\{|(^|/)\.|\.lock(/|$)|^(/|-|refs/|HEAD$|@$)|[/.]$"
)


class Branch(Enum):
    """What is known of a declared branch that is not the default yet."""

    # It is the default already, or none is declared, or this read may not lead to a write.
    NOT_READ = auto()
    HIDDEN = auto()
    PRESENT = auto()
    MISSING = auto()
    # It is missing, and the first branch of our new repository has yet to arrive, or is untouched.
    AWAITED = auto()
    BY_RENAMING = auto()


def can_be_branch(name: str) -> bool:
    return not _NO_BRANCH_NAME.search(name)


def has_first_branch(spec: RepositorySpec) -> bool:
    """Whether a create leaves a branch that may have to be renamed."""
    named = spec.default_branch and can_be_branch(spec.default_branch)
    return bool(named and (spec.auto_init or spec.template))


async def observe(obj: Repository, repository: state.Repository, github: Reader) -> Branch:
    wanted = obj.spec.default_branch
    if wanted is None or wanted == repository.default_branch or not github.exact:
        return Branch.NOT_READ
    if not can_be_branch(wanted):
        return Branch.MISSING
    try:
        if await remote.branch(github, repository, wanted):
            return Branch.PRESENT
        is_new = _is_new(obj, repository)
        return await _first_branch(obj.spec, repository, github) if is_new else Branch.MISSING
    except Refused:
        return Branch.HIDDEN


def _is_new(obj: Repository, repository: state.Repository) -> bool:
    """Whether this object has created the repository, and not yet settled its default branch."""
    status = obj.status
    # After a crash, the stored intent is all that is left of the create.
    made = status.first_branch_pending or state.same_name(status.pending_create, repository.name)
    return made and has_first_branch(obj.spec) and not status.observing


async def _first_branch(
    spec: RepositorySpec, repository: state.Repository, github: Reader
) -> Branch:
    name = repository.default_branch
    first = await remote.branch(github, repository, name) if name else None
    if first is None:
        return Branch.AWAITED
    # A template's history is not copied, so either way there is one commit.
    if first.commit.parents:
        return Branch.MISSING
    copied = spec.template and spec.template.include_all_branches
    if not copied and await remote.has_several_branches(github, repository):
        return Branch.MISSING
    times = await remote.times(github, repository)
    pushed = times.pushed_at and times.pushed_at > times.created_at + FIRST_PUSH_WITHIN
    return Branch.MISSING if pushed else Branch.BY_RENAMING


def before_creation(spec: RepositorySpec) -> Observation:
    """What `plan` says of the default branch of a repository that does not exist."""
    absent, wanted = Observation(exists=False), spec.default_branch
    if wanted is None:
        return absent
    if not can_be_branch(wanted):
        return replace(absent, warning=_missing(wanted))
    if not has_first_branch(spec):
        return replace(
            absent,
            warning=f"spec.defaultBranch: the repository is created empty, so {shown(wanted)} "
            "will not exist until it is pushed; autoInit would make it",
        )
    note = f"its first branch is renamed to {shown(wanted)}, if GitHub calls it anything else"
    return absent if wanted == _USUAL else replace(absent, note=note)


def with_status(
    seen: Observation, obj: Repository, repository: state.Repository, branch: Branch
) -> Observation:
    wanted = obj.spec.default_branch
    settled = wanted == repository.default_branch or branch is Branch.MISSING
    pending = _is_new(obj, repository) and not settled
    seen = replace(seen, fields={**seen.fields, "first_branch_pending": pending})
    if wanted and branch is Branch.MISSING:
        return replace(seen, warning=_missing(wanted))
    if branch is Branch.HIDDEN:
        why = "GitHub shows branches only with the Contents permission"
        return replace(seen, doubt=f"whether the branch {shown(wanted)} exists: {why}")
    return seen


def _missing(wanted: str) -> str:
    if not can_be_branch(wanted):
        return f"spec.defaultBranch: {shown(wanted)} cannot be the name of a branch"
    return (
        f"spec.defaultBranch: the repository has no branch {shown(wanted)}, so GitHub will refuse "
        "it until that is pushed"
    )


def changes(
    spec: RepositorySpec, repository: state.Repository, branch: Branch, subject: str
) -> Iterator[Change]:
    wanted, held = spec.default_branch, repository.default_branch
    drifts = differences({"defaultBranch": wanted}, {"defaultBranch": held})
    if not (wanted and drifts):
        return
    request = remote.edit(repository, {"default_branch": wanted})
    records: dict[str, Any] = {}
    if held and branch is Branch.BY_RENAMING:
        request = remote.rename_branch(repository, held, wanted)
        records = {"first_branch_pending": False}
    # A template's branches arrive a while after the repository does.
    yield Change(Verb.UPDATE, subject, request, drifts, records, may_be_early=True)
