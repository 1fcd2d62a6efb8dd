"""A repository's branches. Of their commits, only the number is kept."""

import hashlib
import re

from sandbox.github import protection
from sandbox.github.call import Answer, Call
from sandbox.github.errors import ApiError, invalid
from sandbox.github.model import Json
from sandbox.github.rest.rulesets import plan_refusal
from sandbox.github.router import REPO, route

BRANCH = REPO + "/branches/{branch}"
BAD_NAME = re.compile(r"[\s~^:?*\[\\]|\.\.|^refs/|^$")
PROTECTION_SWITCHES = {
    "enforce_admins": "isAdminEnforced",
    "required_signatures": "requiresCommitSignatures",
    "required_linear_history": "requiresLinearHistory",
    "required_conversation_resolution": "requiresConversationResolution",
    "allow_force_pushes": "allowsForcePushes",
    "allow_deletions": "allowsDeletions",
    "lock_branch": "lockBranch",
}


def _readable(call: Call) -> list[str]:
    if call.repo.private and call.credential.kind != "classic":
        call.credential.require(call.repo, "contents", "read")
    return call.repo.branches_at(call.now)


def _url(call: Call, *segments: str) -> str:
    return "/".join((call.base, "repos", call.repo.full_name, *segments))


def _commit(call: Call, name: str, back: int = 0) -> Json:
    number = call.repo.later_commits.get(name, 0) - back
    sha = hashlib.sha1(f"{call.repo.id}:{number}".encode()).hexdigest()
    return {"sha": sha, "url": _url(call, "commits", sha)}


def _is_protected(call: Call, name: str) -> bool:
    return protection.applying_to(call.repo, name) is not None


def _whole(call: Call, name: str) -> Json:
    head, people = _commit(call, name), {"author": None, "committer": None}
    url, first = head["url"], not call.repo.later_commits.get(name)
    message = "Initial commit" if first else "Work"
    commit = {
        "node_id": f"C_{head['sha']}",
        "html_url": url,
        "comments_url": url + "/comments",
        "commit": people | {"url": url, "message": message, "comment_count": 0, "tree": head},
        "parents": [] if first else [_commit(call, name, back=1)],
    }
    own, protected = _url(call, "branches", name), _is_protected(call, name)
    return {
        "name": name,
        "commit": head | people | commit,
        "_links": {"self": own, "html": own},
        "protected": protected,
        "protection": {"enabled": protected},
        "protection_url": own + "/protection",
    }


@route("GET", REPO + "/branches")
def list_branches(call: Call) -> Answer:
    def show(name: str) -> Json:
        return {"name": name, "commit": _commit(call, name), "protected": _is_protected(call, name)}

    return call.page(sorted(_readable(call)), show)


@route("GET", BRANCH)
def get_branch(call: Call) -> Answer:
    name = call.params["branch"]
    if name in _readable(call):
        return Answer(200, _whole(call, name))
    if present := call.repo.former_branches.get(name):
        url = _url(call, "branches", present)
        raise ApiError(301, "Moved Permanently", {"location": url}, url=url)
    raise ApiError(404, "Branch not found")


@route("GET", BRANCH + "/protection", "administration")
def get_protection(call: Call) -> Answer:
    """The switches of the rule that applies, even if that is a pattern's. Not its sections."""
    if refusal := plan_refusal(call.repo):
        raise refusal
    name = call.params["branch"]
    if name not in call.repo.branches_at(call.now):
        raise ApiError(404, "Branch not found")
    if (rule := protection.applying_to(call.repo, name)) is None:
        raise ApiError(404, "Branch not protected")
    url = _url(call, "branches", name, "protection")
    body: Json = {ours: {"enabled": rule.values[it]} for ours, it in PROTECTION_SWITCHES.items()}
    for switch in ("enforce_admins", "required_signatures"):
        body[switch]["url"] = f"{url}/{switch}"
    return Answer(200, {"url": url, **body})


@route("POST", BRANCH + "/rename", "contents")
def rename_branch(call: Call) -> Answer:
    repo, old, new = call.repo, call.params["branch"], call.value("new_name", str)
    if old not in repo.branches_at(call.now):
        raise ApiError(404, "Branch not found")
    is_default = old == repo.general["default_branch"]
    if is_default:
        call.credential.require(repo, "administration", "write")
    if new in repo.branches or BAD_NAME.search(new):
        raise invalid("Branch", "new_name", "the name is taken, or is not valid")
    repo.branches[repo.branches.index(old)] = new
    repo.later_commits[new] = repo.later_commits.pop(old, 0)
    repo.former_branches[old] = new
    if is_default:
        repo.general["default_branch"], repo.updated = new, call.now
        changes = {"default_branch": {"from": old}}
        call.emit("repository", "edited", repository=repo, changes=changes)
    return Answer(201, _whole(call, new))
