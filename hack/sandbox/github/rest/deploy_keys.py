"""A repository's deploy keys. They cannot be edited: there is no route for it."""

from sandbox.github import render, ssh
from sandbox.github.call import Answer, Call, found, no_content, number
from sandbox.github.credentials import Credential
from sandbox.github.errors import ApiError, invalid
from sandbox.github.model import DeployKey, Json, Repo, User
from sandbox.github.router import REPO, route
from sandbox.github.world import World


def visible(credential: Credential, repo: Repo) -> dict[int, DeployKey]:
    """A repository's admin who is no owner of the organisation sees only their own keys."""
    everything = credential.kind == "app" or repo.org.is_owner(credential.user)
    keys = repo.deploy_keys.values()
    return {key.id: key for key in keys if everything or key.added_by is credential.user}


def remove(world: World, repo: Repo, key: DeployKey) -> None:
    del repo.deploy_keys[key.id], world.key_holders[key.key]


def remove_made_with(world: World, credential: Credential) -> None:
    """Keys go with the personal token that made them, and no event tells of it."""
    for repo in filter(None, map(world.repo, set(world.key_holders.values()))):
        for key in [key for key in repo.deploy_keys.values() if key.token == credential.label]:
            remove(world, repo, key)


def _shown(call: Call, key: DeployKey) -> Json:
    return {
        "id": key.id,
        "key": key.key,
        "url": f"{call.base}/repos/{call.repo.full_name}/keys/{key.id}",
        "title": key.title,
        "verified": True,
        "created_at": render.timestamp(key.created),
        "read_only": key.read_only,
        "added_by": key.added_by.login,
        "last_used": None,
        "enabled": call.org.settings.deploy_keys_enabled_for_repositories,
    }


def _named(call: Call) -> DeployKey:
    return found(visible(call.credential, call.repo).get(number(call.params["key_id"])))


@route("GET", REPO + "/keys", "administration")
def list_keys(call: Call) -> Answer:
    keys = list(visible(call.credential, call.repo).values())
    return call.page(keys, lambda key: _shown(call, key))


@route("GET", REPO + "/keys/{key_id}", "administration")
def get_key(call: Call) -> Answer:
    return Answer(200, _shown(call, _named(call)))


def _refused(message: str) -> ApiError:
    return invalid("PublicKey", "key", message)


def _in_use(world: World, key: str) -> bool:
    if (holder := world.key_holders.get(key)) is None:
        return False
    held = world.homes[holder].settings.keys_of_deleted_repositories == "held"
    return held or world.repo(holder) is not None


def add(
    world: World, repo: Repo, line: str, *, title: str, read_only: bool, user: User
) -> DeployKey:
    """Store a key without its comment, which serves as the title if there is none."""
    try:
        text, comment = ssh.parse(line)
    except ValueError:
        message = "key is invalid. You must supply a key in OpenSSH public key format"
        raise _refused(message) from None
    if _in_use(world, text):
        raise _refused("key is already in use")
    key = DeployKey(world.next_id(), text, title or comment, read_only, repo.org.now(), user)
    repo.deploy_keys[key.id], world.key_holders[text] = key, repo.id
    return key


@route("POST", REPO + "/keys", "administration")
def create_key(call: Call) -> Answer:
    repo, credential = call.repo, call.credential
    if not repo.org.settings.deploy_keys_enabled_for_repositories:
        raise invalid("PublicKey", "base", "Deploy keys are disabled for this repository")
    key = add(
        call.world,
        repo,
        call.value("key", str),
        title=call.value("title", str, ""),
        read_only=call.value("read_only", bool, False),
        user=credential.user,
    )
    key.token = None if credential.kind == "app" else credential.label
    body = _shown(call, key)
    call.emit("deploy_key", "created", key=body, repository=repo)
    return Answer(201, body, {"location": body["url"]})


@route("DELETE", REPO + "/keys/{key_id}", "administration")
def delete_key(call: Call) -> Answer:
    key = _named(call)
    remove(call.world, call.repo, key)
    call.emit("deploy_key", "deleted", key=_shown(call, key), repository=call.repo)
    return no_content()
