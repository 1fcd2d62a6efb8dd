"""Makes each declared label exist as declared. None is deleted, as its issues would lose it."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec

from controller.github import state
from controller.github.reader import Reader
from controller.kinds.repository.parts.labels import remote
from controller.kinds.repository.parts.labels.model import Label
from controller.kinds.repository.parts.labels.names import folded, is_addressable
from controller.kinds.repository.parts.labels.remote import LABELS
from controller.kinds.repository.parts.part import Creation, Outcome, Part, Repository, update
from controller.kinds.shared.permissions import ISSUES, METADATA, READ, WRITE
from controller.lifecycle.change import Change, Difference, differences
from controller.lifecycle.contrast import shown
from controller.lifecycle.discovery import Search, Why
from controller.lifecycle.kind import Event, Read
from controller.lifecycle.permissions import Need, Permissions, When
from controller.lifecycle.risks import harmless

Declared = tuple[Label, ...]
Held = tuple[remote.Label, ...]

# What GitHub gives a new repository: name, colour and description.
DEFAULTS = {
    ("bug", "d73a4a", "Something isn't working"),
    ("documentation", "0075ca", "Improvements or additions to documentation"),
    ("duplicate", "cfd3d7", "This issue or pull request already exists"),
    ("enhancement", "a2eeef", "New feature or request"),
    ("good first issue", "7057ff", "Good for newcomers"),
    ("help wanted", "008672", "Extra attention is needed"),
    ("invalid", "e4e669", "This doesn't seem right"),
    ("question", "d876e3", "Further information is requested"),
    ("wontfix", "ffffff", "This will not be worked on"),
}


async def observe(declared: Declared, repository: state.Repository, github: Reader) -> Held:
    return await github.read(LABELS, repository) if declared else ()


def compare(
    obj: Repository, declared: Declared, repository: state.Repository, held: Held
) -> Outcome:
    found = matched(declared, held, obj.status.label_ids or {})
    changes = [it for label in declared for it in _changes(repository, label, found.get(label))]
    ids = {folded(label.name): theirs.node_id for label, theirs in found.items()}
    warning = "; ".join(_left_behind(found, held))
    return Outcome(changes, fields={"label_ids": ids or None}, warning=warning)


def matched(declared: Declared, held: Held, ids: Mapping[str, str]) -> dict[Label, remote.Label]:
    """GitHub's label for each declared one that it has: by name, previous name, or recorded ID."""
    by_name = {folded(it.name): it for it in held if is_addressable(it.name)}
    found = {}
    for label in declared:
        if name := next((it for it in map(folded, label.names) if it in by_name), None):
            found[label] = by_name.pop(name)
    # What is left has no declared name, so one that is recorded was renamed in GitHub.
    by_id = {it.node_id: it for it in by_name.values()}
    for label in declared:
        if label not in found and (renamed := by_id.pop(ids.get(folded(label.name), ""), None)):
            found[label] = renamed
    return found


def _wanted(label: Label) -> dict[str, str]:
    values = {
        "name": label.name.strip(),
        "color": label.color and label.color.removeprefix("#").lower(),
        "description": label.description and label.description.strip(),
    }
    return {name: value for name, value in values.items() if value is not None}


def _field(label: Label) -> str:
    return f"labels[{label.name.strip()}]"


def _addition(label: Label) -> Difference:
    return Difference(_field(label), None, _wanted(label))


def _changes(
    repository: state.Repository, label: Label, theirs: remote.Label | None
) -> Iterator[Change]:
    if theirs is None:
        yield update(repository, remote.create(repository, _wanted(label)), _addition(label))
    elif drifts := differences(_wanted(label), theirs.settings):
        request = remote.edit(repository, theirs, {it.field: it.new for it in drifts})
        named = (Difference(f"{_field(label)}.{it.field}", it.old, it.new) for it in drifts)
        yield update(repository, request, *named)


def _left_behind(
    found: Mapping[Label, remote.Label], held: Sequence[remote.Label]
) -> Iterator[str]:
    others = {folded(it.name) for it in held} - {folded(it.name) for it in found.values()}
    for label in found:
        for name in (it for it in label.previous_names if folded(it) in others):
            yield (
                f"spec.labels: {shown(name)} is left as it is, since another label is "
                f"{shown(label.name)} and GitHub cannot merge two"
            )


def create(_obj: Repository, declared: Declared) -> Creation:
    return Creation([_addition(label) for label in declared])


async def describe(repository: state.Repository, search: Search) -> Declared | None:
    labels = []
    for held in sorted(await search.github.read(LABELS, repository), key=lambda it: it.name):
        if tuple(held.settings.values()) in DEFAULTS:
            search.skip(Why.DEFAULT, "GitHub's nine labels, wherever they are unchanged")
        elif label := _as_declared(held):
            labels.append(label)
        else:
            search.skip(Why.INEXPRESSIBLE, f"the label {shown(held.name)} of {repository.name}")
    return tuple(labels) or None


def _as_declared(held: remote.Label) -> Label | None:
    settings = {name: value for name, value in held.settings.items() if value}
    try:
        label = msgspec.convert(settings, Label)
    except msgspec.ValidationError:
        return None
    return None if label.problem() else label


def _has_labels(obj: Repository) -> bool:
    return bool(obj.spec.labels)


PART = Part(
    attribute="labels",
    noun="labels",
    observe=observe,
    compare=compare,
    create=create,
    describe=describe,
    judges=harmless("labels*"),
    permissions=Permissions(
        (Need(ISSUES, WRITE, READ, When("`labels`", lambda spec: bool(spec.labels))),)
    ),
    reads=(Read(LABELS, when=_has_labels),),
    events=(Event("label", "repository", METADATA, when=_has_labels),),
    unmanaged={"label_ids": None},
)
