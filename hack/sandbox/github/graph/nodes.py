"""The object graph, as one credential sees it.

What REST would hide from a weak credential is a FORBIDDEN error here. On a non-null field, such as
a merge setting, that takes the whole repository with it.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from sandbox.github import render, roles, rules
from sandbox.github.call import Call
from sandbox.github.graph import labels, rulesets
from sandbox.github.graph.common import connection, failure, forbidden, guarded, matching, user
from sandbox.github.graph.protection import Protections
from sandbox.github.model import (
    DeployKey,
    Enterprise,
    Environment,
    Invitation,
    Json,
    Org,
    Repo,
    Ruleset,
    Team,
    User,
)
from sandbox.github.rest import deploy_keys
from sandbox.github.rest.environments import reviewers
from sandbox.github.rest.members import invited_as
from sandbox.github.rest.repositories import ORDERS
from sandbox.github.rest.rulesets import may_edit, plan_refusal

GENERAL_FIELDS = {
    "description": "description",
    "homepageUrl": "homepage",
    "hasIssuesEnabled": "has_issues",
    "hasProjectsEnabled": "has_projects",
    "hasWikiEnabled": "has_wiki",
    "hasDiscussionsEnabled": "has_discussions",
    "isTemplate": "is_template",
    "isArchived": "archived",
    "forkingAllowed": "allow_forking",
    "webCommitSignoffRequired": "web_commit_signoff_required",
}
MERGE_FIELDS = {
    "mergeCommitAllowed": "allow_merge_commit",
    "squashMergeAllowed": "allow_squash_merge",
    "rebaseMergeAllowed": "allow_rebase_merge",
    "autoMergeAllowed": "allow_auto_merge",
    "deleteBranchOnMerge": "delete_branch_on_merge",
    "allowUpdateBranch": "allow_update_branch",
    "mergeCommitTitle": "merge_commit_title",
    "mergeCommitMessage": "merge_commit_message",
    "squashMergeCommitTitle": "squash_merge_commit_title",
    "squashMergeCommitMessage": "squash_merge_commit_message",
}
REPO_ORDERS = {"NAME": "full_name", "UPDATED_AT": "updated", "PUSHED_AT": "pushed"}
ALWAYS_EMPTY = ("repositoryCustomPropertyValues",)


def query(call: Call) -> Json:
    def find_organization(arguments: Json) -> Json:
        if (org := call.world.orgs.get(arguments["login"].lower())) is None:
            raise _unresolved(f"an Organization with the login of '{arguments['login']}'")
        return organization(call, call.view(org))

    def find_user(arguments: Json) -> Json:
        if (who := call.world.find_user(arguments["login"], call.credential.org)) is None:
            raise _unresolved(f"a User with the login of '{arguments['login']}'")
        return user(who)

    return {
        "viewer": user(call.credential.user),
        "user": find_user,
        "organization": find_organization,
        "repository": lambda arguments: _find_repository(call, arguments["owner"], arguments),
        # An error that is returned as an item nulls that item alone.
        "node": lambda arguments: _node(call, arguments["id"]),
        "nodes": lambda arguments: [_node(call, each) for each in arguments["ids"]],
    }


def mutation(call: Call) -> Json:
    return Protections(call, team).mutations()


def _unresolved(what: str) -> Exception:
    return failure("NOT_FOUND", f"Could not resolve to {what}.")


def _find_repository(call: Call, owner: str, arguments: Json) -> Json:
    repo, name = None, arguments["name"].lower()
    if live := call.world.orgs.get(owner.lower()):
        org = call.view(live)
        repo = org.repos_by_name.get(name)
        if repo is None and arguments.get("followRenames"):
            repo = call.repo_by_id(org.former_names.get(name, 0))
    if repo is None or not call.credential.sees(repo):
        raise _unresolved(f"a Repository with the name '{owner}/{arguments['name']}'")
    return repository(call, repo)


def _node(call: Call, node_id: str) -> Json | Exception:
    prefix, ids = render.parse_node_id(node_id)
    first, last = (ids[0], ids[-1]) if ids else (0, 0)
    live = call.world.orgs_by_id.get(first)
    org, repo = call.view(live) if live else None, call.repo_by_id(first)
    holder = org or repo
    environments = repo.environments.values() if repo else ()
    match prefix:
        case "R" if repo:
            return repository(call, repo)
        case "O" if org:
            return organization(call, org)
        case "U" if first in call.world.users_by_id:
            return user(call.world.users_by_id[first])
        case "T" if org and last in org.teams and call.credential.may(org, "members"):
            return team(call, org.teams[last])
        case "RRS" if (
            holder and last in holder.rulesets and (repo or may_edit(call.credential, holder))
        ):
            return ruleset(call, _org_of(holder), holder, holder.rulesets[last])
        case "EN" if repo and (named := [each for each in environments if each.id == last]):
            return environment(call, repo, named[0])
    return _unresolved(f"a node with the global id of '{node_id}'")


def _any(call: Call, thing: rules.Source | Team | User) -> Json:
    match thing:
        case Enterprise():
            names = dict.fromkeys(("name", "slug"), thing.slug)
            return _identity("Enterprise", "E", thing.id) | names
        case Org():
            return organization(call, thing)
        case Repo():
            return repository(call, thing)
        case Team():
            return team(call, thing)
    return user(thing)


def _identity(kind: str, prefix: str, *ids: int) -> Json:
    return {"__typename": kind, "id": render.node_id(prefix, *ids), "databaseId": ids[-1]}


def _times(thing: Repo | Team | Ruleset) -> Json:
    return {
        "createdAt": lambda _: render.timestamp(thing.created),
        "updatedAt": lambda _: render.timestamp(thing.updated),
    }


# The organisation and its teams


def organization(call: Call, org: Org) -> Json:
    def members(arguments: Json) -> Json:
        def edge(who: User) -> Json:
            return {"role": org.members[who].role.upper()}

        return connection(arguments, roles.by_id(org.members), user, edge)

    def find_team(arguments: Json) -> Json | None:
        named = org.teams_by_slug.get(arguments["slug"].lower())
        return team(call, named) if named and call.credential.sees_team(named) else None

    def invitees(arguments: Json) -> Json:
        known = [each.invitee for each in org.invitations.values() if not each.address]
        return connection(arguments, known, user)

    people: dict[str, Callable[[Json], Any]] = {
        "membersWithRole": members,
        "pendingMembers": invitees,
        "teams": lambda arguments: _teams(call, list(org.teams.values()), arguments),
        "team": find_team,
    }
    allowed = call.credential.may(org, "members")
    return {
        **_identity("Organization", "O", org.id),
        "login": org.login,
        "name": None,
        "viewerCanAdminister": call.credential.may(org, "organization_administration", "write"),
        "repositories": partial(_repositories, call, org),
        "repository": partial(_find_repository, call, org.login),
        "rulesets": guarded(call, may_edit(call.credential, org), partial(_rulesets, call, org)),
        "ruleset": guarded(call, may_edit(call.credential, org), partial(_find_ruleset, call, org)),
        **{name: guarded(call, allowed, field) for name, field in people.items()},
    }


def _repositories(call: Call, org: Org, arguments: Json) -> Json:
    def wanted(repo: Repo) -> bool:
        return (
            arguments.get("isArchived") in (None, repo.archived)
            and arguments.get("visibility") in (None, repo.visibility.upper())
            and arguments.get("privacy") in (None, "PRIVATE" if repo.private else "PUBLIC")
            and not arguments.get("isFork")
            and call.credential.sees(repo)
        )

    order = arguments.get("orderBy") or {}
    key = ORDERS[REPO_ORDERS.get(order.get("field", ""), "created")]
    repos = sorted(
        filter(wanted, org.repos.values()), key=key, reverse=order.get("direction") == "DESC"
    )
    return connection(arguments, repos, partial(repository, call))


def _teams(call: Call, teams: list[Team], arguments: Json) -> Json:
    logins = {each.lower() for each in arguments.get("userLogins") or ()}
    chosen = [
        each
        for each in teams
        if call.credential.sees_team(each)
        and matching(arguments, each.name, each.slug)
        and not (arguments.get("rootTeamsOnly") and each.parent)
        and (not logins or any(who.login.lower() in logins for who in roles.team_members(each)))
    ]
    return connection(arguments, chosen, partial(team, call))


def team(call: Call, subject: Team) -> Json:
    org = subject.org

    def children(arguments: Json) -> Json:
        below = list(subject.subtree())[1:]
        direct = [each for each in below if each.parent is subject]
        return _teams(call, direct if arguments.get("immediateOnly") else below, arguments)

    def invitations(arguments: Json) -> Json:
        pending = [each for each in org.invitations.values() if subject.id in each.teams]
        return connection(arguments, pending, _invitation)

    def repositories(arguments: Json) -> Json:
        def edge(repo: Repo) -> Json:
            return {"permission": roles.base(org, roles.of_team(repo, subject) or "read").upper()}

        repos = filter(call.credential.sees, roles.team_repos(subject))
        chosen = [repo for repo in repos if matching(arguments, repo.name)]
        return connection(arguments, chosen, partial(repository, call), edge)

    return {
        **_identity("Team", "T", org.id, subject.id),
        **_times(subject),
        "name": subject.name,
        "slug": subject.slug,
        "combinedSlug": f"{org.login}/{subject.slug}",
        "description": subject.description,
        "privacy": "VISIBLE" if subject.privacy == "closed" else "SECRET",
        "notificationSetting": subject.notification_setting.upper(),
        "organization": lambda _: organization(call, org),
        "parentTeam": lambda _: team(call, subject.parent) if subject.parent else None,
        "childTeams": children,
        "members": partial(_team_members, subject),
        "invitations": invitations,
        "repositories": repositories,
    }


def _team_members(subject: Team, arguments: Json) -> Json:
    everyone = roles.team_members(subject)
    chosen = [
        who
        for who, role in everyone.items()
        if arguments.get("membership")
        in (None, "ALL", "IMMEDIATE" if who in subject.members else "CHILD_TEAM")
        and arguments.get("role") in (None, role.upper())
        and matching(arguments, who.login)
    ]
    return connection(arguments, chosen, user, lambda who: {"role": everyone[who].upper()})


def _invitation(invitation: Invitation) -> Json:
    return {
        "id": render.node_id("OI", invitation.id),
        "createdAt": render.timestamp(invitation.created),
        "email": invitation.address,
        "invitationType": "EMAIL" if invitation.address else "USER",
        "invitationSource": invitation.source.upper(),
        "invitee": None if invitation.address else user(invitation.invitee),
        "role": invited_as(invitation).upper(),
    }


# Repositories


def repository(call: Call, repo: Repo) -> Json:
    may, empty = partial(call.credential.may, repo), not repo.branches_at(call.now)
    sees_merge = may("contents", "write")
    sees_refs = not repo.private or call.credential.kind == "classic" or may("contents")
    default_branch = None if empty else {"name": repo.general["default_branch"]}

    def template(_: Json) -> Json | None:
        source = call.repo_by_id(repo.template or 0)
        return repository(call, source) if source else None

    def topics(arguments: Json) -> Json:
        return connection(arguments, repo.topics, lambda name: {"topic": {"name": name}})

    def environments(arguments: Json) -> Json:
        names = [name.lower() for name in arguments.get("names") or repo.environments]
        chosen = [each for name, each in repo.environments.items() if name in names]
        return connection(arguments, chosen, partial(environment, call, repo))

    def keys(arguments: Json) -> Json:
        listed = list(deploy_keys.visible(call.credential, repo).values())
        return connection(arguments, listed, partial(_deploy_key, repo))

    return {
        **_identity("Repository", "R", repo.id),
        **_times(repo),
        **{field: repo.general[name] for field, name in GENERAL_FIELDS.items()},
        **{f: guarded(call, sees_merge, repo.merge[name]) for f, name in MERGE_FIELDS.items()},
        **dict.fromkeys(ALWAYS_EMPTY, lambda arguments: connection(arguments, [], user)),
        **dict.fromkeys(("isFork", "isLocked", "isDisabled"), False),
        "name": repo.name,
        "nameWithOwner": repo.full_name,
        "url": f"{render.WEB}/{repo.full_name}",
        "owner": lambda _: organization(call, repo.org),
        "visibility": repo.visibility.upper(),
        "isPrivate": repo.private,
        "isEmpty": empty,
        "parent": None,
        "pushedAt": lambda _: render.timestamp(repo.pushed),
        # A ref is part of the contents, though REST gives this one's name with Metadata alone.
        "defaultBranchRef": guarded(call, sees_refs, default_branch),
        "templateRepository": template,
        "hasVulnerabilityAlertsEnabled": guarded(
            call, may("administration"), repo.vulnerability_alerts
        ),
        "repositoryTopics": topics,
        "labels": labels.field(call, repo),
        "rulesets": partial(_rulesets, call, repo),
        "ruleset": partial(_find_ruleset, call, repo),
        "branchProtectionRules": partial(Protections(call, team).listed, repo),
        "deployKeys": guarded(call, may("administration"), keys),
        "environments": guarded(call, may("actions"), environments),
        "collaborators": partial(_collaborators, call, repo),
    }


def _deploy_key(repo: Repo, key: DeployKey) -> Json:
    return {
        "id": render.node_id("DK", repo.id, key.id),
        "key": key.key,
        "title": key.title,
        "readOnly": key.read_only,
        "verified": True,
        "enabled": repo.org.settings.deploy_keys_enabled_for_repositories,
        "createdAt": render.timestamp(key.created),
    }


def _collaborators(call: Call, repo: Repo, arguments: Json) -> Json:
    org = repo.org
    if call.credential.role(repo) is None:
        raise forbidden(call)
    sees_sources = call.credential.may(org, "organization_administration")

    def sources(who: User, _: Json) -> list[Json]:
        # An owner has an admin entry from the repository too, whether or not one was granted.
        synthetic = [(repo, "admin")] if org.is_owner(who) else []
        return [
            {
                "organization": lambda _: organization(call, org),
                "permission": roles.coarse(org, role).upper(),
                "roleName": None if isinstance(source, Org) else role,
                "source": _any(call, source),
            }
            for source, role in (*synthetic, *roles.sources(repo, who))
        ]

    def edge(who: User) -> Json:
        return {
            "permission": roles.base(org, roles.of_user(repo, who) or "read").upper(),
            "permissionSources": guarded(call, sees_sources, partial(sources, who)),
        }

    login = (arguments.get("login") or "").lower()
    listed = roles.collaborators(repo, (arguments.get("affiliation") or "all").lower())
    chosen = [u for u in listed if login in ("", u.login.lower()) and matching(arguments, u.login)]
    return connection(arguments, chosen, user, edge)


def environment(call: Call, repo: Repo, subject: Environment) -> Json:
    def rule(offset: int, kind: str, timeout: int = 0, people: Any = ()) -> Json:
        return {
            "databaseId": subject.id * 10 + offset,
            "type": kind,
            "timeout": timeout,
            "preventSelfReview": subject.prevent_self_review if people else None,
            "reviewers": lambda arguments: connection(arguments, people, partial(_any, call)),
        }

    listed = reviewers(repo.org, subject)
    active = [rule(1, "WAIT_TIMER", timeout=subject.wait_timer)] if subject.wait_timer else []
    active += [rule(2, "REQUIRED_REVIEWERS", people=listed)] if listed else []
    active += [rule(3, "BRANCH_POLICY")] if subject.deployment_branch_policy else []
    return {
        **_identity("Environment", "EN", repo.id, subject.id),
        "name": subject.name,
        "protectionRules": lambda arguments: connection(arguments, active, dict),
    }


# Rulesets


def _org_of(holder: Org | Repo) -> Org:
    return holder.org if isinstance(holder, Repo) else holder


def _visible(holder: Org | Repo, arguments: Json) -> list[tuple[rules.Source, Ruleset]]:
    if refusal := plan_refusal(holder):
        raise failure("FORBIDDEN", str(refusal))
    return rules.visible(holder, bool(arguments.get("includeParents")))


def _rulesets(call: Call, holder: Org | Repo, arguments: Json) -> Json:
    targets, listed = arguments.get("targets"), _visible(holder, arguments)
    chosen = [pair for pair in listed if not targets or pair[1].target.upper() in targets]
    return connection(arguments, chosen, lambda pair: ruleset(call, _org_of(holder), *pair))


def _find_ruleset(call: Call, holder: Org | Repo, arguments: Json) -> Json | None:
    named = (pair for pair in _visible(holder, arguments) if pair[1].id == arguments["databaseId"])
    return next((ruleset(call, _org_of(holder), *pair) for pair in named), None)


def ruleset(call: Call, org: Org, source: rules.Source, subject: Ruleset) -> Json:
    def its_rules(arguments: Json) -> Json:
        read = enumerate(rules.read_rules(org, subject))
        listed = [rulesets.rule(org, subject.id, index, each) for index, each in read]
        chosen = [each for each in listed if arguments.get("type") in (None, each["type"])]
        return connection(arguments, chosen, dict)

    def actors(arguments: Json) -> Json:
        listed = rules.read_actors(org, subject)
        return connection(arguments, listed, partial(_bypass_actor, call, org, subject))

    return {
        **_identity("RepositoryRuleset", "RRS", source.id, subject.id),
        **_times(subject),
        "name": subject.name,
        "target": subject.target.upper(),
        "enforcement": subject.enforcement.upper(),
        "source": lambda _: _any(call, source),
        "conditions": rulesets.conditions(subject.conditions),
        "rules": its_rules,
        "bypassActors": guarded(call, may_edit(call.credential, source), actors),
    }


def _bypass_actor(call: Call, org: Org, subject: Ruleset, read: Json) -> Json:
    kind, number = read["actor_type"], read["actor_id"]
    actor = None
    if kind == "Team":
        actor = guarded(call, call.credential.may(org, "members"), team(call, org.teams[number]))
    elif kind == "User" and number in call.world.users_by_id:
        actor = user(call.world.users_by_id[number])
    elif kind == "Integration":
        app = call.world.apps_by_id[number]
        shown = _identity("App", "A", number) | dict.fromkeys(("name", "slug"), app.slug)
        actor = guarded(call, call.credential.sees_app(app), shown)
    role = number if kind == "RepositoryRole" else None
    return {
        "id": render.node_id("RBA", subject.id, subject.bypass_actors.index(read)),
        "actor": actor,
        "bypassMode": read["bypass_mode"].upper(),
        "organizationAdmin": kind == "OrganizationAdmin",
        "deployKey": kind == "DeployKey",
        "enterpriseOwner": False,
        "enterpriseRole": False,
        "enterpriseRoleDatabaseId": None,
        "repositoryRoleDatabaseId": role,
        "repositoryRoleName": rules.REPOSITORY_ROLES.get(role or 0),
    }
