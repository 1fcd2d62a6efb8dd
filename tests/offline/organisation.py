"""An organisation with one of everything, and the commands that read it."""

import base64
import gzip
import json
import os
from urllib.parse import quote, urlsplit

from nacl.public import PublicKey, SealedBox

from sandbox.manager import load_manifests
from sandbox.process import LOOPBACK
from tests.kinds.branch_protection.rules import Rules
from tests.kinds.deploy_key.keys import public_key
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
SECRET_VALUE = "unreadable"
APP = "round-trip-deployer"
HOOK_WITH_CREDENTIAL = "https://chat.example.invalid/services/T0/not-a-real-token"
# What no manifest gives an organisation. Like a new one, it allows no deploy key or private fork.
FOUNDING = {
    "custom_roles": CUSTOM_ROLES,
    "custom_organization_roles": {"Auditor": 9001},
    "apps_that_write": {APP: ["*"]},
    "certificate_delay": 0,
    "deploy_keys_enabled_for_repositories": False,
    "members_can_fork_private_repositories": False,
}
SETTINGS = {
    "name": "No",
    "description": "é🚀: 1e3",
    "company": "Example",
    "blog": "https://example.invalid",
    "location": "off",
    "email": "hello@example.invalid",
    "twitter_username": "example",
    "billing_email": "accounts@example.invalid",
    "default_repository_permission": "none",
    "has_organization_projects": False,
    "members_can_create_public_repositories": False,
    "members_can_create_internal_repositories": True,
    "members_can_create_public_pages": False,
    "members_can_fork_private_repositories": True,
    "deploy_keys_enabled_for_repositories": True,
}
PROPERTIES = {
    "Tier": {
        "value_type": "single_select",
        "allowed_values": ["1", "no", "0123"],
        "required": True,
        "default_value": "no",
        "description": "How much it matters",
    },
    "run$_on": {"value_type": "multi_select", "allowed_values": ["eu", "us"]},
    "audited": {"value_type": "true_false", "values_editable_by": "org_and_repo_actors"},
    "owner": {"value_type": "string"},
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


def put_secret(github, within, name, **sharing):
    key = github.rest("GET", f"{within}/secrets/public-key")
    sealed = SealedBox(PublicKey(base64.b64decode(key["key"]))).encrypt(SECRET_VALUE.encode())
    body = {"encrypted_value": base64.b64encode(sealed).decode(), "key_id": key["key_id"]}
    github.rest("PUT", f"{within}/secrets/{name}", body | sharing)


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


def found(github):
    """Gives an organisation what has to be there before any manifest. Returns the App's ID."""
    github.configure(**FOUNDING)
    return github.simulator.register_app(github.org, APP, public=True).id


def furnish_fully(github):
    """As `furnish`, and with every kind and every part of a repository that only `--all` writes.

    Much of it rests on something else: a key on the organisation's settings, a rule on a grant.
    """
    org, app = f"/orgs/{github.login}", found(github)
    github.rest("PATCH", org, SETTINGS)
    furnish(github)
    for name, definition in PROPERTIES.items():
        github.rest("PUT", f"{org}/properties/schema/{quote(name)}", definition)
    shop, site = f"/repos/{github.login}/Shop", create_repository(github, "site")
    vault = create_repository(github, "vault", private=True)
    for repository in (shop, site, vault):
        _add_parts(github, repository)
        _add_children(github, repository)
    _add_keys(github, shop)
    _add_sites(github, shop, site)
    _add_actions_policies(github, org, shop, site)
    _add_protection(github)
    _add_organisation_rulesets(github, org, shop, app)
    _add_roles(github, org)
    github.rest("PUT", f"{site}/private-vulnerability-reporting")
    github.rest("PUT", f"{shop}/automated-security-fixes")
    github.rest("PATCH", shop, {"security_and_analysis": {"code_security": {"status": "enabled"}}})
    add_hook(github, org, HOOK_WITH_CREDENTIAL, ["*"], content_type="json")
    for service in ("actions", "dependabot"):
        put_secret(github, f"{org}/{service}", "SHARED", visibility="private")
        put_secret(github, f"{shop}/{service}", "OWN")
    github.rest("PATCH", vault, {"archived": True})


def add_hook(github, within, url, events, *, active=True, **config):
    body = {"name": "web", "events": events, "active": active, "config": {"url": url, **config}}
    github.rest("POST", f"{within}/hooks", body)


def _add_parts(github, repository):
    on = {"status": "enabled"}
    scanning = {"secret_scanning": on, "secret_scanning_push_protection": on}
    github.rest("PATCH", repository, {"security_and_analysis": scanning})
    values = {"Tier": "0123", "run$_on": ["eu", "us"], "audited": "true", "owner": "~"}
    listed = [{"property_name": name, "value": value} for name, value in values.items()]
    github.rest("PATCH", f"{repository}/properties/values", {"properties": listed})
    github.rest("PATCH", f"{repository}/labels/bug", {"color": "000000", "description": "no"})
    for name, color in (("area/é 🚀 100%", "1e3000"), ("yes", "012345")):
        github.rest("POST", f"{repository}/labels", {"name": name, "color": color})
    link = {"key_prefix": "TICKET-", "url_template": "https://example.invalid/?id=<num>"}
    github.rest("POST", f"{repository}/autolinks", link | {"is_alphanumeric": False})


def _add_keys(github, repository):
    for read_only in (True, False):
        key = public_key(repository, read_only)
        github.rest(
            "POST", f"{repository}/keys", {"title": "CI", "key": key, "read_only": read_only}
        )


def _add_children(github, repository):
    url = "https://ci.example.invalid/hook"
    add_hook(github, repository, url, ["push", "create"], secret=SECRET_VALUE)
    add_hook(github, repository, url, ["issues"], active=False, insecure_ssl="1")
    Rules(github, repository.rpartition("/")[2]).add("release/*", lockBranch=True)


def _add_sites(github, private, public):
    github.rest("POST", f"{private}/pages", {"build_type": "workflow"})
    github.rest("PUT", f"{private}/pages", {"public": False})
    github.rest("POST", f"{public}/pages", {"source": {"branch": "main", "path": "/docs"}})
    github.rest("PUT", f"{public}/pages", {"cname": "www.example.invalid"})
    github.rest("PUT", f"{public}/pages", {"https_enforced": True})


def _add_actions_policies(github, org, shop, site):
    """The shop's is looser than a new organisation would let it be."""
    chosen = {"allowed_actions": "selected", "sha_pinning_required": True}
    patterns = {"verified_allowed": True, "patterns_allowed": ["a/*", "b/c@*"]}
    writing = {"default_workflow_permissions": "write", "can_approve_pull_request_reviews": True}
    ids = [github.find(each)["id"] for each in (shop, site)]
    for within, route, body in (
        (org, "", {"enabled_repositories": "selected", **chosen}),
        (org, "/repositories", {"selected_repository_ids": ids}),
        (org, "/selected-actions", patterns),
        (org, "/workflow", writing),
        (shop, "", {"enabled": True, **chosen}),
        (shop, "/selected-actions", {"github_owned_allowed": False, "patterns_allowed": ["a/b"]}),
        (shop, "/workflow", writing),
        (shop, "/access", {"access_level": "organization"}),
        (site, "", {"enabled": False}),
    ):
        github.rest("PUT", f"{within}/actions/permissions{route}", body)


def _add_protection(github):
    paths = f"/orgs/{github.login}/teams/ship_it-crew", f"/users/{github.member()}", f"/apps/{APP}"
    team, user, app = (github.find(path)["node_id"] for path in paths)
    switches = (
        *("isAdminEnforced", "requiresCommitSignatures", "requiresLinearHistory"),
        *("requiresConversationResolution", "allowsDeletions", "blocksCreations"),
        *("requiresApprovingReviews", "dismissesStaleReviews", "requiresCodeOwnerReviews"),
        *("requireLastPushApproval", "restrictsReviewDismissals", "restrictsPushes"),
        *("requiresStatusChecks", "requiresStrictStatusChecks", "requiresDeployments"),
    )
    Rules(github, "Shop").add(
        "main",
        **dict.fromkeys(switches, True),
        requiredApprovingReviewCount=2,
        requiredStatusChecks=[{"context": "build", "appId": app}, {"context": "1e3"}],
        requiredDeploymentEnvironments=["prod/eu west"],
        pushActorIds=[team, user, app],
        reviewDismissalActorIds=[team],
        bypassPullRequestActorIds=[user],
        bypassForcePushActorIds=[app],
    )
    Rules(github, "Shop").add("Main", allowsForcePushes=True)


def _add_organisation_rulesets(github, org, repository, app_id):
    team = github.find(f"{org}/teams/no")["id"]
    actors = [("Team", team), ("Integration", app_id)]
    tier = {"name": "Tier", "property_values": ["1"], "source": "custom"}
    for name, selector in {
        "repository_name": {"include": ["s*"], "exclude": ["site"], "protected": True},
        "repository_id": {"repository_ids": [github.find(repository)["id"]]},
        "repository_property": {"include": [tier], "exclude": []},
    }.items():
        body = {
            "name": f"By {name}",
            "enforcement": "active",
            "conditions": {"ref_name": {"include": ["~ALL"], "exclude": []}, name: selector},
            "rules": [{"type": "pull_request", "parameters": PULL_REQUEST}],
            "bypass_actors": [{"actor_type": sort, "actor_id": it} for sort, it in actors],
        }
        github.rest("POST", f"{org}/rulesets", body)


def _add_roles(github, org):
    roles = {it["name"]: it["id"] for it in github.find(f"{org}/organization-roles")["roles"]}
    security = create_team(github, "Security")["slug"]
    for holder, role in (
        (f"teams/{security}", "security_manager"),
        ("teams/ship_it-crew", "all_repo_read"),
        (f"users/{github.member()}", "Auditor"),
    ):
        github.rest("PUT", f"{org}/organization-roles/{holder}/{roles[role]}")
