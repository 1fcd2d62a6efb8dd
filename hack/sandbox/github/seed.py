"""Loads an organisation from plain state, without requests, limits or events."""

import msgspec

from sandbox.github import conditions, properties, roles, rules
from sandbox.github.actions_policy import Policy
from sandbox.github.errors import ControlError
from sandbox.github.model import Hook, Invitation, Json, Member, Org, Repo, Ruleset, Team, User
from sandbox.github.repository_parts import Autolink, Label, Site
from sandbox.github.rest import deploy_keys, hooks, members, pages
from sandbox.github.rest.rulesets import check_admissible
from sandbox.github.rest.teams import add_team
from sandbox.github.rules import BypassActor, Enforcement, Rule, Target
from sandbox.github.settings import BaseRole
from sandbox.github.world import World

COPILOT_RULESET = "Copilot review for default branch"


class SeededTeam(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    parent: str | None = None
    description: str | None = None
    privacy: str | None = None
    maintainers: list[str] = []
    members: list[str] = []
    repos: dict[str, str] = {}


class SeededEnterpriseTeam(SeededTeam):
    role: BaseRole | None = None
    """On every repository."""


class SeededKey(msgspec.Struct, forbid_unknown_fields=True):
    key: str
    title: str = ""
    read_only: bool = False


class SeededHook(msgspec.Struct, forbid_unknown_fields=True):
    config: Json
    repository: str | None = None
    events: set[str] = msgspec.field(default_factory=lambda: {"push"})
    active: bool = True
    name: str = "web"
    by_oauth_app: bool = False


class SeededRuleset(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    conditions: dict[str, Json]
    target: Target = "branch"
    enforcement: Enforcement = "active"
    rules: list[Rule] = []
    bypass_actors: list[BypassActor] = []


class SeededParts(msgspec.Struct, forbid_unknown_fields=True):
    security: set[str] = set()
    labels: dict[str, str] = {}
    autolinks: dict[str, str] = {}
    pages: bool = False
    copilot: bool = False


class Seed(msgspec.Struct, forbid_unknown_fields=True):
    organization: str | None = None
    settings: Json = {}
    """Of the profile, and what members may create."""
    actions: Policy | None = None
    repository_actions: dict[str, Policy] = {}
    admins: list[str] = []
    members: list[str] = []
    public_members: list[str] = []
    billing_managers: list[str] = []
    scim_invitations: list[str] = []
    repositories: list[str] = []
    teams: list[SeededTeam] = []
    enterprise_teams: list[SeededEnterpriseTeam] = []
    parts: dict[str, SeededParts] = {}
    deploy_keys: dict[str, list[SeededKey]] = {}
    hooks: list[SeededHook] = []
    rulesets: list[SeededRuleset] = []
    custom_properties: dict[str, Json] = {}
    property_values: dict[str, dict[str, properties.Value]] = {}


def load(world: World, org: Org, seed: Seed) -> None:
    _add_people(world, org, seed)
    for name in seed.repositories:
        _repo(world, org, name)
    _apply_settings(world, org, seed)
    for seeded in seed.teams:
        team = add_team(world, org, seeded.name, seeded.description, seeded.privacy or "closed")
        _fill(world, team, seeded)
    by_name = {team.name.lower(): team for team in org.teams.values()}
    for seeded in seed.teams:
        if seeded.parent and seeded.parent.lower() not in by_name:
            raise ControlError(f"team {seeded.name!r} has the unknown parent {seeded.parent!r}")
        if seeded.parent:
            by_name[seeded.name.lower()].move_under(by_name[seeded.parent.lower()])
    for theirs in seed.enterprise_teams:
        _add_enterprise_team(world, org, theirs)
    _furnish(world, org, seed)
    _add_properties(world, org, seed)
    for ruleset in seed.rulesets:
        made = new_ruleset(world, org, ruleset)
        check_admissible(org, org, made)
        org.rulesets[made.id] = made


def _add_people(world: World, org: Org, seed: Seed) -> None:
    for role, logins in (("member", seed.members), ("admin", seed.admins)):
        for login in logins:
            org.members.setdefault(world.register(login), Member(role)).role = role
    for login in seed.public_members:
        org.members.setdefault(world.register(login), Member("member")).public = True
    org.billing_managers.update(map(world.register, seed.billing_managers))
    for name in seed.scim_invitations:
        user = members.addressee(org, name) if "@" in name else world.register(name)
        sent = Invitation(world.next_id(), user, _an_owner(org), "member", org.now(), source="scim")
        org.invitations[user] = sent


def _an_owner(org: Org) -> User:
    return next(filter(org.is_owner, org.members))


def _add_enterprise_team(world: World, org: Org, seeded: SeededEnterpriseTeam) -> None:
    now, slug = org.now(), f"ent:{seeded.name.lower()}"
    team = Team(world.next_id(), org, seeded.name, slug, now, now, seeded.description, "closed")
    team.of_the_enterprise, team.enterprise_role = True, seeded.role
    org.teams[team.id] = org.teams_by_slug[slug] = team
    _fill(world, team, seeded)


def _apply_settings(world: World, org: Org, seed: Seed) -> None:
    if unknown := seed.settings.keys() - org.profile.keys():
        raise ControlError(f"{sorted(unknown)} cannot be seeded as settings")
    org.profile |= seed.settings
    org.actions = seed.actions or org.actions
    for name, policy in seed.repository_actions.items():
        _repo(world, org, name).actions = policy


def new_ruleset(world: World, org: Org, seeded: SeededRuleset) -> Ruleset:
    """Build a ruleset for an organisation or its enterprise.

    The repositories and properties that it names need not exist, as they may have been deleted.
    """
    now, target = org.now(), seeded.target
    made = Ruleset(world.next_id(), now, now, seeded.name, target, seeded.enforcement)
    made.conditions = conditions.of_organisation(org, target, seeded.conditions)
    made.rules = rules.checked_rules(org, target, list(map(dict, seeded.rules)))
    made.bypass_actors = rules.checked_actors(org, target, list(map(dict, seeded.bypass_actors)))
    return made


def _furnish(world: World, org: Org, seed: Seed) -> None:
    for name, parts in seed.parts.items():
        _add_parts(world, _repo(world, org, name), parts)
    for name, keys in seed.deploy_keys.items():
        _add_keys(world, _repo(world, org, name), keys)
    for hook in seed.hooks:
        _add_hook(world, org, hook)


def _add_hook(world: World, org: Org, seeded: SeededHook) -> None:
    """Add a hook unchecked, as one that older rules have let in."""
    holder = _repo(world, org, seeded.repository) if seeded.repository else org
    now, config = org.now(), hooks.stored_config(seeded.config)
    hook = Hook(world.next_id(), now, now, config, seeded.events, seeded.active, seeded.name)
    hook.by_oauth_app, holder.hooks[hook.id] = seeded.by_oauth_app, hook


def _add_parts(world: World, repo: Repo, seeded: SeededParts) -> None:
    repo.security |= seeded.security
    repo.vulnerability_alerts |= "dependabot_security_updates" in seeded.security
    repo.labels |= {name.lower(): Label(name, color, None) for name, color in seeded.labels.items()}
    links = (Autolink(world.next_id(), *each, True) for each in seeded.autolinks.items())
    repo.autolinks |= {link.id: link for link in links}
    if seeded.pages:
        repo.site = Site("legacy", "main", "/", public=True)
        world.add_environment(repo, pages.ENVIRONMENT)
    if seeded.copilot:
        _add_copilot(world, repo)


def _add_copilot(world: World, repo: Repo) -> None:
    """Both are ordinary things of the repository, and only their names tell who made them."""
    world.add_environment(repo, "copilot")
    now = repo.org.now()
    made = Ruleset(world.next_id(), now, now, COPILOT_RULESET, "branch", "active")
    made.conditions = {"ref_name": {"include": ["~DEFAULT_BRANCH"], "exclude": []}}
    made.rules = rules.checked_rules(repo.org, "branch", [{"type": "copilot_code_review"}])
    repo.rulesets[made.id] = made


def _add_properties(world: World, org: Org, seed: Seed) -> None:
    for name, sent in seed.custom_properties.items():
        properties.check_definition(org, definition := properties.stored(name, sent))
        org.properties[name] = definition
    known = properties.definitions(org)
    for repository, values in seed.property_values.items():
        if not all(
            name in known and properties.fits(known[name], it) for name, it in values.items()
        ):
            raise ControlError(f"the properties of {repository!r} do not fit their definitions")
        _repo(world, org, repository).custom_properties |= values


def _add_keys(world: World, repo: Repo, keys: list[SeededKey]) -> None:
    """Add keys as an owner does in the browser, so that no token takes them with it."""
    owner = _an_owner(repo.org)
    for seeded in keys:
        deploy_keys.add(
            world, repo, seeded.key, title=seeded.title, read_only=seeded.read_only, user=owner
        )


def _repo(world: World, org: Org, name: str) -> Repo:
    if (repo := org.repos_by_name.get(name.lower())) is None:
        repo = world.add_repo(org, name, "public")
        repo.branches = ["main"]
    return repo


def _fill(world: World, team: Team, seeded: SeededTeam) -> None:
    org = team.org
    for role, logins in (("member", seeded.members), ("maintainer", seeded.maintainers)):
        for user in map(world.register, logins):
            org.members.setdefault(user, Member("member", direct=not team.of_the_enterprise))
            team.add(user, role)
    for name, sent in seeded.repos.items():
        granted = sent if sent in roles.BASE_ROLES else roles.parse(org, sent)
        if granted is None:
            raise ControlError(f"team {seeded.name!r} has the unknown role {sent!r} on {name!r}")
        team.grant(_repo(world, org, name), granted)
