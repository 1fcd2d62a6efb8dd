"""Actions secrets and variables, of an organisation, a repository or an environment.

Dependabot's secrets work alike, under names and keys of their own, and not in an environment.

Each scope has its own key, and all keys share one `key_id`, so a value sealed for another scope
passes that check and then fails to open.
"""

import base64
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from nacl.exceptions import CryptoError
from nacl.public import PrivateKey, SealedBox

from sandbox.github import render
from sandbox.github.call import ABSENT, Answer, Call, found, no_content, number
from sandbox.github.errors import ApiError
from sandbox.github.model import Entry, Json, Vault
from sandbox.github.rest.environments import named_environment
from sandbox.github.router import ENVIRONMENT, ORG, REPO, route

KEY_ID = "3380204578043523366"
LARGEST_VALUE = 48 * 1024
NAME = re.compile(r"(?!GITHUB_)[A-Z_][A-Z0-9_]*", re.IGNORECASE | re.ASCII)
PAGE_SIZES = {"secrets": (30, 100), "variables": (10, 30)}
Visibility = Literal["all", "private", "selected"]


@dataclass(frozen=True)
class Store:
    """Secrets or variables, at one kind of scope."""

    noun: Literal["secrets", "variables"]
    prefix: str
    permission: str
    capacity: int
    vault: Callable[[Call], Vault]

    @property
    def shared(self) -> bool:
        return self.prefix.startswith(ORG)

    @property
    def dependabot(self) -> bool:
        return self.prefix.endswith("/dependabot")

    def entries(self, call: Call) -> dict[str, Entry]:
        vault = self.vault(call)
        return vault.secrets if self.noun == "secrets" else vault.variables

    def named(self, call: Call) -> Entry:
        name = call.params.get("secret_name") or call.params["name"]
        return found(self.entries(call).get(name.upper()))

    def check_room(self, call: Call) -> None:
        if len(self.entries(call)) >= self.capacity:
            raise ApiError(422, f"The maximum of {self.capacity} {self.noun} has been reached.")


def _checked_name(name: str) -> str:
    if not NAME.fullmatch(name):
        raise ApiError(
            422,
            "Names can only contain alphanumeric characters ([a-z], [A-Z], [0-9]) or underscores "
            "(_). They must start with a letter or an underscore, and not with GITHUB_.",
        )
    return name.upper()


def _checked_value(value: bytes) -> str:
    if len(value) > LARGEST_VALUE:
        raise ApiError(422, "Value is too large. The maximum size is 48 KB.")
    return value.decode(errors="backslashreplace")


def _repo_ids(call: Call, default: object = ABSENT, kind: object = list[int | str]) -> set[int]:
    sent = call.value("selected_repository_ids", kind, default)
    ids = {number(str(each)) for each in sent}
    if not ids <= call.org.repos.keys():
        raise ApiError(422, "One or more repositories could not be found in the organization.")
    return ids


def _sharing(store: Store, call: Call, kept: Entry | None) -> tuple[str | None, set[int]]:
    """Visibility and repositories. Omitted ones are those of `kept`, if it is given."""
    if not store.shared:
        return None, set()
    visibility = call.value("visibility", Visibility, kept.visibility if kept else ABSENT)
    as_text = store.dependabot and call.settings.dependabot_ids == "text"
    ids = _repo_ids(call, kept.selected if kept else [], list[str] if as_text else list[int | str])
    return visibility, ids if visibility == "selected" else set()


def _show(store: Store, call: Call, entry: Entry) -> Json:
    body = {
        "name": entry.name,
        "created_at": render.timestamp(entry.created),
        "updated_at": render.timestamp(entry.updated),
    }
    body |= {"value": entry.value} if store.noun == "variables" else {}
    body |= {"visibility": entry.visibility} if entry.visibility else {}
    if entry.visibility == "selected":
        root = call.base + store.prefix.format(org=call.org.login)
        body["selected_repositories_url"] = f"{root}/{store.noun}/{entry.name}/repositories"
    return body


def list_entries(store: Store, call: Call) -> Answer:
    entries = [entry for _, entry in sorted(store.entries(call).items())]
    return call.page(entries, partial(_show, store, call), store.noun, PAGE_SIZES[store.noun])


def get_entry(store: Store, call: Call) -> Answer:
    return Answer(200, _show(store, call, store.named(call)))


def delete_entry(store: Store, call: Call) -> Answer:
    del store.entries(call)[store.named(call).name]
    return no_content()


# Secrets


def get_public_key(store: Store, call: Call) -> Answer:
    key = bytes(PrivateKey(store.vault(call).key).public_key)
    return Answer(200, {"key_id": KEY_ID, "key": base64.b64encode(key).decode()})


def _opened(store: Store, call: Call) -> str:
    if store.shared and "encrypted_value" not in call.body:
        return ""  # allowed by the description, which does not promise that the value is kept
    if call.value("key_id", str) != KEY_ID:
        raise ApiError(422, "Bad request - the key_id does not match the public key")
    box = SealedBox(PrivateKey(store.vault(call).key))
    try:
        value = box.decrypt(base64.b64decode(call.value("encrypted_value", str), validate=True))
    except (CryptoError, ValueError):
        message = "Bad request - validation failed due to an improperly encrypted secret"
        raise ApiError(422, message) from None
    return _checked_value(value)


def put_secret(store: Store, call: Call) -> Answer:
    entries, name = store.entries(call), _checked_name(call.params["secret_name"])
    value, sharing, old = _opened(store, call), _sharing(store, call, None), entries.get(name)
    if old is None:
        store.check_room(call)
    entries[name] = Entry(name, value, old.created if old else call.now, call.now, *sharing)
    return no_content() if old else Answer(201, {})


# Variables


def _variable_value(call: Call, default: object = ABSENT) -> str:
    if not (value := call.value("value", str, default)):
        raise ApiError(422, "Variable value cannot be empty.")
    return _checked_value(value.encode())


def _check_free(entries: dict[str, Entry], name: str) -> None:
    if name in entries:
        raise ApiError(409, "Already exists - Variable already exists")


def create_variable(store: Store, call: Call) -> Answer:
    entries, name = store.entries(call), _checked_name(call.value("name", str))
    value, sharing = _variable_value(call), _sharing(store, call, None)
    _check_free(entries, name)
    store.check_room(call)
    entries[name] = Entry(name, value, call.now, call.now, *sharing)
    return Answer(201, {})


def edit_variable(store: Store, call: Call) -> Answer:
    entries, old = store.entries(call), store.named(call)
    name = _checked_name(call.value("name", str, old.name))
    value, sharing = _variable_value(call, old.value), _sharing(store, call, old)
    if name != old.name:
        _check_free(entries, name)
    del entries[old.name]
    entries[name] = Entry(name, value, old.created, call.now, *sharing)
    return no_content()


# An organisation's selected repositories


def _selective(store: Store, call: Call) -> Entry:
    entry = store.named(call)
    if entry.visibility != "selected":
        raise ApiError(409, "The visibility is not set to selected.")
    return entry


def list_selected(store: Store, call: Call) -> Answer:
    entry = store.named(call) if store.noun == "secrets" else _selective(store, call)
    repos = [call.org.repos[repo] for repo in sorted(entry.selected)]
    visible = [repo for repo in repos if call.credential.sees(repo)]
    return call.page(visible, partial(render.repo_summary, call.base), "repositories")


def _select(call: Call, entry: Entry, ids: set[int]) -> Answer:
    entry.selected, entry.updated = ids, call.now
    return no_content()


def set_selected(store: Store, call: Call) -> Answer:
    kind = list[int] if store.dependabot else list[int | str]
    return _select(call, _selective(store, call), _repo_ids(call, kind=kind))


def add_selected(store: Store, call: Call) -> Answer:
    entry = _selective(store, call)
    repo = found(call.org.repos.get(number(call.params["repository_id"])))
    return _select(call, entry, entry.selected | {repo.id})


def remove_selected(store: Store, call: Call) -> Answer:
    entry = _selective(store, call)
    return _select(call, entry, entry.selected - {number(call.params["repository_id"])})


def _register(store: Store) -> None:
    one = "/{secret_name}" if store.noun == "secrets" else "/{name}"
    routes = [("GET", "", list_entries), ("GET", one, get_entry), ("DELETE", one, delete_entry)]
    if store.noun == "secrets":
        routes += [("GET", "/public-key", get_public_key), ("PUT", one, put_secret)]
    else:
        routes += [("POST", "", create_variable), ("PATCH", one, edit_variable)]
    if store.shared:
        routes += [
            ("GET", one + "/repositories", list_selected),
            ("PUT", one + "/repositories", set_selected),
            ("PUT", one + "/repositories/{repository_id}", add_selected),
            ("DELETE", one + "/repositories/{repository_id}", remove_selected),
        ]
    for method, suffix, handler in routes:
        template = f"{store.prefix}/{store.noun}{suffix}"
        route(method, template, store.permission)(partial(handler, store))


def _org_vault(call: Call) -> Vault:
    return call.org.vault


def _repo_vault(call: Call) -> Vault:
    return call.repo.vault


def _environment_vault(call: Call) -> Vault:
    return named_environment(call).vault


def _org_dependabot(call: Call) -> Vault:
    return call.org.dependabot


def _repo_dependabot(call: Call) -> Vault:
    return call.repo.dependabot


for _store in (
    Store("secrets", ORG + "/dependabot", "organization_dependabot_secrets", 1000, _org_dependabot),
    Store("secrets", REPO + "/dependabot", "dependabot_secrets", 100, _repo_dependabot),
    Store("secrets", ORG + "/actions", "organization_secrets", 1000, _org_vault),
    Store("secrets", REPO + "/actions", "secrets", 100, _repo_vault),
    Store("secrets", ENVIRONMENT, "environments", 100, _environment_vault),
    Store("variables", ORG + "/actions", "organization_actions_variables", 1000, _org_vault),
    Store("variables", REPO + "/actions", "actions_variables", 500, _repo_vault),
    Store("variables", ENVIRONMENT, "environments", 100, _environment_vault),
):
    _register(_store)
