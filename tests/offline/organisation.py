"""An organisation with one of everything, and the commands that read it."""

import base64
import gzip
import json
import os
from urllib.parse import quote, urlsplit

from nacl.public import PublicKey, SealedBox

from sandbox.manager import load_manifests
from sandbox.process import LOOPBACK
from tests.support.command import run_command
from tests.support.data import shared_data

CUSTOM_ROLES = {"Release Manager": "write"}
AWKWARD_REPOSITORIES = [".github", "a_b", "a-b", "A.b", "0123", "1e3", "on", "kustomization"]
AWKWARD_VALUES = [
    "no",
    "y",
    "1e3",
    "0123",
    "089",
    "0o17",
    "~",
    " a: b ",
    "one\n---\ntwo\n",
    "é🚀\u2028",
]
PULL_REQUEST = {
    "dismiss_stale_reviews_on_push": True,
    "require_code_owner_review": False,
    "require_last_push_approval": False,
    "required_approving_review_count": 2,
    "required_review_thread_resolution": False,
}


def command(github, *arguments, token=None, program=None):
    assert urlsplit(github.api_url).hostname == LOOPBACK
    common = [f"--api-url={github.api_url}", f"--org={github.login}", "--github-reads-per-minute=0"]
    direct = {"no_proxy": LOOPBACK, "NO_PROXY": LOOPBACK}
    env = {**os.environ, **direct, "GITHUB_TOKEN": token or github.token}
    return run_command([*arguments, *common], env, program=program)


def imported(github, out, *flags, **options):
    """What the command prints."""
    done = command(github, "import", "--out", out, *flags, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.yaml")}


def manifests_in(folder):
    [kustomization] = load_manifests((folder / "kustomization.yaml").read_bytes())
    files = [folder / path for path in kustomization["resources"]]
    return [each for path in files for each in load_manifests(path.read_bytes())]


def seed(github, name):
    state = json.loads(gzip.decompress(shared_data(f"orgs/{name}.json.gz").read_bytes()))
    github.simulator.seed(state, github.org)


def create_repository(github, name, **settings):
    github.rest(
        "POST", f"/orgs/{github.login}/repos", {"name": name, "auto_init": True, **settings}
    )
    return f"/repos/{github.login}/{name}"


def create_team(github, name, repository=None, role="push", **settings):
    body = {"name": name, "privacy": "closed", **settings}
    team = github.rest("POST", f"/orgs/{github.login}/teams", body)
    if repository:
        path = f"/orgs/{github.login}/teams/{team['slug']}{repository}"
        github.rest("PUT", path, {"permission": role})
    return team


def put_secret(github, within, name):
    key = github.rest("GET", f"{within}/secrets/public-key")
    sealed = SealedBox(PublicKey(base64.b64decode(key["key"]))).encrypt(b"unreadable")
    body = {"encrypted_value": base64.b64encode(sealed).decode(), "key_id": key["key_id"]}
    github.rest("PUT", f"{within}/secrets/{name}", body)


def furnish(github):
    """Adds what the published organisations lack, under names that are hard to carry over."""
    github.configure(custom_roles=CUSTOM_ROLES)
    for name in AWKWARD_REPOSITORIES:
        create_repository(github, name, description=name)
    shop = create_repository(github, "Shop", private=True, has_wiki=False, allow_merge_commit=False)
    github.rest("PATCH", shop, {"allow_forking": True, "allow_update_branch": True})
    github.rest("PUT", f"{shop}/topics", {"names": ["yes", "1e3"]})
    github.rest("PUT", f"{shop}/vulnerability-alerts")
    crew = create_team(github, "Ship_It Crew", shop, "Release Manager", description="off")
    create_team(github, "No", shop, "admin", parent_team_id=crew["id"])
    user = github.rest("GET", f"/users/{github.member()}")
    github.rest("PUT", f"/orgs/{github.login}/teams/no/memberships/{user['login']}", {})
    github.rest("PUT", f"{shop}/collaborators/{user['login']}", {"permission": "triage"})
    _add_rulesets(github, shop, crew, user)
    _add_environments(github, shop, crew, user)
    for number, value in enumerate(AWKWARD_VALUES):
        github.rest("POST", f"{shop}/actions/variables", {"name": f"V_{number}", "value": value})
    chosen = {"visibility": "selected", "selected_repository_ids": [github.find(shop)["id"]]}
    for name, sharing in (("_ALL", {"visibility": "all"}), ("ALL", chosen)):
        body = {"name": name, "value": "true", **sharing}
        github.rest("POST", f"/orgs/{github.login}/actions/variables", body)
    attic = create_repository(github, "attic")
    github.rest("POST", f"{attic}/actions/variables", {"name": "KEPT", "value": "1"})
    github.rest("PATCH", attic, {"archived": True})


def _add_rulesets(github, repository, team, user):
    actors = [("Team", team["id"]), ("User", user["id"]), ("RepositoryRole", 5)]
    main = {
        "name": "Protect main",
        "enforcement": "active",
        "conditions": {"ref_name": {"include": ["~DEFAULT_BRANCH"], "exclude": ["refs/heads/x"]}},
        "rules": [{"type": "deletion"}, {"type": "pull_request", "parameters": PULL_REQUEST}],
        "bypass_actors": [
            *({"actor_type": kind, "actor_id": number} for kind, number in actors),
            {"actor_type": "OrganizationAdmin", "actor_id": 1, "bypass_mode": "pull_request"},
        ],
    }
    size = {"type": "max_file_size", "parameters": {"max_file_size": 10}}
    push = {"name": "protect-main", "target": "push", "enforcement": "evaluate", "rules": [size]}
    for body in (main, push):
        github.rest("POST", f"{repository}/rulesets", body)


def _add_environments(github, repository, team, user):
    guarded = {
        "wait_timer": 30,
        "reviewers": [{"type": "Team", "id": team["id"]}, {"type": "User", "id": user["id"]}],
        "prevent_self_review": True,
        "can_admins_bypass": False,
        "deployment_branch_policy": {"protected_branches": False, "custom_branch_policies": True},
    }
    for name, body in (("prod/eu west", guarded), ("本番", {})):
        path = f"{repository}/environments/{quote(name, safe='')}"
        github.rest("PUT", path, body)
        github.rest("POST", f"{path}/variables", {"name": "REGION", "value": name})
        for kind, pattern in (("branch", "release/*"), ("tag", "*")) if body else ():
            github.rest(
                "POST", f"{path}/deployment-branch-policies", {"name": pattern, "type": kind}
            )
