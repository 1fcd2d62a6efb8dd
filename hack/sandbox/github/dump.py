"""An organisation as plain data, in the shape that `Simulator.state` documents."""

import msgspec

from sandbox.github import organization_roles, properties, protection, render, rules
from sandbox.github.model import DeployKey, Entry, Environment, Json, Org, Repo, Team, User, Vault
from sandbox.github.rest import autolinks, hooks, labels, pages
from sandbox.github.rest.environments import reviewers
from sandbox.github.rest.organization import settings_of
from sandbox.github.world import World


def dump(world: World, org: Org) -> Json:
    org.expire_invitations(org.now())
    return {
        "login": org.login,
        "id": org.id,
        "settings": settings_of(org),
        "actions": _actions(org),
        "members": {u.login: {"id": u.id, "role": m.role} for u, m in org.members.items()},
        "invitations": {
            user.login: {"id": each.id, "role": each.role, "teams": _by_slug(org, each.teams)}
            for user, each in org.invitations.items()
        },
        "failed_invitations": [user.login for user in org.failed_invitations],
        "teams": {team.slug: _team(team) for team in org.teams.values()},
        "repositories": {repo.name: _repo(world, repo) for repo in org.repos.values()},
        "rulesets": _rulesets(org, org),
        "enterprise_rulesets": _rulesets(org, org.enterprise) if org.enterprise else {},
        "custom_properties": properties.definitions(org),
        "organization_roles": _role_holders(org),
        "apps": {world.apps_by_id[app].slug: {"id": app} for app in org.installations},
        **_vault(org, org.vault),
        "dependabot_secrets": _vault(org, org.dependabot)["secrets"],
        "hooks": hooks.dumped(org),
    }


def _role_holders(org: Org) -> Json:
    holders = {
        role.name: {
            "teams": sorted(team.slug for team in organization_roles.teams_with(org, role)),
            "users": sorted(user.login for user in organization_roles.users_with(org, role)),
        }
        for role in organization_roles.available(org).values()
    }
    return {name: each for name, each in holders.items() if any(each.values())}


def _actions(holder: Org | Repo) -> Json:
    held = msgspec.structs.asdict(holder.actions)
    held["patterns_allowed"] = sorted(held["patterns_allowed"])
    ids = held.pop("selected_repository_ids")
    if isinstance(holder, Repo):
        held["enabled"] = held.pop("enabled_repositories") != "none"
        return held
    del held["access_level"]
    return held | {"repositories": sorted(holder.repos[n].name for n in ids if n in holder.repos)}


def _by_slug(org: Org, roles: dict[int, str]) -> Json:
    return {org.teams[team].slug: role for team, role in roles.items()}


def _team(team: Team) -> Json:
    return {
        "id": team.id,
        "name": team.name,
        "description": team.description,
        "privacy": team.privacy,
        "notification_setting": team.notification_setting,
        "parent": team.parent.slug if team.parent else None,
        "members": {user.login: role for user, role in team.members.items()},
        "repositories": {team.org.repos[repo].name: role for repo, role in team.repos.items()},
    }


def _repo(world: World, repo: Repo) -> Json:
    org, now = repo.org, repo.org.now()
    template = world.repo(repo.template) if repo.template else None
    return {
        "id": repo.id,
        "name": repo.name,
        "visibility": repo.visibility,
        "private": repo.private,
        **repo.general,
        **repo.merge,
        "template": template.name if template else None,
        "actions": _actions(repo),
        "topics": repo.topics,
        "branches": repo.branches_at(now),
        "vulnerability_alerts": repo.vulnerability_alerts,
        "security": sorted(repo.security),
        "pages": pages.dumped(repo),
        "labels": labels.dumped(repo),
        "autolinks": autolinks.dumped(repo),
        "rulesets": _rulesets(org, repo),
        "branch_protections": protection.dumped(world, repo),
        "deploy_keys": [_deploy_key(org, key) for key in repo.deploy_keys.values()],
        "custom_properties": repo.custom_properties,
        "teams": _by_slug(org, repo.teams),
        "collaborators": {user.login: role for user, role in repo.collaborators.items()},
        "invitations": {
            user.login: {"id": each.id, "role": each.role, "expired": each.expired(now)}
            for user, each in repo.invitations.items()
        },
        "environments": {each.name: _environment(org, each) for each in repo.environments.values()},
        **_vault(org, repo.vault),
        "dependabot_secrets": _vault(org, repo.dependabot)["secrets"],
        "hooks": hooks.dumped(repo),
    }


def _deploy_key(org: Org, key: DeployKey) -> Json:
    return {
        "id": key.id,
        "title": key.title,
        "key": key.key,
        "read_only": key.read_only,
        "enabled": org.settings.deploy_keys_enabled_for_repositories,
    }


def _rulesets(org: Org, holder: rules.Source) -> Json:
    return {
        ruleset.name: {
            "id": ruleset.id,
            "name": ruleset.name,
            "target": ruleset.target,
            "enforcement": ruleset.enforcement,
            "conditions": ruleset.conditions,
            "rules": rules.read_rules(org, ruleset),
            "bypass_actors": rules.read_actors(org, ruleset),
        }
        for ruleset in holder.rulesets.values()
    }


def _environment(org: Org, environment: Environment) -> Json:
    return {
        "id": environment.id,
        "wait_timer": environment.wait_timer,
        "prevent_self_review": environment.prevent_self_review,
        "can_admins_bypass": environment.can_admins_bypass,
        "reviewers": [
            {"type": "User", "id": each.id, "name": each.login}
            if isinstance(each, User)
            else {"type": "Team", "id": each.id, "name": each.slug}
            for each in reviewers(org, environment)
        ],
        "deployment_branch_policy": environment.deployment_branch_policy,
        "branch_policies": list(environment.branch_policies.values()),
        **_vault(org, environment.vault),
    }


def _vault(org: Org, vault: Vault) -> Json:
    return {
        "secrets": {name: _entry(org, entry) for name, entry in vault.secrets.items()},
        "variables": {name: _entry(org, entry) for name, entry in vault.variables.items()},
    }


def _entry(org: Org, entry: Entry) -> Json:
    plain: Json = {"value": entry.value, "updated_at": render.timestamp(entry.updated)}
    if entry.visibility:
        names = sorted(org.repos[repo].name for repo in entry.selected)
        plain |= {"visibility": entry.visibility, "repositories": names}
    return plain
