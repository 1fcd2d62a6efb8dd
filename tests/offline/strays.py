"""One thing in every collection, made by hand."""

from tests.kinds.branch_protection.rules import Rules
from tests.kinds.deploy_key.keys import public_key
from tests.kinds.shared.roles import assign
from tests.offline.organisation import create_repository, create_team, put_secret

_RULESET = {"name": "stray", "enforcement": "active", "rules": [{"type": "deletion"}]}
_REFS = {"ref_name": {"include": ["~ALL"], "exclude": []}}
_VARIABLE = {"name": "STRAY", "value": "1"}


def add_hook(github, within, url):
    github.rest("POST", f"{within}/hooks", {"name": "web", "config": {"url": url}})


def add_key(github, repository, title):
    key = public_key(repository, title)
    github.rest("POST", f"{repository}/keys", {"key": key, "title": title, "read_only": True})
    return key


def strew(github):
    """Returns the collection, name and parent of each, and of the organisation's owner."""
    org, top = github.login, f"/orgs/{github.login}"
    api = create_repository(github, "api", private=True)
    ann, guest = github.member("ann"), github.outsider("guest")
    create_team(github, "crew", api)
    github.rest("PUT", f"{top}/teams/crew/memberships/{ann}", {})
    github.rest("DELETE", f"{top}/teams/crew/memberships/{github.org.owner}")
    github.rest("PUT", f"{api}/collaborators/{guest}", {"permission": "push"})
    github.simulator.accept_invitation(github.org, guest, "api")
    assign(github, "ci_cd_admin", f"users/{ann}")
    _in_organization(github, top)
    _in_repository(github, api)
    values = [("secrets", "STRAY"), ("variables", "STRAY")]
    common = [*values, ("dependabotSecrets", "STRAY"), ("rulesets", "stray"), ("teams", "crew")]
    common.append(("webhooks", "stray.example"))
    by_parent = {
        org: [
            *common,
            ("members", ann),
            ("members", github.org.owner),
            ("outsideCollaborators", guest),
            ("roleAssignments", f"ci_cd_admin/{ann}"),
            ("repositories", "api"),
        ],
        f"{org}/api": [
            *common,
            ("collaborators", guest),
            ("branchProtections", "main"),
            ("environments", "stage"),
            ("deployKeys", "stray"),
            ("labels", "stray"),
            ("autolinks", "S-"),
        ],
        f"{org}/api/stage": values,
        f"@{org}/crew": [("members", ann)],
    }
    return sorted((*each, parent) for parent, listed in by_parent.items() for each in listed)


def _in_organization(github, top):
    everywhere = {"repository_name": {"include": ["svc-*"], "exclude": []}}
    github.rest("POST", f"{top}/rulesets", _RULESET | {"conditions": _REFS | everywhere})
    github.rest("POST", f"{top}/actions/variables", _VARIABLE | {"visibility": "all"})
    for service in ("actions", "dependabot"):
        put_secret(github, f"{top}/{service}", "STRAY", visibility="all")
    add_hook(github, top, "https://stray.example/")


def _in_repository(github, api):
    github.rest("POST", f"{api}/rulesets", _RULESET | {"conditions": _REFS})
    Rules(github, "api").add()
    github.rest("PUT", f"{api}/environments/stage", {})
    for within in ("actions", "environments/stage"):
        github.rest("POST", f"{api}/{within}/variables", _VARIABLE)
    for within in ("actions", "dependabot", "environments/stage"):
        put_secret(github, f"{api}/{within}", "STRAY")
    add_hook(github, api, "https://stray.example/")
    add_key(github, api, "stray")
    github.rest("POST", f"{api}/labels", {"name": "stray"})
    link = {"key_prefix": "S-", "url_template": "https://stray.example/<num>"}
    github.rest("POST", f"{api}/autolinks", link)
