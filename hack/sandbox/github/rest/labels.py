"""A repository's labels."""

import re
from urllib.parse import quote

from sandbox.github import render, roles
from sandbox.github.call import Answer, Call, found, no_content
from sandbox.github.credentials import Credential, Level
from sandbox.github.errors import ApiError, invalid
from sandbox.github.model import Json, Repo
from sandbox.github.repository_parts import NINE_LABELS, Label
from sandbox.github.router import REPO, route

LABEL = REPO + "/labels/{name}"
LONGEST_NAME, LONGEST_DESCRIPTION = 50, 100
COLOR = re.compile(r"[0-9a-fA-F]{6}")
DEFAULT_NAMES = {name for name, _, _ in NINE_LABELS}


def may_use(credential: Credential, repo: Repo, level: Level) -> bool:
    """Either of two permissions will do, and a user need not be an admin."""
    if level == "read" and not repo.private:
        return True
    held = {credential.permissions.get(name) for name in ("issues", "pull_requests")}
    granted = credential.kind == "classic" or bool(held & {"write", level})
    if level == "read":
        return granted
    role = roles.base(repo.org, credential.role(repo) or "read")
    return granted and role not in ("read", "triage")


def _labels(call: Call) -> dict[str, Label]:
    level: Level = "write" if call.write else "read"
    if not may_use(call.credential, call.repo, level):
        raise call.credential.not_accessible("issues", level)
    return call.repo.labels


def _named(call: Call) -> Label:
    return found(_labels(call).get(call.params["name"].lower()))


def _shown(call: Call, label: Label) -> Json:
    return {
        "id": label.id,
        "node_id": render.node_id("LA", label.id),
        "url": f"{call.base}/repos/{call.repo.full_name}/labels/{quote(label.name, safe='')}",
        "name": label.name,
        "color": label.color,
        "default": label.name in DEFAULT_NAMES,
        "description": label.description,
        "archived_at": label.archived and render.timestamp(label.archived),
        "archived_by": None,
    }


def _refused(field: str, code: str) -> ApiError:
    detail = {"resource": "Label", "code": code, "field": field}
    return ApiError(422, "Validation Failed", errors=[detail])


def _store(call: Call, label: Label, name: str) -> None:
    """Checks what was sent, and files the label under `name`."""
    labels, name = call.repo.labels, name.strip()
    color = call.value("color", str, label.color)
    description = call.value("description", str | None, label.description)
    if not name:
        raise _refused("name", "missing_field")
    if len(name) > LONGEST_NAME:
        raise invalid("Label", "name", "name is too long (maximum is 50 characters)")
    if labels.get(name.lower(), label) is not label:
        raise _refused("name", "already_exists")
    if not COLOR.fullmatch(color):
        raise _refused("color", "invalid")
    if len(description or "") > LONGEST_DESCRIPTION:
        raise invalid("Label", "description", "description is too long (maximum is 100 characters)")
    labels.pop(label.name.lower(), None)
    label.name, label.description = name, (description or "").strip() or None
    label.color = color.lower() if call.org.settings.label_colors == "lowered" else color
    labels[name.lower()] = label


def _announce(call: Call, action: str, label: Label) -> None:
    call.emit("label", action, label=_shown(call, label), repository=call.repo)


@route("GET", REPO + "/labels")
def list_labels(call: Call) -> Answer:
    listed = [label for _, label in sorted(_labels(call).items())]
    return call.page(listed, lambda label: _shown(call, label))


@route("GET", LABEL)
def get_label(call: Call) -> Answer:
    return Answer(200, _shown(call, _named(call)))


@route("POST", REPO + "/labels")
def create_label(call: Call) -> Answer:
    held, most = len(_labels(call)), call.org.settings.most_labels
    if most is not None and held >= most:
        raise invalid("Label", "base", f"a repository cannot have more than {most} labels")
    label = Label("", "ededed", None)
    _store(call, label, call.value("name", str))
    _announce(call, "created", label)
    return Answer(201, _shown(call, label))


@route("PATCH", LABEL)
def edit_label(call: Call) -> Answer:
    label = _named(call)
    archived = call.value("archived", bool, bool(label.archived))
    _store(call, label, call.value("new_name", str, label.name))
    if archived == bool(label.archived):
        _announce(call, "edited", label)
    else:
        label.archived = call.now if archived else None
        _announce(call, "archived" if archived else "unarchived", label)
    return Answer(200, _shown(call, label))


@route("DELETE", LABEL)
def delete_label(call: Call) -> Answer:
    label = _named(call)
    del call.repo.labels[label.name.lower()]
    _announce(call, "deleted", label)
    return no_content()


def dumped(repo: Repo) -> Json:
    return {
        label.name: {"color": label.color, "description": label.description}
        for label in repo.labels.values()
    }
